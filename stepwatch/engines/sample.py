"""What every source yields."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.protocols.line import Line


class Light(NamedTuple):
    brightness: float
    contrast: float

    @classmethod
    def of(cls, pixels: np.ndarray) -> Light:
        coarse = pixels[::4, ::4]
        return cls(float(coarse.mean()), float(coarse.std(axis=(0, 1)).mean()))


class Sample(NamedTuple):
    t: float
    vector: Floats = np.empty(0)  # a frame's embedding
    light: Light | None = None
    pixels: np.ndarray | None = None
    lines: Sequence[Line] = ()  # beside a frame, what has been said since the last one; in a text trace, its one line
