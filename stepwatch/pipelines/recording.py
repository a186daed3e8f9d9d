"""Writes down, as a run goes, all that its debrief will need, and what it takes to teach from it."""

from __future__ import annotations

from collections.abc import Sequence

from stepwatch.engines.arrays import unit_length
from stepwatch.engines.evidence import CLEAR, MISSING
from stepwatch.engines.habits import Visit
from stepwatch.engines.live import Tick
from stepwatch.engines.model import Area
from stepwatch.engines.sample import Sample
from stepwatch.pipelines.keyframes import Ended, KeyframeChooser
from stepwatch.pipelines.setup import Setup
from stepwatch.protocols.line import Line
from stepwatch.storage import Store
from stepwatch.storage.looks import LookKeeper


class Recorder:
    def __init__(self, store: Store, run: str, setup: Setup) -> None:
        self.duration = 0.0
        self.t = 0.0  # of the latest sample
        self._store, self._run, self._setup = store, run, setup
        self._keyframes, self._ids = KeyframeChooser(setup.eye.area if setup.eye else Area()), (*setup.graph.ids, None)
        self._looks = LookKeeper(store, run)
        self._latest: tuple[Sample, Tick] | None = None
        self._lost_at: float | None = None

    def add(self, sample: Sample, tick: Tick, lines: Sequence[Line]) -> list[Ended]:
        """Gives the visits whose pictures have now been stored."""
        if self._lost_at is not None and self._latest is None and sample.t > 0:
            self._add_evidence(sample, tick, missing_at=0.0)
        self.t, self._latest, self._lost_at = sample.t, (sample, tick), None
        self.duration = max(self.duration, sample.t + self._setup.interval, *(line.end for line in sample.lines))
        self.add_lines(lines)
        self._add_evidence(sample, tick)
        if len(sample.vector) and tick.observation.view == CLEAR:
            self._looks.add(sample.t, unit_length(sample.vector))
        if sample.pixels is None:
            return []
        ended = self._keyframes.add(sample.pixels, tick)
        self._add_keyframes()
        return ended

    def add_lines(self, lines: Sequence[Line]) -> None:
        for line in lines:
            self._store.add_line(self._run, self.t, line)

    @property
    def lost(self) -> bool:
        return self._lost_at is not None

    def lose_view(self, t: float) -> None:
        self._lost_at = t

    def finish(self, under_way: Visit | None) -> None:
        self._keyframes.finish(under_way._replace(end=self.t) if under_way else None)
        self._add_keyframes()
        self._looks.flush()
        if self._latest and self._lost_at and self._lost_at > self.duration:
            self.duration = self._lost_at
            self._add_evidence(*self._latest, missing_at=self._lost_at)

    def _add_keyframes(self) -> None:
        for t, jpeg in self._keyframes.fresh:
            self._store.add_keyframe(self._run, t, jpeg)

    def _add_evidence(self, sample: Sample, tick: Tick, missing_at: float | None = None) -> None:
        """A gap shows between two rows. One at either end of the run needs a row of its own, which is no evidence."""
        seen, step = tick.observation, tick.belief.step
        self._store.add_evidence(
            self._run,
            sample.t if missing_at is None else missing_at,
            view=seen.view if missing_at is None else MISSING,
            step=self._ids[step] if missing_at is None else None,
            probability=tick.belief.best.chances[step],
            scores=seen.scores,
            strangeness=seen.strangeness,
            stir=seen.stir,
            embedding=sample.vector if self._setup.model.chronofix and len(sample.vector) else None,
        )
