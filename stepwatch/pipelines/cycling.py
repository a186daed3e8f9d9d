"""Cuts one endless stream of samples into runs."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from stepwatch.engines.cycles.scenes import REMEMBERED
from stepwatch.engines.cycles.splitter import Begin, End, Followed, Splitter
from stepwatch.engines.sample import Sample
from stepwatch.pipelines.handover import Handover
from stepwatch.pipelines.run import Run
from stepwatch.pipelines.setup import Setup
from stepwatch.protocols.errors import StationError
from stepwatch.protocols.line import Line
from stepwatch.protocols.report import Status

PICTURE_BYTES = 2**25  # of the remembered samples, the latest keep their pixels
SLOWED = 3  # while the next cycle may have begun, the run takes one sample for this many that arrive
MOST_HELD = 120
INSTANT = 1e-6  # seconds; the sample at a boundary is the next run's


@dataclass
class Moment:
    t: float
    samples: Mapping[str, Sample]
    dropped: int  # frames, in the whole stream before it


class Cycler:
    """For one camera or recording, and one thread."""

    def __init__(
        self,
        setups: Mapping[str, Setup],
        open_run: Callable[[Setup, float], Run],
        on_end: Callable[[Run], None],
        *,
        automatic: bool = True,
        idle_seconds: float | None = None,
        dropped: Callable[[], int] = lambda: 0,
        recorded: bool = False,
        retiring: Callable[[], bool] = lambda: False,
    ) -> None:
        """A `recorded` stream is known to start before the work does.

        Once it is `retiring`, no further cycle begins by itself, and it is to be replaced when it has no run.
        """
        self._setups, self._open_run, self._on_end, self._dropped = dict(setups), open_run, on_end, dropped
        self._retiring = retiring
        if automatic:
            compile_for(setups)
        followed = _followed(setups)
        self._splitter = Splitter(followed, idle_seconds=idle_seconds, recorded=recorded) if automatic else None
        self._recent: deque[Moment] = deque(maxlen=REMEMBERED)
        self._pictured: deque[Moment] = deque()
        self._held: deque[Moment] = deque()  # those that the run has not had yet
        self._waited, self._handover = 0, Handover()
        self._chosen: str | None = None
        self._t = 0.0
        self._procedure, self._origin, self._dropped_before = "", 0.0, 0
        self.current: Run | None = None

    @property
    def next_labels(self) -> dict[str, str]:
        return self._handover.labels

    def add(self, samples: Mapping[str, Sample]) -> None:
        """One frame, as each setup's eye saw it."""
        self._t = next(iter(samples.values())).t
        self._held.append(moment := Moment(self._t, samples, self._dropped()))
        if self.current:
            self.current.now = self._t - self._origin
        if self._splitter:
            self._remember(moment)
            self._carry_out(self._splitter.update(samples, self._t))
        if not (self._splitter and self._splitter.turning):
            self._waited = 0
            self._feed()
            return
        # Beliefs keep coming, but the run stays short of the point where it would warn of a repeated step.
        self._waited += 1
        if self._held and (self._waited % SLOWED == 0 or len(self._held) > MOST_HELD):
            self._give(self._held.popleft())

    def lose_view(self, t: float) -> None:
        if self.current:
            self._feed()
            self.current.lose_view(t - self._origin)

    def start(self, procedure: str | None = None) -> None:
        if self.current:
            raise StationError(f"run {self.current.id} is under way; stop it first")
        names = self._named(procedure or self._chosen)
        if len(names) > 1:
            raise StationError(f"say which procedure to start: {', '.join(names)}")
        self._held.clear()
        self._open(names[0], self._t, self._dropped())
        if self._splitter:
            self._splitter.begin(names[0], self._t)

    def stop(self, status: Status = "finished") -> None:
        if self._splitter and self.current:
            *earlier, last = self._splitter.stop()
            assert isinstance(last, End)
            self._carry_out(earlier)
            self._close(status, last.until, last.doubt)
        else:
            self._close(status, None, None)

    def choose(self, procedure: str | None) -> None:
        """Only this procedure, from the next run on. None recognises again."""
        names, self._chosen = self._named(procedure), procedure
        if self._splitter:
            self._splitter.want(names)

    def _named(self, procedure: str | None) -> list[str]:
        if procedure is not None and procedure not in self._setups:
            raise StationError(f"there is no procedure {procedure!r} here; there are: {', '.join(self._setups)}")
        return list(self._setups) if procedure is None else [procedure]

    def _remember(self, moment: Moment) -> None:
        self._recent.append(moment)
        sizes = {
            id(sample.pixels): sample.pixels.nbytes for sample in moment.samples.values() if sample.pixels is not None
        }
        self._pictured.extend([moment] * bool(sizes))
        while sizes and len(self._pictured) > max(PICTURE_BYTES // sum(sizes.values()), 1):
            old = self._pictured.popleft()
            old.samples = {name: sample._replace(pixels=None) for name, sample in old.samples.items()}

    def _carry_out(self, decisions: Iterable[Begin | End]) -> None:
        same_work = False  # goes on under another procedure
        for decision, following in pairwise([*decisions, None]):
            if isinstance(decision, End):
                next_start = following.t if isinstance(following, Begin) else None
                same_work = self.current is not None and next_start is not None and next_start <= self._origin
                self._close(
                    "finished" if decision.finished else "interrupted", decision.until, decision.doubt, next_start
                )
            elif decision and (same_work or not self._retiring()):
                self._held = deque(moment for moment in self._recent if moment.t >= decision.t)
                run = self._open(decision.procedure, decision.t, self._dropped_at(decision.t))
                if not decision.start_seen:
                    run.excuse_start()
                self._feed()

    def _dropped_at(self, t: float | None) -> int:
        return next((m.dropped for m in self._recent if t is not None and m.t >= t), self._dropped())

    def _open(self, procedure: str, t: float, dropped: int) -> Run:
        run = self.current = self._open_run(self._setups[procedure], t)
        self._procedure, self._origin, self._dropped_before = procedure, t, dropped
        self._handover.give(run, t)
        return run

    def _feed(self, until: float | None = None) -> None:
        while self._held and (until is None or self._held[0].t < until):
            self._give(self._held.popleft())

    def _give(self, moment: Moment) -> None:
        if self.current:
            sample, origin = moment.samples[self._procedure], self._origin
            lines = [Line(max(start - origin, 0.0), max(end - origin, 0.0), text) for start, end, text in sample.lines]
            self.current.add(sample._replace(t=sample.t - origin, lines=lines))

    def _close(self, status: Status, until: float | None, doubt: str | None, next_start: float | None = None) -> None:
        if run := self.current:
            self._feed(until)
            self._handover.take(run, self._origin, until, next_start)
            self.current, dropped = None, max(self._dropped_at(until) - self._dropped_before, 0)
            last = None if until is None else max(until - self._origin - INSTANT, 0.0)
            run.end(status, dropped_frames=dropped, until=last, doubt=doubt)
            self._on_end(run)


def _followed(setups: Mapping[str, Setup]) -> Followed:
    return {name: (setup.model, setup.graph) for name, setup in setups.items()}


def compile_for(setups: Mapping[str, Setup]) -> None:
    """Takes a spare splitter through a cycle, since compiling its kernels later would cost a camera seconds."""
    splitter = Splitter(_followed(setups), idle_seconds=None, recorded=False)
    for number, samples in enumerate(zip(*(setup.warm_up_samples() for setup in setups.values()), strict=True)):
        list(splitter.update(dict(zip(setups, samples, strict=True)), samples[0].t))
        if number == 1:
            splitter.begin(next(iter(setups)), samples[0].t)
    list(splitter.stop())
