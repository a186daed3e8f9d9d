"""Pictures from anywhere in a video, with only a few in memory."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
from numpy.typing import NDArray

from stepwatch.engines.rehearsal.cuts import Piece
from stepwatch.pipelines.capture import Capture
from stepwatch.protocols.errors import SourceError

FPS = 15
LONGEST_SIDE = 1280
READ_FPS = 30  # finer than is written, so that a second doing at another pace shows other frames
MOST_READERS = 2
OVERRUN_SECONDS = 2.0  # a container may say that it lasts a little longer than its pictures do
ROUNDING_SECONDS = 0.002

Picture = NDArray[np.uint8]


class Reader(ExitStack):
    """It can only go forwards."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._capture = self.enter_context(Capture(path, fps=READ_FPS, max_side=LONGEST_SIDE))
        self._frames = iter(self._capture)
        self.shown = self._next = next(self._frames)
        self.ended = False

    def picture_at(self, t: float) -> Picture:
        while not self.ended and self._next.t <= t + ROUNDING_SECONDS:
            self.shown, self._next = self._next, next(self._frames, self._next)
            self.ended = self._next is self.shown
        if self.ended and t > self.shown.t + OVERRUN_SECONDS:
            raise SourceError(
                f"{self._capture.name}: its pictures end at {self.shown.t:.1f} s, before its step times do"
            )
        return self.shown.pixels


class Reel:
    """Going back means decoding from the start, so the reader that went ahead is kept for the way on."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._readers: list[Reader] = []

    def pictures(self, piece: Piece) -> Iterator[Picture]:
        reader = self.reader_for(piece.start)
        for index in range(max(round(piece.seconds * FPS), not piece.idle)):
            yield reader.picture_at(piece.start + index * piece.pace / FPS)

    def reader_for(self, t: float) -> Reader:
        self._readers.sort(key=lambda reader: reader.shown.t)
        if behind := [reader for reader in self._readers if reader.shown.t <= t + ROUNDING_SECONDS]:
            return behind[-1]
        if len(self._readers) == MOST_READERS:
            self._readers.pop(0).close()
        self._readers.append(Reader(self._path))
        return self._readers[-1]

    def close(self) -> None:
        for reader in self._readers:
            reader.close()


def whole_clip(path: str) -> Iterator[Picture]:
    with Reader(path) as reader:
        index, before, last = 0, 0.0, 0.0
        # The last picture stays for as long as the one before it did.
        while not reader.ended or index / FPS < 2 * last - before - ROUNDING_SECONDS:
            yield reader.picture_at(min(index / FPS, last) if reader.ended else index / FPS)
            if reader.shown.t > last:
                before, last = last, reader.shown.t
            index += 1
