"""One run under way: each sample is tracked, told and stored."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping, Sequence

from stepwatch.engines.live import Live, Tick
from stepwatch.engines.sample import Sample
from stepwatch.pipelines.advice import Adviser
from stepwatch.pipelines.live_advice import LiveAdvice
from stepwatch.pipelines.narration import CAMERA, STATION, Narrator, OnEvent
from stepwatch.pipelines.recording import Recorder
from stepwatch.pipelines.setup import Setup
from stepwatch.pipelines.video_keeping import VideoKeeper
from stepwatch.protocols.advice import Mark, MarkKind
from stepwatch.protocols.errors import ProcedureError
from stepwatch.protocols.events import utc_now
from stepwatch.protocols.line import Line
from stepwatch.protocols.report import Report, Status
from stepwatch.storage import Store
from stepwatch.storage.answers import add_answer
from stepwatch.storage.marks import add_ending, add_labels, add_mark
from stepwatch.storage.retention import video_file
from stepwatch.storage.runs import Ending
from stepwatch.storage.states import add_state_scores


class Run:
    """For one thread, until it has ended. Making it stores it and announces it."""

    def __init__(
        self,
        setup: Setup,
        store: Store,
        tell: OnEvent,
        *,
        source: str,
        notes: Sequence[str] = (),
        station: str = STATION,
        camera: str = CAMERA,
        started_at: str | None = None,
        adviser: Adviser | None = None,
        shadow: Callable[[], bool] = lambda: False,
        keep_video: bool = False,
    ) -> None:
        self.id, self.setup, self.notes = secrets.token_hex(6), setup, list(notes)
        self.narrator = Narrator(self.id, tell, station=station, camera=camera, shadow=shadow)
        self.marks: list[Mark] = []
        self.labels: list[tuple[float, str, str]] = []  # each with its time and name
        self.now = 0.0  # for marks and labels; a caller that holds samples back moves it on
        self._store, self._recorder = store, Recorder(store, self.id, setup)
        self._live, self._states = setup.begin(), setup.watch_states()
        self._advice = LiveAdvice(adviser, self._live, setup) if adviser and isinstance(self._live, Live) else None
        self._video = VideoKeeper(video_file(store, self.id), 1 / setup.interval) if keep_video else None
        store.make_room()
        store.begin_run(
            run=self.id,
            procedure=setup.graph.procedure,
            model=setup.model_bytes,
            whole=setup.whole_model,
            source=source,
            started_at=started_at or utc_now(),
            station=station,
            camera=camera,
            notes=self.notes,
        )
        self.narrator.started(setup.graph, source)

    @property
    def duration(self) -> float:
        return self._recorder.duration

    def add(self, sample: Sample) -> Tick:
        self._take_advice()
        self.now = max(self.now, sample.t)
        tick = self._live.update(sample)
        self.narrator.tick(tick)
        ended = self._recorder.add(sample, tick, self._live.worth_keeping(sample.lines))
        if self._video and sample.pixels is not None:
            self._video.add(sample.t, sample.pixels)
        if self._states:
            scores, changes = self._states.update(sample, tick)
            self.narrator.objects_changed(changes)
            if scores is not None:
                add_state_scores(self._store, self.id, sample.t, scores)
        if self._advice:
            self._advice.follow(sample, tick, ended)
        return tick

    def add_lines(self, lines: Sequence[Line]) -> None:
        """Those that were still being spoken at the last sample."""
        self._recorder.add_lines(self._live.worth_keeping(lines))

    def excuse_start(self) -> None:
        """Its first steps may have been done unseen, so nobody is warned of them."""
        self._live.warnings.excuse()

    def lose_view(self, t: float) -> None:
        self._recorder.lose_view(t)
        self.narrator.view_lost(t)

    def mark(self, step: str, mark: MarkKind, by: str, t: float | None = None) -> None:
        if step not in (steps := self.setup.graph.procedure.by_id):
            raise ProcedureError(f"the procedure has no step {step!r}; its steps are {', '.join(steps)}")
        self.marks.append(made := Mark(self.now if t is None else t, step, mark, by))
        add_mark(self._store, self.id, made)
        self.narrator.marked(made, self._live.mark(made))

    def label(self, labels: Mapping[str, str], t: float | None = None) -> None:
        t = self.now if t is None else t
        self.labels += [(t, name, value) for name, value in labels.items()]
        add_labels(self._store, self.id, t, labels)

    def end(
        self, status: Status, *, dropped_frames: int = 0, until: float | None = None, doubt: str | None = None
    ) -> None:
        """What was seen after `until` belongs to the next run. `doubt` says why nothing can be held against this."""
        if self._advice:
            self._advice.cancel()
        if self._video:
            self._video.close()
        under_way = self._live.under_way
        under_way = None if under_way and until is not None and under_way.start >= until else under_way
        # What was left undone while the camera was away was not skipped.
        status = "interrupted" if self._recorder.lost and until is None else status
        self._recorder.finish(under_way)
        if until is not None or doubt:
            self._recorder.duration = min(self.duration, self.duration if until is None else until)
            add_ending(self._store, self.id, Ending(self.duration, doubt))
        self._store.end_run(
            self.id, status=status, duration=self.duration, dropped_frames=dropped_frames, notes=self.notes
        )
        self.narrator.ended(status, under_way, dropped_frames)

    def debriefed(self, report: Report) -> None:
        self.narrator.debriefed(report, self._live.warnings.standing)

    def _take_advice(self) -> None:
        for answers, check, changes in self._advice.arrived() if self._advice else ():
            for answer in answers:
                add_answer(self._store, self.id, answer)
            self.narrator.advised(check, changes)
