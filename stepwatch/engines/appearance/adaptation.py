"""Fitting the scores to the run at hand.

Whatever stays the same for minutes (the person, the light, the corner of the room) shifts every score, so a slow mean
is taken off. Time is measured in typical steps, so that one set of constants serves steps of seconds and of minutes.
"""

from __future__ import annotations

import numpy as np

from stepwatch.engines.arrays import Floats, Ints, kernel, stretches

MEMORY = 4.5  # typical steps, of the running mean
WINDOW = 4.0  # typical steps either way, of the debrief's mean
TAUGHT_WEIGHT = 1.5  # typical steps for which the teaching's own mean counts
LONGEST_STRETCH = 3.0  # typical steps; one long step or pause would otherwise become the mean, and vanish
LINGERING_WEIGHT = 0.02


def stretch_weight(length: Floats | float) -> Floats:
    """How much a frame counts in the means, where the same step has been under way for `length` typical steps."""
    return np.where(np.less_equal(length, LONGEST_STRETCH), 1.0, LINGERING_WEIGHT)


def stretch_weights(steps: Ints, tick: float) -> Floats:
    """`stretch_weight` for each frame of a labelled trace. `tick` is in typical steps."""
    return stretch_weight(np.concatenate([np.arange(stop - start) for _, start, stop in stretches(steps)]) * tick)


class RunningMean:
    def __init__(self, start: Floats, weight: float) -> None:
        self.value, self._weight = start.copy(), weight

    def add(self, value: Floats, weight: float) -> None:
        self._weight = min(self._weight + weight, MEMORY)
        self.value += min(weight / self._weight, 1.0) * (value - self.value)


def less_local_mean(values: Floats, weights: Floats, tick: float, taught_weight: float) -> Floats:
    """Each row less the mean of those around it, earlier and later."""
    sums = _nearby(np.column_stack([values * weights[:, None], weights]).astype(float), np.exp(-tick / WINDOW)) * tick
    return values - sums[:, :-1] / (sums[:, -1:] + taught_weight + 1e-9)


@kernel
def _nearby(series: Floats, decay: float) -> Floats:
    """The sum of two exponential filters, one from each end."""
    earlier, later = series.copy(), series.copy()
    for row in range(1, len(series)):
        for column in range(series.shape[1]):
            earlier[row, column] += decay * earlier[row - 1, column]
            later[-1 - row, column] += decay * later[-row, column]
    return earlier + later
