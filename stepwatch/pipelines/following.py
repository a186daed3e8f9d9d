"""Follows sources, one run each: tracks, tells, stores and debriefs."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any

from threadpoolctl import threadpool_limits

from stepwatch.pipelines.debriefing import debrief_stored
from stepwatch.pipelines.files import PathLike
from stepwatch.pipelines.methods import Method, reads_words
from stepwatch.pipelines.model_files import read_model
from stepwatch.pipelines.narration import CAMERA, STATION, Narrator, OnEvent, utc_now
from stepwatch.pipelines.recording import Recorder
from stepwatch.pipelines.setup import Setups
from stepwatch.pipelines.sources.source import Source
from stepwatch.pipelines.sources.words import Words, words_for
from stepwatch.protocols.errors import BrokenRunError, SourceError, StorageError
from stepwatch.protocols.events import Event
from stepwatch.protocols.procedure.reader import import_procedure
from stepwatch.protocols.report import Report, Status
from stepwatch.protocols.wire import Publisher
from stepwatch.storage import Store, default_database

PROPOSED = "The procedure was read from a document, with time limits. `stepwatch import` shows how, for you to edit."

OnOpen = Callable[[Source, list[str]], None]  # with the notes that the report will carry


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
        speech: bool = False,
        budget: float | None = None,
        method: str | None = None,
        settings: Iterable[str] = (),
        pool: Iterable[PathLike] = (),
        precision: str | None = None,
    ) -> None:
        (steps, remarks), chosen = import_procedure(procedure), Method.named(method, settings, pool)
        limited = any(step.min_seconds or step.max_seconds for step in steps.steps)
        self._notes = [PROPOSED] if remarks and limited else []
        taught = read_model(model) if model is not None else None
        self._setups = Setups(steps, taught, chosen, budget=budget, precision=precision)
        with ExitStack() as stack:
            self._listeners = [on_event] if on_event else []
            if publish is not None:
                self._listeners.append(stack.enter_context(Publisher(publish)).send)
            self._store = stack.enter_context(Store(db or default_database()))
            self._open = stack.pop_all()
        self._speech = speech
        self._source: Source | None = None
        self._stopped_as: Status | None = None

    def __enter__(self) -> Follower:
        return self

    def __exit__(self, *exception: object) -> None:
        self._open.close()

    def run(self, source: PathLike, *, realtime: bool = False, on_open: OnOpen | None = None) -> Report:
        """Follows one source to its end. Where it breaks off, `BrokenRunError` carries the stored report."""
        self._stopped_as, run, setup = None, secrets.token_hex(6), self._setups.of(str(source))
        recorder, described = Recorder(self._store, run, setup), bool(setup.interval) and reads_words(setup.model)
        words = words_for(str(source), descriptions=described) if self._speech or described else Words()
        self._source = setup.open(str(source), realtime=realtime, on_audio=words.on_audio)
        live, narrator = setup.begin(), Narrator(run, setup.graph, self._tell)
        failure = None
        # The matrices here are small, and spare BLAS threads would only spin on the encoder's cores.
        with threadpool_limits(1, "blas"), words, self._source as opened:
            if self._stopped_as:  # while the models were loading
                opened.stop()
            notes = self._notes + setup.notes + words.notes(opened)
            if on_open:
                on_open(opened, notes)
            self._store.begin_run(
                run=run,
                procedure=setup.graph.procedure,
                model=setup.model_bytes,
                source=opened.name,
                started_at=utc_now(),
                station=STATION,
                camera=CAMERA,
                notes=notes,
            )
            try:
                narrator.started(opened.name)
                for sample in words.along(opened):
                    tick = live.update(sample)
                    narrator.tick(tick)
                    recorder.add(sample, tick, live.worth_keeping(sample.lines))
                recorder.add_lines(live.worth_keeping(words.rest(recorder.duration)))
            except StorageError:
                raise
            except BaseException as error:  # raised again once the run is debriefed
                failure = error
            notes = self._notes + setup.notes + words.notes(opened)
        status: Status = "interrupted" if failure else self._stopped_as or "finished"
        self._store.end_run(run, status=status, duration=recorder.duration, dropped_frames=opened.dropped, notes=notes)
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
        self._stopped_as = "finished" if finished else "interrupted"
        if self._source:
            self._source.stop()

    def _tell(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)


def run(procedure: PathLike, source: PathLike, *, realtime: bool = False, **options: Any) -> Report:
    """Follows one source, and returns its stored report. The options are those of `Follower`."""
    with Follower(procedure, **options) as follower:
        return follower.run(source, realtime=realtime)
