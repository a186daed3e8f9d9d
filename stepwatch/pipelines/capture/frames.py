"""Frames, and their passage from GStreamer's thread to the reader's."""

from __future__ import annotations

import threading
import time
from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

WAITING_FRAMES = 4


@dataclass(frozen=True, eq=False)
class Frame:
    t: float  # seconds since the first frame
    pixels: NDArray[np.uint8]  # [H, W, 3] RGB, upright, with square pixels


class FrameQueue:
    """A short queue. When it is full, a live one drops its oldest frame, and any other makes the writer wait."""

    def __init__(self, *, paced: bool) -> None:
        self.dropped = 0
        self._live = paced
        self._paced = paced  # each frame is held back until its time, as if it came from a camera
        self._frames: deque[Frame] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self._reading_since: float | None = None

    def follow_camera(self) -> None:
        self._live, self._paced = True, False

    def put(self, frame: Frame) -> None:
        with self._changed:
            self.wait_until_due(frame.t)
            if not self._live:
                self._changed.wait_for(lambda: self._closed or len(self._frames) < WAITING_FRAMES)
            if self._closed:
                return
            if len(self._frames) == WAITING_FRAMES:
                self._frames.popleft()
                self.dropped += 1
            self._frames.append(frame)
            self._changed.notify_all()

    def wait(self, timeout: float) -> bool:
        """Whether a frame is there to take, after waiting for one for at most `timeout` seconds."""
        with self._changed:
            return self._changed.wait_for(lambda: bool(self._frames), timeout)

    def take(self) -> Frame:
        with self._changed:
            if self._reading_since is None:
                self._reading_since = time.monotonic()
            self._changed.notify_all()
            return self._frames.popleft()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._frames.clear()
            self._changed.notify_all()

    def wait_until_due(self, t: float) -> None:
        if not self._paced or t <= 0:
            return
        with self._changed:
            # The clock starts with the reader, so that loading a model costs no frames.
            self._changed.wait_for(lambda: self._closed or self._reading_since is not None)
            if self._reading_since is not None:
                self._changed.wait_for(lambda: self._closed, self._reading_since + t - time.monotonic())
