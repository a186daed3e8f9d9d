"""Follows sources, one run each: tracks, tells, stores and debriefs."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from stepwatch.pipelines.advice import Adviser, Heeding, VlmChoice, opened_vlm
from stepwatch.pipelines.capture import is_video_file
from stepwatch.pipelines.cycling import Cycler
from stepwatch.pipelines.debriefing import debrief_once
from stepwatch.pipelines.files import PathLike
from stepwatch.pipelines.methods import Method, reads_words
from stepwatch.pipelines.model_files import read_model
from stepwatch.pipelines.narration import OnEvent
from stepwatch.pipelines.run import Run
from stepwatch.pipelines.setup import Setup, Setups
from stepwatch.pipelines.sources.source import Source
from stepwatch.pipelines.sources.video import VideoSource
from stepwatch.pipelines.sources.words import Words, words_for
from stepwatch.protocols.errors import BrokenRunError, SourceError, StorageError
from stepwatch.protocols.events import Event
from stepwatch.protocols.procedure.reader import import_procedure
from stepwatch.protocols.report import Report, Status
from stepwatch.protocols.wire import Publisher
from stepwatch.protocols.wire.binding import require_keys
from stepwatch.storage import Store, default_database
from stepwatch.storage.footage import SourceFile, add_source_file, identify

PROPOSED = "The procedure was read from a document, with time limits. `stepwatch import` shows how, for you to edit."
NO_PICTURES = "This source has no pictures, so the VLM was not asked."

OnOpen = Callable[[Source, list[str]], None]  # with the notes that the report will carry


class Stream(NamedTuple):
    setup: Setup
    source: Source
    words: Words
    file: SourceFile | None


class Follower:
    """A context manager that holds a procedure, its model, the database and the publisher open for many runs."""

    def __init__(
        self,
        procedure: PathLike,
        *,
        model: PathLike | None = None,
        db: PathLike | None = None,
        publish: str | int | None = None,
        keys: PathLike | None = None,
        on_event: OnEvent | None = None,
        speech: bool = False,
        budget: float | None = None,
        method: str | None = None,
        settings: Iterable[str] = (),
        pool: Iterable[PathLike] = (),
        precision: str | None = None,
        vlm: VlmChoice = False,
    ) -> None:
        (steps, remarks), chosen = import_procedure(procedure), Method.named(method, settings, pool)
        limited = any(step.min_seconds or step.max_seconds for step in steps.steps)
        self._notes = [PROPOSED] if remarks and limited else []
        taught = read_model(model) if model is not None else None
        self._setups = Setups(steps, taught, chosen, budget=budget, precision=precision)
        with ExitStack() as stack:
            self._listeners = [on_event] if on_event else []
            if publish is not None:
                require_keys(publish, keys)
                self._listeners.append(stack.enter_context(Publisher(publish, keys=keys)).send)
            self._store = stack.enter_context(Store(db or default_database()))
            # Each starts when first asked. Beside a camera the VLM gets only spare time; after a file, all of it.
            self._vlm, spare = (stack.enter_context(opened_vlm(vlm, background=live)) for live in (False, True))
            self._adviser = stack.enter_context(Adviser(spare)) if spare else None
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
        failure = None
        with self._opened(str(source), realtime, on_open) as stream:
            run = self._begin(stream)
            try:
                for sample in stream.words.along(stream.source):
                    run.add(sample)
                run.add_lines(stream.words.rest(run.duration))
            except StorageError:
                raise
            except BaseException as error:  # raised again once the run is debriefed
                failure = error
            run.notes = self._notes_of(stream)
        try:
            run.end(self._status(failure), dropped_frames=stream.source.dropped)
        finally:  # a listener that fails must not cost the run its debrief
            report = self._debrief(run)
        run.debriefed(report)
        if isinstance(failure, SourceError):
            raise BrokenRunError(str(failure), report) from failure
        if failure:
            raise failure
        return report

    def cycles(self, source: PathLike, *, realtime: bool = False, on_open: OnOpen | None = None) -> Iterator[Report]:
        """Follows a source that holds the procedure many times over. Each cycle is a run."""
        waiting: deque[tuple[Run, Future[Report]]] = deque()

        def reports(*, wait: bool) -> Iterator[Report]:
            while waiting and (wait or waiting[0][1].done()):
                run, report = waiting.popleft()
                run.debriefed(report.result())
                yield report.result()

        cycler = Cycler(
            {"": self._setups.of(source := str(source))},
            lambda setup, t: self._begin(stream, t),
            lambda run: waiting.append((run, debriefs.submit(self._debrief, run))),
            dropped=lambda: stream.source.dropped,
            recorded=is_video_file(source),
        )
        with ThreadPoolExecutor(1) as debriefs, self._opened(source, realtime, on_open) as stream:
            failure = None
            try:
                for sample in stream.words.along(stream.source):
                    cycler.add({"": sample})
                    yield from reports(wait=not stream.source.live)
            except SourceError as error:
                failure = error
            except BaseException:
                cycler.stop("interrupted")
                raise
            cycler.stop(self._status(failure))
            yield from reports(wait=True)
        if failure:
            raise failure

    def stop(self, *, finished: bool = False) -> None:
        """Ends the run under way, from another thread or a signal handler. Unless `finished`, it is interrupted."""
        self._stopped_as = "finished" if finished else "interrupted"
        if self._source:
            self._source.stop()

    @contextmanager
    def _opened(self, source: str, realtime: bool, on_open: OnOpen | None) -> Iterator[Stream]:
        self._stopped_as, setup = None, self._setups.of(source)
        described = bool(setup.interval) and reads_words(setup.model)
        words = words_for(source, descriptions=described) if self._speech or described else Words()
        self._source = setup.open(source, realtime=realtime, on_audio=words.on_audio)
        # The matrices here are small, and spare BLAS threads would only spin on the encoder's cores.
        with threadpool_limits(1, "blas"), words, self._source as opened:
            if self._stopped_as:  # while the models were loading
                opened.stop()
            filmed = isinstance(opened, VideoSource) and is_video_file(source)
            stream = Stream(setup, opened, words, identify(source) if filmed else None)
            if on_open:
                on_open(opened, self._notes_of(stream))
            yield stream

    def _notes_of(self, stream: Stream) -> list[str]:
        unseen = [NO_PICTURES] if self._vlm and not isinstance(stream.source, VideoSource) else []
        return self._notes + stream.setup.notes + stream.words.notes(stream.source) + unseen

    def _begin(self, stream: Stream, offset: float | None = None) -> Run:
        """A file is read faster than the VLM answers, so its questions are all left to the debrief."""
        notes, adviser = self._notes_of(stream), self._adviser if stream.source.live else None
        if offset is not None:
            notes.append(f"This cycle began {offset:.1f} s into the source.")
        run = Run(stream.setup, self._store, self._tell, source=stream.source.name, notes=notes, adviser=adviser)
        if stream.file:
            add_source_file(self._store, run.id, stream.file, offset or 0.0)
        return run

    def _status(self, failure: BaseException | None) -> Status:
        return "interrupted" if failure else self._stopped_as or "finished"

    def _debrief(self, run: Run) -> Report:
        """Somebody who interrupts a run will not wait for the VLM."""
        vlm = self._adviser.vlm if self._adviser and self._source and self._source.live else self._vlm
        return debrief_once(
            self._store, run.id, Heeding(vlm, lambda: self._stopped_as == "interrupted") if vlm else None
        )

    def _tell(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)


def run(procedure: PathLike, source: PathLike, *, realtime: bool = False, **options: Any) -> Report:
    """Follows one source, and returns its stored report. The options are those of `Follower`."""
    with Follower(procedure, **options) as follower:
        return follower.run(source, realtime=realtime)
