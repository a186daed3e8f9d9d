"""Tells a stretch that could not be decoded from one in which the picture stood still."""

from __future__ import annotations

import heapq
import threading

TOLERATED_SECONDS = 1.0  # a shorter glitch hides no step


class LossDetector:
    """Compares the packets that leave the demuxer with the pictures that leave the decoder.

    Decoders skip what they cannot read without an error. A still stretch has no packets; a damaged one has.
    """

    def __init__(self) -> None:
        self.container_damaged = False  # then the demuxer skips too, and no gap can be trusted
        self._packets: list[float] = []
        self._last_picture: float | None = None
        self._lock = threading.Lock()

    def packet(self, time: float) -> None:
        with self._lock:
            heapq.heappush(self._packets, time)

    def lost_before(self, picture_time: float) -> bool:
        """Notes a decoded picture, and says whether video was lost since the one before. Infinity is the end."""
        passed = []
        with self._lock:
            while self._packets and self._packets[0] < picture_time:
                passed.append(heapq.heappop(self._packets))
        previous, self._last_picture = self._last_picture, picture_time
        if previous is not None:
            if self.container_damaged and picture_time - previous > TOLERATED_SECONDS:
                return True
            passed = [time for time in passed if time > previous]
        # The count matters: packet times may be offset from picture times by the few frames that a codec reorders.
        return len(passed) > 4 and passed[-1] - passed[0] > TOLERATED_SECONDS
