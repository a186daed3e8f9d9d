"""From the false-alarm budget to the confidence that a finding needs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stepwatch.engines.debrief.suspicions import Suspicion
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Habits
from stepwatch.engines.model import Model, Trust
from stepwatch.protocols.errors import ModelError

THRESHOLDS = np.arange(0.5, 1.001, 0.01)  # however large the budget, a finding must be likelier than not
ASSUMED_FALSE = 0.8
ASSUMED_RUNS = 3.0  # that assumption counts as much as this many measured runs
ASSUMED_PHANTOM = 0.008
ASSUMED_MISS = {0: 0.5, 1: 0.005}  # by the number of demonstrations


def check_budget(budget: float) -> float:
    if not 0 <= budget < np.inf:
        raise ModelError(f"the budget is the false findings that a correct run may bring, 0 or more, not {budget}")
    return budget


def threshold_for(
    budget: float, false_confidences: Sequence[float], runs: int, assumed: float = ASSUMED_FALSE
) -> float:
    """The lowest threshold that keeps the budget, given the false findings that `runs` correct runs brought.

    Until runs say otherwise, a correct run is assumed to bring `assumed` * (1 - threshold) false findings.
    """
    measured = (np.array(false_confidences)[:, None] >= THRESHOLDS).sum(axis=0)
    rate = (measured + ASSUMED_RUNS * assumed * (1 - THRESHOLDS)) / (runs + ASSUMED_RUNS)
    return round(float(THRESHOLDS[np.argmax(rate <= budget + 1e-9)]), 2)


def flagged(suspicions: Sequence[Suspicion], model: Model, graph: StepGraph) -> dict[str, float]:
    """The highest confidence with which each step is named in a mistake."""
    highest: dict[str, float] = {}
    for suspicion in suspicions:
        confidence = suspicion.confidence(model, graph)
        named = {other: min(share, confidence) for other, share in suspicion.related_shares.items()}
        named[suspicion.mistake.step or suspicion.mistake.id] = confidence
        highest |= {step: value for step, value in named.items() if value > highest.get(step, 0)}
    return highest


def assumed_trust(budget: float, habits: Habits) -> Trust:
    count, threshold = len(habits.seconds), threshold_for(budget, [], 0)
    return Trust(
        budget=budget,
        threshold=threshold,
        live_threshold=threshold,
        miss_chance=np.full(count, ASSUMED_MISS[min(habits.demonstrations, 1)]),
        phantom_chance=np.full(count, ASSUMED_PHANTOM),
        recognised=np.full(count, float(habits.demonstrations > 0)),
        separation=0.0,
    )
