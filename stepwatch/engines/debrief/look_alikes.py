"""Another person's way of doing a step may look just like a similar step, from start to end."""

from __future__ import annotations

import numpy as np

from stepwatch.engines.appearance.scorer import ALIKE
from stepwatch.engines.arrays import Floats
from stepwatch.engines.debrief.prior import counted_visits
from stepwatch.engines.debrief.sampler import Explanation
from stepwatch.engines.graph import StepGraph


def with_look_alikes_swapped(explanation: Explanation, likeness: Floats, graph: StepGraph) -> Explanation:
    """Gives a step that is absent any spare visit to its look-alike that stands just where it should have been."""
    tokens, count = explanation.tokens.copy(), len(graph)
    counted = counted_visits(tokens, graph.before)
    for step in np.flatnonzero(graph.required & (counted < 0)):
        after = counted[graph.before[:, step]].max(initial=-1)
        until = counted[graph.before[step] & (counted > after)].min(initial=len(tokens))
        for position in range(after + 1, until):
            other = tokens[position] % count
            # A spare visit beside the other step's own is more likely just the rest of that step.
            if abs(position - counted[other]) > 1 and graph.most_visits[other] == 1 and likeness[step, other] > ALIKE:
                tokens[position], counted[step] = step, position
                break
    return explanation._replace(tokens=tokens)
