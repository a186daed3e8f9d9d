"""Steps that look alike. Another person's way of doing one may look just like the other, from start to end."""

from __future__ import annotations

import numpy as np

from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.graph import StepGraph

ALIKE = 0.35
DISGUISE_NATS = 3.0  # for each typical step: the most that the evidence may hold against a step in its twin's favour


class Disguises:
    """Lets a step pass under its twin's look where the order calls for it, so that it is not called skipped.

    Neighbours in the procedure are left out: the order cannot tell them apart, so only their looks can.
    """

    def __init__(self, likeness: Floats, first_phase: Ints, graph: StepGraph) -> None:
        distant = likeness * ((graph.between > 0) | (graph.between.T > 0))
        self._first_phase = first_phase
        self._twin = np.repeat(distant.argmax(axis=1), np.diff(first_phase))
        self._has_twin = np.repeat(distant.max(axis=1) > ALIKE, np.diff(first_phase))

    def allow(self, log_likelihoods: Floats, tick: float) -> Floats:
        """Raises [..., P + 1] in place, and returns it. `tick` is in typical steps."""
        phases = log_likelihoods[..., :-1]
        by_step = np.add.reduceat(phases, self._first_phase[:-1], axis=-1) / np.diff(self._first_phase)
        np.maximum(phases, by_step[..., self._twin] - DISGUISE_NATS * tick, out=phases, where=self._has_twin)
        return log_likelihoods
