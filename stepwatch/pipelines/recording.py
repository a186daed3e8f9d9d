"""Writes down, as a run goes, all that its debrief will need."""

from __future__ import annotations

from collections.abc import Sequence

from stepwatch.engines.live import Tick
from stepwatch.engines.sample import Sample
from stepwatch.pipelines.keyframes import KeyframeChooser
from stepwatch.pipelines.setup import Setup
from stepwatch.protocols.line import Line
from stepwatch.storage import Store


class Recorder:
    def __init__(self, store: Store, run: str, setup: Setup) -> None:
        self.duration = 0.0
        self._store, self._run, self._setup = store, run, setup
        self._keyframes, self._ids = KeyframeChooser(), (*setup.graph.ids, None)
        self._t = 0.0

    def add(self, sample: Sample, tick: Tick, lines: Sequence[Line]) -> None:
        seen, step, self._t = tick.observation, tick.belief.step, sample.t
        self.duration = max(self.duration, sample.t + self._setup.interval, *(line.end for line in sample.lines))
        self.add_lines(lines)
        self._store.add_evidence(
            self._run,
            sample.t,
            view=seen.view,
            step=self._ids[step],
            probability=tick.belief.best.chances[step],
            scores=seen.scores,
            strangeness=seen.strangeness,
            stir=seen.stir,
            embedding=sample.vector if self._setup.model.chronofix and len(sample.vector) else None,
        )
        if sample.pixels is not None and (jpeg := self._keyframes.choose(sample.t, (step, seen.view), sample.pixels)):
            self._store.add_keyframe(self._run, sample.t, jpeg)

    def add_lines(self, lines: Sequence[Line]) -> None:
        for line in lines:
            self._store.add_line(self._run, self._t, line)
