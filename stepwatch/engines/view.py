"""Whether the camera can see the work."""

from __future__ import annotations

import numpy as np

from stepwatch.engines.appearance.stillness import SAME_FRAME, frames_of_a_stop
from stepwatch.engines.evidence import CLEAR, COVERED, DARK, FROZEN, UNFAMILIAR
from stepwatch.engines.model import FrameModel
from stepwatch.engines.sample import Light

DARK_BELOW, BLANK_BELOW = 20.0, 6.0  # grey levels, of the mean and of the standard deviation
TAUGHT_SHARE = 0.5  # but what is half as bright or as varied as the demonstrations were is never refused
SMOOTHING_SECONDS = 1.0
RETURN_SHARE = 0.85  # of the limit, so that a view on the edge does not flicker


class ViewWatch:
    def __init__(self, model: FrameModel) -> None:
        self._sight = model.sight
        self._limit = model.familiarity.other_scene if model.familiarity else np.inf
        self._level, self._last_t, self._unfamiliar = 0.0, -np.inf, False
        self._frozen_from, self._repeats, self._stopped_at_work = frames_of_a_stop(model.interval), 0, False

    def update(self, t: float, strangeness: float, light: Light | None, stir: float, *, at_work: bool) -> str:
        """`at_work` is whether the picture should be moving, by the belief before this frame."""
        self._repeats = self._repeats + 1 if stir < SAME_FRAME else 0
        self._stopped_at_work = at_work if self._repeats <= 1 else self._stopped_at_work
        if light and self._sight:
            if light.brightness < min(DARK_BELOW, TAUGHT_SHARE * self._sight.brightness):
                return DARK
            if light.contrast < min(BLANK_BELOW, TAUGHT_SHARE * self._sight.contrast):
                return COVERED
        pace = 1 - np.exp((self._last_t - t) / SMOOTHING_SECONDS)
        self._level += pace * (min(strangeness, 1.5 * self._limit) - self._level)
        self._last_t = t
        self._unfamiliar = self._level > self._limit * (RETURN_SHARE if self._unfamiliar else 1.0)
        if self._unfamiliar:
            return UNFAMILIAR
        return FROZEN if self._stopped_at_work and self._repeats >= self._frozen_from else CLEAR
