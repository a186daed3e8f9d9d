"""Chooses the few frames that are kept as evidence: often after a change of step, and ever less often within one."""

from __future__ import annotations

import io

import numpy as np
from PIL import Image

FIRST_WAIT, LONGEST_WAIT = 1.0, 30.0  # seconds
SIDE, QUALITY = 448, 75


class KeyframeChooser:
    def __init__(self) -> None:
        self._last, self._wait = -np.inf, FIRST_WAIT
        self._state: object = None

    def choose(self, t: float, state: object, pixels: np.ndarray) -> bytes | None:
        """A JPEG where this frame is worth keeping. `state` is whatever makes a change worth a picture."""
        if state != self._state:
            self._state, self._wait = state, FIRST_WAIT / 2
        if t - self._last < self._wait:
            return None
        self._last, self._wait = t, min(2 * self._wait, LONGEST_WAIT)
        picture, jpeg = Image.fromarray(pixels), io.BytesIO()
        picture.thumbnail((SIDE, SIDE))
        picture.save(jpeg, "JPEG", quality=QUALITY)
        return jpeg.getvalue()
