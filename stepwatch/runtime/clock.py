"""A camera's time, which goes on rising through reconnections, pauses and repeats of a file."""

from __future__ import annotations

import time

from stepwatch.pipelines.capture.frames import WAITING_FRAMES

SLACK_SECONDS = 1.0
LEAST_STEP = 0.01  # of the interval


class CameraClock:
    """A live one keeps its frames' spacing, but only as far as the monotonic clock agrees. A file's time is its own."""

    def __init__(self, interval: float, *, live: bool) -> None:
        self.interval, self._live = interval, live
        self._origin, self._t = time.monotonic(), -interval
        self._offset: float | None = None

    def now(self) -> float:
        return time.monotonic() - self._origin if self._live else self._t

    def begin_stream(self) -> None:
        self._offset = None

    def time_of(self, stamp: float) -> float:
        """`stamp` is a frame's time in the present stream."""
        now = self.now()
        if self._offset is None:
            self._offset = (now if self._live else now + self.interval) - stamp
        t = stamp + self._offset
        if self._live:
            earliest = now - SLACK_SECONDS - WAITING_FRAMES * self.interval
            t = min(max(t, earliest), now + SLACK_SECONDS)
            self._offset = t - stamp
        self._t = max(t, self._t + LEAST_STEP * self.interval)
        return self._t
