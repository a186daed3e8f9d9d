"""One camera's thread: connects, looks at each frame, and connects again."""

from __future__ import annotations

import logging
import time
import traceback
from contextlib import suppress
from typing import Any

import numpy as np

from stepwatch.engines.evidence import longest_wait
from stepwatch.engines.sample import Sample
from stepwatch.pipelines.capture import Capture, Frame, is_video_file, source_name
from stepwatch.pipelines.capture.sources import without_secrets
from stepwatch.pipelines.sources.source import Replay
from stepwatch.protocols.errors import SourceError, StationError, StepwatchError
from stepwatch.runtime.bench import Bench
from stepwatch.runtime.clock import CameraClock
from stepwatch.runtime.config import CameraConfig
from stepwatch.runtime.filming import Recorder
from stepwatch.runtime.loops import Loop, describe
from stepwatch.runtime.repertoire import FOR_TEACHING, Form

FIRST_WAIT, LONGEST_WAIT = 0.25, 2.0  # seconds from one try to the next
REFUSED_WAIT = 60.0  # cameras lock out an account whose wrong password is tried often
REFUSED = "refused the user name or password"
STEADY_SECONDS = 10.0  # of pictures, after which the next loss is tried again at once
GRACE_SECONDS = 2.0  # so that the capture, which knows more, is the first to name a silence
PAUSED_POLL_SECONDS = 0.1
TICK_SMOOTHING = 0.05

log = logging.getLogger(__name__)


