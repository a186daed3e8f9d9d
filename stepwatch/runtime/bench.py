"""What goes on in front of one camera: its runs, and what people ask of them."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from stepwatch.engines.sample import Sample
from stepwatch.pipelines.capture import is_video_file, source_name
from stepwatch.pipelines.cycling import Cycler
from stepwatch.pipelines.run import Run
from stepwatch.pipelines.setup import Setup
from stepwatch.pipelines.sources.source import LONGEST_RUN
from stepwatch.protocols.errors import StationError
from stepwatch.protocols.events import Belief, Event, utc_now
from stepwatch.protocols.report import Status
from stepwatch.runtime.config import CameraConfig
from stepwatch.runtime.repertoire import Repertoire
from stepwatch.runtime.shared import Shared

BUSY_SECONDS = 4.0
MOST_LABELS = 100  # waiting for the next run

log = logging.getLogger(__name__)


class Bench:
    """Any thread may call it. Frames and commands take turns."""

    def __init__(
        self, name: str, config: CameraConfig, repertoire: Repertoire, shared: Shared, *, shadow: bool
    ) -> None:
        self.name, self.shadow, self.paused = name, shadow, False
        self.run: Run | None = None
        self.last_run: str | None = None  # the latest that has ended since the station started
        self.dropped: Callable[[], int] = lambda: 0
        self.recording: Callable[[], bool] = lambda: False
        self.repertoire = self.offered = repertoire  # any thread may offer another, which waits for the run's end
        self._config, self._shared = config, shared
        self._lock = threading.RLock()
        self._t, self._blind, self._runs = 0.0, True, 0
        self._step: str | None = None
        self._chosen: str | None = None
        self._labels: dict[str, str] = {}
        self._cycler = self._new_cycler()

    @property
    def switching(self) -> bool:
        return self.offered is not self.repertoire

    def status(self) -> dict[str, Any]:
        run = self.run
        return {
            "shadow": self.shadow,
            "procedures": list(self.repertoire.setups),
            "procedure": run.setup.graph.procedure.name if run else self._chosen,
            "chosen": self._chosen,
            "switch_waiting": self.switching,
            "run": run and run.id,
            "step": self._step if run else None,
            "runs": self._runs,
        }

    def add(self, samples: Mapping[str, Sample]) -> None:
        t = next(iter(samples.values())).t
        with self._lock:
            if self.paused or self.recording():
                return
            if t - self._t > self._config.outage_seconds:
                self.miss(t)
            if self.run and self.run.duration >= LONGEST_RUN:
                self._interrupt(f"A run may last {LONGEST_RUN / 3600:g} hours.")
            self._t, self._blind = t, False
            self._cycler.add(samples)
            self.take_offer()

    def take_offer(self, *, midway: bool = True) -> None:
        """For the thread that makes the samples, since they are made by the repertoire."""
        if not self.switching:
            return
        with self._lock:
            if self.run:
                return
            before, self.repertoire = self.repertoire, self.offered
            self._chosen = self._chosen if self._chosen in self.repertoire.setups else None
            self._labels = self._cycler.next_labels | self._labels
            reopened = not (before.features or before.form.suits(self.repertoire.form))
            self._cycler = self._new_cycler(midway=midway and not reopened)

    def miss(self, now: float) -> None:
        """No pictures are being looked at. It does nothing while the bench is busy, and is to be called again."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            self._blind = True
            self._cycler.lose_view(max(now, self._t))
            if now - self._t > self._config.outage_seconds:
                self._interrupt(f"There were no pictures for more than {self._config.outage_seconds:g} s.")
        finally:
            self._lock.release()

    @contextmanager
    def turn(self) -> Iterator[Run | None]:
        """Between two frames, with the run under way."""
        if not self._lock.acquire(timeout=BUSY_SECONDS):
            raise StationError(f"camera {self.name} is busy; try again")
        try:
            yield self.run
        finally:
            self._lock.release()

    def start(self, procedure: str | None) -> None:
        with self.turn():
            if not self.repertoire.setups:
                raise StationError(f"camera {self.name} has no procedure yet; teach one, and switch it on")
            if self.recording():
                raise StationError(f"camera {self.name} is recording a demonstration, so a run cannot begin")
            if self._blind:
                why = "is paused" if self.paused else "gives no pictures"
                raise StationError(f"camera {self.name} {why}, so a run cannot begin")
            self._cycler.start(procedure)

    def end(self, status: Status) -> None:
        with self.turn():
            self._cycler.stop(status)

    def choose(self, procedure: str | None) -> None:
        with self.turn():
            self._cycler.choose(procedure)
            self._chosen = procedure

    def pause(self, *, on: bool) -> None:
        with self.turn():
            self.paused = on
            if on:
                self.miss(self._t)

    def set_shadow(self, *, on: bool) -> None:
        with self.turn() as run:
            self.shadow = on
            if run:
                self._shared.store.set_shadow(run.id, shadow=on)

    def label(self, labels: Mapping[str, str]) -> None:
        with self.turn() as run:
            if run:
                run.label(labels)
            elif len(waiting := {**self._labels, **labels}) > MOST_LABELS:
                raise StationError(f"at most {MOST_LABELS} labels can wait for the next run")
            else:
                self._labels = waiting

    def start_afresh(self) -> None:
        """After a failure that may have left the cycler in any state."""
        with self._lock:
            self._cycler, self._blind = self._new_cycler(), True
            if run := self.run:
                try:
                    run.end("interrupted", dropped_frames=0)
                finally:
                    self._ended(run)

    def _interrupt(self, why: str) -> None:
        if self.run:
            self.run.notes.append(why)
            self._cycler.stop("interrupted")

    def _new_cycler(self, *, midway: bool = False) -> Cycler:
        cycler = Cycler(
            self.repertoire.setups,
            self._open_run,
            self._ended,
            automatic=self._config.automatic and bool(self.repertoire.setups),
            idle_seconds=self._config.idle_seconds,
            dropped=lambda: self.dropped(),
            recorded=is_video_file(self._config.source) and not midway,
            retiring=lambda: self.switching,
        )
        cycler.choose(self._chosen)
        return cycler

    def _open_run(self, setup: Setup, began: float) -> Run:
        shared, self._step = self._shared, None
        run = self.run = Run(
            setup,
            shared.store,
            self._tell,
            source=source_name(self._config.source),
            notes=setup.notes,
            station=shared.station,
            camera=self.name,
            started_at=utc_now(seconds_ago=max(self._t - began, 0)),
            adviser=shared.adviser,
            keep_video=shared.keep_video,
            shadow=lambda: self.shadow,
        )
        run.label(self._labels)
        self._labels, self._runs = {}, self._runs + 1
        shared.on_begin(run)
        log.info("camera %s: run %s of %r began", self.name, run.id, setup.graph.procedure.name)
        return run

    def _ended(self, run: Run) -> None:
        self.last_run = run.id
        if self.run is run:
            self.run = None
        self._shared.on_end(run)
        log.info("camera %s: run %s ended after %.1f s", self.name, run.id, run.duration)

    def _tell(self, event: Event) -> None:
        if isinstance(event, Belief):
            self._step = event.step
        self._shared.publish(event)
