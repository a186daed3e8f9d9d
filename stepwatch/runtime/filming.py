"""A demonstration that is being recorded from a camera."""

from __future__ import annotations

import threading
from pathlib import Path

import numpy as np

from stepwatch.pipelines.video_keeping import VideoKeeper
from stepwatch.protocols.errors import StationError
from stepwatch.runtime.bench import Bench
from stepwatch.runtime.repertoire import FOR_TEACHING

LONGEST_SECONDS = 30 * 60.0
WAITING_FRAMES = 32
CLOSING_SECONDS = 30.0


class Filming:
    """The camera's thread adds the frames, and any thread may end it."""

    def __init__(self, path: Path, fps: float) -> None:
        self.seconds, self.over, self.begun = 0.0, False, threading.Event()
        self._keeper, self._interval = VideoKeeper(path, fps, room=WAITING_FRAMES), 1 / fps
        self._origin: float | None = None
        self._lock = threading.Lock()

    def add(self, t: float, pixels: np.ndarray) -> None:
        self.mind_length(t)
        with self._lock:
            if not self.over:
                self._origin = t if self._origin is None else self._origin
                self._keeper.add(t - self._origin, pixels)
                self.seconds = t - self._origin + self._interval
                self.begun.set()

    def mind_length(self, now: float) -> None:
        """One that nobody stops must neither fill the disk nor keep runs from beginning for ever."""
        if self._keeper.problem or (self._origin is not None and now - self._origin >= LONGEST_SECONDS):
            self.end()

    def end(self) -> None:
        with self._lock:
            self.over = True
            self._keeper.close()

    def finish(self) -> float:
        """Gives the seconds recorded, once the file is whole."""
        self.end()
        if (thread := self._keeper.thread) is None:
            raise StationError("the camera gave no pictures to record")
        thread.join(CLOSING_SECONDS)
        if problem := "the disk is too slow" if thread.is_alive() else self._keeper.problem:
            raise StationError(f"the recording could not be written: {problem}")
        return self.seconds


class Recorder:
    """One camera's. It keeps a recording that has ended by itself until somebody comes to stop it."""

    def __init__(self, bench: Bench, patience: float) -> None:
        self.filming: Filming | None = None
        self._bench, self._patience = bench, patience

    @property
    def busy(self) -> bool:
        return bool((filming := self.filming) and not filming.over)

    def start(self, path: Path) -> None:
        """It returns with the first frame, since the camera may first have to be asked for larger ones."""
        with self._bench.turn() as run:
            if run:
                raise StationError(f"a run is under way at camera {self._bench.name}; stop it on the Live page first")
            if self.busy:
                raise StationError(f"camera {self._bench.name} is recording already")
            filming = self.filming = Filming(path, FOR_TEACHING.fps)
        if not filming.begun.wait(self._patience):
            self.stop()  # it says that no pictures came

    def stop(self) -> float:
        filming, self.filming = self.filming, None
        if filming is None:
            raise StationError(f"camera {self._bench.name} is not recording")
        return filming.finish()
