"""A demonstration's stillest frames, taken while it is decoded anyway, before anyone knows where its steps end."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from stepwatch.engines import shots
from stepwatch.engines.appearance.stillness import FIRST_STIR, stir_of
from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.model import Area
from stepwatch.engines.sample import Sample
from stepwatch.engines.shots import Shot, Window
from stepwatch.pipelines.keyframes import from_jpeg, to_jpeg, work_area

FRAMES_A_STILL = 3  # and a step should last four or more
MOST_STILLS = 800
MOST_COMPARED = 4


@dataclass(frozen=True)
class Stills:
    times: Floats  # [S]
    stirs: Floats  # [S]
    edges: Ints  # [S + 1] where each begins and ends in `jpegs`
    jpegs: np.ndarray  # of the work area
    view: np.ndarray  # the JPEG of a whole frame

    def clearest(self, window: Window) -> bytes | None:
        within = np.flatnonzero((window[0] < self.times) & (self.times <= window[1]))
        stillest = sorted(within, key=self.stirs.__getitem__)[:MOST_COMPARED]
        jpegs = {self.times[k]: self.jpegs[self.edges[k] : self.edges[k + 1]].tobytes() for k in stillest}
        found = (Shot(self.times[k], from_jpeg(jpegs[self.times[k]]), self.stirs[k]) for k in stillest)
        return jpegs[shot.t] if (shot := shots.clearest(found, window)) else None


class Reel:
    def __init__(self, area: Area, interval: float, duration: float | None) -> None:
        self._area, self._middle = area, (duration or 0) / 2  # the first frame may be a fade from black
        self._every = max(FRAMES_A_STILL, math.ceil((duration or 0) / interval / MOST_STILLS))
        self._count, self._view = 0, b""
        self._previous: Sample | None = None
        self._stillest: Shot | None = None
        self._kept: list[tuple[float, float, bytes]] = []

    def add(self, sample: Sample) -> None:
        assert sample.pixels is not None
        stir = stir_of(np.array([self._previous.vector, sample.vector]))[-1] if self._previous else FIRST_STIR
        if not self._stillest or stir < self._stillest.stir:
            self._stillest = Shot(sample.t, sample.pixels, stir)
        if not self._view and sample.t >= self._middle:
            self._view = to_jpeg(sample.pixels)
        self._previous, self._count = sample, self._count + 1
        if self._count % self._every == 0:
            self._keep()

    def stills(self) -> Stills:
        self._keep()
        times, stirs, jpegs = zip(*self._kept, strict=True)
        content, view = (np.frombuffer(each, np.uint8) for each in (b"".join(jpegs), self._view))
        return Stills(np.array(times), np.array(stirs), np.cumsum([0, *map(len, jpegs)]), content, view)

    def _keep(self) -> None:
        if shot := self._stillest:
            self._kept.append((shot.t, shot.stir, to_jpeg(work_area(shot.pixels, self._area))))
        self._stillest = None
