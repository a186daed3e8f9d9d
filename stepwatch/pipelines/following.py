"""Follows sources, one run each: tracks, tells, stores and debriefs."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from contextlib import ExitStack

from threadpoolctl import threadpool_limits

from stepwatch.engines.live import Live
from stepwatch.engines.model_file import model_to_bytes
from stepwatch.pipelines.debriefing import debrief_stored
from stepwatch.pipelines.files import PathLike
from stepwatch.pipelines.keyframes import KeyframeChooser
from stepwatch.pipelines.narration import CAMERA, STATION, Narrator, OnEvent, utc_now
from stepwatch.pipelines.setup import Setup, read_model
from stepwatch.pipelines.sources.sample import Source, refuse_if_too_long
from stepwatch.protocols.errors import BrokenRunError, SourceError, StorageError
from stepwatch.protocols.events import Event
from stepwatch.protocols.procedure import read_procedure
from stepwatch.protocols.report import Report, Status
from stepwatch.protocols.wire import Publisher
from stepwatch.storage import Store, default_database


class Follower:
    """A context manager that holds a procedure, its model, the database and the publisher open for many runs."""

    def __init__(
        self,
        procedure: PathLike,
        *,
        model: PathLike | None = None,
        db: PathLike | None = None,
        publish: str | int | None = None,
        on_event: OnEvent | None = None,
        precision: str | None = None,
    ) -> None:
        steps = read_procedure(procedure)
        taught = Setup.taught(steps, read_model(model), precision) if model is not None else None
        with ExitStack() as stack:
            self._listeners = [on_event] if on_event else []
            if publish is not None:
                self._listeners.append(stack.enter_context(Publisher(publish)).send)
            self._store = stack.enter_context(Store(db or default_database()))
            self.setup = taught or Setup.from_text(steps, precision)
            self._open = stack.pop_all()
        self._model_bytes = model_to_bytes(self.setup.model)
        self._source: Source | None = None
        self._status: Status = "finished"

    def __enter__(self) -> Follower:
        return self

    def __exit__(self, *exception: object) -> None:
        self._open.close()

    def run(
        self, source: PathLike, *, realtime: bool = False, on_open: Callable[[Source], None] | None = None
    ) -> Report:
        """Follows one source to its end. Where it breaks off, `BrokenRunError` carries the stored report."""
        self._status = "finished"
        run, graph = secrets.token_hex(6), self.setup.graph
        live, narrator = Live(self.setup.model, graph), Narrator(run, graph, self._tell)
        self._source = self.setup.open(str(source), realtime=realtime)
        # The matrices here are small, and spare BLAS threads would only spin on the encoder's cores.
        with threadpool_limits(1, "blas"), self._source as opened:
            if on_open:
                on_open(opened)
            refuse_if_too_long(opened.name, None if opened.live else opened.duration)
            self._store.begin_run(
                run=run,
                procedure=graph.procedure,
                model=self._model_bytes,
                source=opened.name,
                started_at=utc_now(),
                station=STATION,
                camera=CAMERA,
                notes=self.setup.notes,
            )
            duration, failure = self._track(run, opened, live, narrator)
        status = "interrupted" if failure else self._status
        self._store.end_run(run, status=status, duration=duration, dropped_frames=opened.dropped)
        try:
            narrator.ended(status, live.under_way, opened.dropped)
        finally:  # a listener that fails must not cost the run its debrief
            report = debrief_stored(self._store, run)
        narrator.debriefed(report, live.warnings.standing)
        if isinstance(failure, SourceError):
            raise BrokenRunError(str(failure), report) from failure
        if failure:
            raise failure
        return report

    def stop(self, *, finished: bool = False) -> None:
        """Ends the run under way, from another thread or a signal handler. Unless `finished`, it is interrupted."""
        self._status = "finished" if finished else "interrupted"
        if self._source:
            self._source.stop()

    def _track(self, run: str, source: Source, live: Live, narrator: Narrator) -> tuple[float, BaseException | None]:
        """Returns the run's length, and what cut it short."""
        keyframes, ids = KeyframeChooser(), (*self.setup.graph.ids, None)
        first, duration = None, 0.0
        try:
            narrator.started(source.name)
            for t, vector, light, pixels in source:
                first = t if first is None else first
                refuse_if_too_long(source.name, t - first)
                tick = live.update(t, vector, light)
                narrator.tick(tick)
                seen, step, duration = tick.observation, tick.belief.step, t + self.setup.model.interval
                self._store.add_evidence(
                    run,
                    t,
                    view=seen.view,
                    step=ids[step],
                    probability=tick.belief.best.chances[step],
                    scores=seen.scores,
                    strangeness=seen.strangeness,
                )
                if pixels is not None and (jpeg := keyframes.choose(t, (step, seen.view), pixels)):
                    self._store.add_keyframe(run, t, jpeg)
        except StorageError:
            raise
        except BaseException as failure:  # raised again once the run is debriefed
            return duration, failure
        return duration, None

    def _tell(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)


def run(
    procedure: PathLike,
    source: PathLike,
    *,
    model: PathLike | None = None,
    db: PathLike | None = None,
    publish: str | int | None = None,
    on_event: OnEvent | None = None,
    realtime: bool = False,
) -> Report:
    """Follows one source, and returns its stored report."""
    with Follower(procedure, model=model, db=db, publish=publish, on_event=on_event) as follower:
        return follower.run(source, realtime=realtime)
