"""From the false-alarm budget to the confidence that a finding needs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stepwatch.engines.habits import Habits
from stepwatch.engines.model import Trust

THRESHOLDS = np.arange(0.5, 1.001, 0.01)  # however large the budget, a finding must be likelier than not
ASSUMED_FALSE = 0.8
ASSUMED_RUNS = 3.0  # that assumption counts as much as this many measured runs
ASSUMED_PHANTOM = 0.008
ASSUMED_MISS = {0: 0.5, 1: 0.005}  # by the number of demonstrations


def threshold_for(budget: float, false_confidences: Sequence[float], runs: int) -> float:
    """The lowest threshold that keeps the budget, given the false findings that `runs` correct runs brought.

    Until runs say otherwise, a correct run is assumed to bring ASSUMED_FALSE * (1 - threshold) false findings.
    """
    measured = (np.array(false_confidences)[:, None] >= THRESHOLDS).sum(axis=0)
    rate = (measured + ASSUMED_RUNS * ASSUMED_FALSE * (1 - THRESHOLDS)) / (runs + ASSUMED_RUNS)
    return round(float(THRESHOLDS[np.argmax(rate <= budget + 1e-9)]), 2)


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
