"""Turns scores into log-likelihoods. How closely a run's scores match the teaching says what each frame is worth."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Flags, Floats, Ints

GUESSING_GAIN = 4.0  # nats for each typical step, for each unit of noise and of separation
FINDING_GAIN = 1.55  # lower, because a run's errors last for whole steps, and a finding must allow for that
SEPARATION_RANGE = (1.0, 6.0)
SEPARATION_POWER = 0.75
NONE_BONUS = 0.25  # "none of the steps" has many looks, so its one filter under-scores it
FOREIGN_FROM = 1.6  # strangeness
FOREIGN_SHARE = 0.5  # of the score that a step usually has in this run
FOREIGN_LEAD = 2.0  # of "none of the steps" in a foreign frame, in units of noise
MOST_NATS = 6.0  # no single frame is believed beyond this


class Sharpness(NamedTuple):
    noise: float
    separation: float  # how many times the noise a step's own score stands out

    def foreign(self, scores: Floats, strangeness: Floats | float) -> Flags:
        """Whether a frame shows something untaught: it is strange, and it is like no step and no pause."""
        unlike = scores.max(axis=-1) < FOREIGN_SHARE * self.separation * self.noise
        return (np.asarray(strangeness) > FOREIGN_FROM) & unlike

    def log_likelihoods(self, scores: Floats, strangeness: Floats | float, weight: float) -> Floats:
        """[..., P + 1] with a maximum of zero. `weight` is a gain times the tick's length in typical steps."""
        least, most = SEPARATION_RANGE
        units = scores / (self.noise * max(self.separation / most, 1.0))
        foreign = self.foreign(scores, strangeness)
        units[..., -1] = np.where(foreign, units.max(axis=-1) + FOREIGN_LEAD, units[..., -1] + NONE_BONUS)
        units *= weight * 2 * (min(max(self.separation, least), most) / 2) ** SEPARATION_POWER
        return np.maximum(units - units.max(axis=-1, keepdims=True), -MOST_NATS)


class SharpnessGauge:
    """Regresses a run's scores on those expected for its phases: what is left over is the run's noise."""

    def __init__(self, expected: Floats) -> None:
        self._expected = expected
        self._own = max(float(expected.diagonal()[:-1].mean()), 1e-6)
        taught, slope, separation = float(np.square(expected).mean()) + 1e-9, 0.6, 2.5  # a middling new run
        self.assumed = np.array([slope * taught, taught, slope**2 * taught + (slope * self._own / separation) ** 2])

    def moments(self, scores: Floats, columns: Ints | int) -> Floats:
        """[..., 3], to be averaged over frames."""
        expected = self._expected[columns]
        return np.stack([scores * expected, expected * expected, scores * scores], axis=-1).mean(axis=-2)

    def measure(self, moments: Floats) -> Sharpness:
        slope = max(moments[0], 0.0) / (moments[1] + 1e-9)
        noise = max(moments[2] - slope * moments[0], 1e-9) ** 0.5
        return Sharpness(noise, slope * self._own / noise)
