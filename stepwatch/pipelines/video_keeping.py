"""Keeps the frames that a run looked at as a video, without ever holding the run up."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from queue import Empty, Full, Queue

import numpy as np
from PIL import Image

from stepwatch.pipelines.capture import write_video
from stepwatch.protocols.errors import StepwatchError

WAITING_FRAMES = 256  # a run that begins by itself brings its first seconds all at once
POLL_SECONDS = 0.2
LONGEST_STILL = 2.0  # seconds for which a frame stands in for missing ones; then the picture is black

log = logging.getLogger(__name__)


class VideoKeeper:
    """A moment of the run is the same moment of the video. Up to its last seconds, it plays even after a crash."""

    def __init__(self, path: Path, fps: float, room: int = WAITING_FRAMES) -> None:
        self._path, self._fps = path, Fraction(fps).limit_denominator(1000)
        self._frames: Queue[tuple[float, np.ndarray]] = Queue(room)
        self._closed = threading.Event()
        self.thread: threading.Thread | None = None
        self.problem: str | None = None

    def add(self, t: float, pixels: np.ndarray) -> None:
        if self.thread is None:
            height, width = (max(side // 2 * 2, 2) for side in pixels.shape[:2])
            self.thread = threading.Thread(target=self._write, args=((width, height),), name="video")
            self.thread.start()
        with suppress(Full):
            self._frames.put_nowait((t, pixels))

    def close(self) -> None:
        self._closed.set()

    def _write(self, size: tuple[int, int]) -> None:
        try:
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            self._path.touch(mode=0o600)
            write_video(self._path, self._pictures(size), size=size, fps=self._fps, fragmented=True)
        except (OSError, StepwatchError) as error:
            self.problem = str(error)
            log.warning("a video could not be kept: %s", error)

    def _pictures(self, size: tuple[int, int]) -> Iterator[np.ndarray]:
        written, black = 0, np.zeros((*size[::-1], 3), np.uint8)
        picture = black
        while not ((self._closed.is_set() or not threading.main_thread().is_alive()) and self._frames.empty()):
            with suppress(Empty):
                t, pixels = self._frames.get(timeout=POLL_SECONDS)
                place = round(t * self._fps)
                for missing in range(place - written):
                    yield picture if missing < LONGEST_STILL * self._fps else black
                if place >= written:
                    yield (picture := np.asarray(Image.fromarray(pixels).resize(size)))
                    written = place + 1