class Camera(Loop):
    def __init__(self, config: CameraConfig, bench: Bench) -> None:
        super().__init__(f"camera {bench.name}", 0.0)
        self.bench, self._config = bench, config
        self._live = not is_video_file(config.source)
        self._clock = CameraClock(1 / bench.repertoire.form.fps, live=self._live)
        self._stream: Capture | Replay | None = None
        self._state, self._wait = "connecting", FIRST_WAIT
        self._waiting_since: float | None = None  # for a frame
        self._last_frame_at: float | None = None
        self._frames = self._dropped = self._reconnections = 0
        self._tick_seconds = 0.0
        self._picture: np.ndarray | None = None
        self.recorder = Recorder(bench, config.timeout_seconds + GRACE_SECONDS)
        self.patience += config.timeout_seconds
        bench.dropped, bench.recording = lambda: self.dropped, lambda: self.recorder.busy

    @property
    def dropped(self) -> int:
        return self._dropped + (stream.dropped if (stream := self._stream) else 0)

    @property
    def silent(self) -> bool:
        """It shows a dead camera some seconds before its connection is given up."""
        age = time.monotonic() - (self._last_frame_at or 0.0)
        return self._state != "connected" or age > longest_wait(self._clock.interval)

    def picture(self) -> np.ndarray | None:
        return None if self.silent else self._picture

    def status(self) -> dict[str, Any]:
        state = self._state
        if state == "connected" or (self.bench.paused and state != "ended"):
            state = "paused" if self.bench.paused else "running" if self.bench.run else "idle"
        return {
            "state": "recording" if self.recorder.busy and self._state == "connected" else state,
            **self.bench.status(),
            "silent": self.silent,
            "picture": self.picture() is not None,
            "frames": self._frames,
            "dropped_frames": self.dropped,
            "reconnections": self._reconnections,
            "tick_seconds": round(self._tick_seconds, 6),
            "last_frame_age": self._last_frame_at and round(time.monotonic() - self._last_frame_at, 3),
        }

    def alive(self) -> bool:
        in_a_still = bool(self._waiting_since) and not self._live  # a file may hold long ones
        return self._state == "ended" or in_a_still or super().alive()

    def look_in(self) -> None:
        """From another thread, since this one may be waiting for a frame that never comes."""
        stream, since = self._stream, self._waiting_since
        silence = time.monotonic() - since if since and self._live else 0.0
        looking = self._state == "connected" and not (self.bench.paused or self.recorder.busy)
        if not looking or silence > longest_wait(self._clock.interval):
            self.bench.miss(self._clock.now())
        if filming := self.recorder.filming:
            filming.mind_length(self._clock.now())
        if self._state == "ended":
            self.bench.take_offer()
        if stream and silence > self._config.timeout_seconds + GRACE_SECONDS:
            stream.stop()  # its timestamps have gone backwards, so every picture is thrown away

    def stop(self) -> None:
        super().stop()
        if filming := self.recorder.filming:
            filming.end()
        if stream := self._stream:
            stream.stop()

    def __exit__(self, *exception: object) -> None:
        super().__exit__()
        with suppress(StationError):  # stuck: closing the store interrupts the run
            self.bench.end("interrupted")

    def turn(self) -> None:
        began = time.monotonic()
        try:
            while self._follow_stream():
                pass
            if self._stopping.is_set():
                return
            if self._live:
                raise SourceError(f"{source_name(self._config.source)}: its pictures have stopped")
            if not self._config.loop:
                self.bench.end("finished")
                self._retire()
        except Exception as error:
            self._fail(error, time.monotonic() - began)
            raise StationError(self._safe(describe(error))) from None

    def _follow_stream(self) -> bool:
        """Whether it is to be opened again at once, for frames of another form."""
        self.bench.take_offer(midway=False)
        form = self._wanted()
        self._clock.interval = 1 / form.fps
        self._clock.begin_stream()
        stream = self._stream = self.bench.repertoire.open(form)
        self._waiting_since = time.monotonic()
        try:
            if self._stopping.is_set():
                return False
            with stream:
                for seen in stream:
                    self._waiting_since = None
                    self._take(seen, form)
                    if isinstance(seen, Frame) and not form.suits(self._wanted()):
                        return True
                    self._waiting_since = time.monotonic()
            return False
        finally:
            self._dropped, self._stream, self._waiting_since = self.dropped, None, None

    def _wanted(self) -> Form:
        return FOR_TEACHING if self.recorder.busy else self.bench.repertoire.form

    def _take(self, seen: Frame | Sample, form: Form) -> None:
        self._picture, began = seen.pixels, time.monotonic()
        self._note_frame(began)
        t = self._clock.time_of(seen.t)
        self._hold_file_while_paused()
        self.bench.take_offer()
        repertoire, filming = self.bench.repertoire, self.recorder.filming
        if filming and not filming.over:
            if form.suits(FOR_TEACHING) and seen.pixels is not None:
                filming.add(t, seen.pixels)
        elif repertoire.setups and not self.bench.paused and (repertoire.features or form.suits(repertoire.form)):
            self.bench.add(repertoire.look(seen, t))
            self._frames += 1
            pace = max(TICK_SMOOTHING, 1 / self._frames)
            self._tick_seconds += pace * (time.monotonic() - began - self._tick_seconds)

    def _note_frame(self, now: float) -> None:
        if self._state != "connected":
            self._reconnections += self._last_frame_at is not None
            self._state, self.problem = "connected", ""
            log.info("%s: pictures are coming from %s", self.name, source_name(self._config.source))
        self._turned_at = self._last_frame_at = now

    def _hold_file_while_paused(self) -> None:
        while self.bench.paused and not self._config.paced and not self._stopping.wait(PAUSED_POLL_SECONDS):
            self._turned_at = time.monotonic()

    def _fail(self, error: Exception, lasted: float) -> None:
        steady = self._state == "connected" and lasted > STEADY_SECONDS
        self._wait = FIRST_WAIT if steady else min(2 * self._wait, LONGEST_WAIT)
        self._state = "lost"
        self._period = REFUSED_WAIT if REFUSED in str(error) else max(self._wait - lasted, FIRST_WAIT)
        if not isinstance(error, StepwatchError) and not self.problem:
            log.error("%s: %s", self.name, self._safe("".join(traceback.format_exception(error))))
        if not self._live:  # played again, its runs would be stored twice
            self._retire()
        if self._live and isinstance(error, SourceError):
            self.bench.miss(self._clock.now())
        else:
            self.bench.start_afresh()

    def _retire(self) -> None:
        self._state = "ended"
        self.stop()
        log.info("%s: the file has ended", self.name)

    def _safe(self, text: str) -> str:
        return without_secrets(text, self._config.source)
