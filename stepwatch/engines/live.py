"""Everything that is worked out from one embedding while the run goes on."""

from __future__ import annotations

from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from stepwatch.engines.appearance.stillness import stir_of
from stepwatch.engines.arrays import Floats, unit_length
from stepwatch.engines.cues import Listener
from stepwatch.engines.evidence import CLEAR, Observation, appraise, longest_wait
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit
from stepwatch.engines.model import FrameModel
from stepwatch.engines.sample import Sample
from stepwatch.engines.tracking.progress import Progress, Standing
from stepwatch.engines.tracking.tracker import Belief, Tracker
from stepwatch.engines.tracking.warnings import Change, Warnings
from stepwatch.engines.view import ViewWatch
from stepwatch.protocols.advice import Mark, take_mark
from stepwatch.protocols.line import Line

ANNOUNCE = 0.6  # belief that a change of step needs, besides the best path's agreement
MID_STEP = 0.25


class Tick(NamedTuple):
    observation: Observation
    belief: Belief
    standing: Standing
    completed: Visit | None
    started: Visit | None
    changes: list[Change]


class Live:
    def __init__(self, model: FrameModel, graph: StepGraph) -> None:
        self._model, self._graph, self._none = model, graph, len(graph)
        self._view, self.tracker = ViewWatch(model), Tracker(model, graph)
        self._progress, self.warnings = Progress(model, graph), Warnings(model, graph)
        self._listener = Listener(graph, model.habits.typical_seconds)
        self._clear_at: float | None = None
        self._announced_until = 0.0
        self._last_vector: list[Floats] = []
        self._at_work = False
        self.under_way: Visit | None = None

    def worth_keeping(self, lines: Sequence[Line]) -> Sequence[Line]:
        """Chatter is not stored, unless ChronoFix is to read every word."""
        return lines if self._model.chronofix else list(filter(self._listener.is_about_a_step, lines))

    @property
    def confirmed(self) -> Set[str]:
        return self._progress.confirmed

    def mark(self, mark: Mark) -> list[Change]:
        if mark.mark == "evidence":
            self.tracker.expect(self._listener.signalled(mark.step, mark.t))
        if take_mark(self._progress.confirmed, mark) and (k := self._graph.index.get(mark.step)) is not None:
            self.tracker.forget(k)
            self.warnings.forget(k, mark.t)
        return self.warnings.vouch(self._progress.confirmed)

    def update(self, sample: Sample) -> Tick:
        t, vector, light, _, lines = sample
        scores, strangeness = appraise(self._model, vector)
        stir, self._last_vector = stir_of(unit_length(np.array([*self._last_vector, vector])))[-1], [vector]
        view = self._view.update(t, float(strangeness), light, stir, at_work=self._at_work)
        observation = Observation(t, scores, float(strangeness), float(stir), view)
        belief = self.tracker.update(observation, self._listener.live_cues(lines, t))
        self._at_work = self._should_move(belief)

        self._clear_at = t if self._clear_at is None else self._clear_at
        blind = t - self._clear_at > (longest_wait(self._model.interval) if observation.view == CLEAR else 0.5)
        self._clear_at = t if observation.view == CLEAR else self._clear_at
        changes = self.warnings.update(belief, self.tracker.path.settled, blind=blind)
        return Tick(observation, belief, self._progress.update(belief), *self._change_of_step(belief), changes)

    def _should_move(self, belief: Belief) -> bool:
        """Where a camera repeats its frames at rest, only a stop well within a step tells of a fault."""
        step, stillness = belief.step, self._model.stillness
        if step == self._none or not stillness.moving[step]:
            return False
        left = belief.left_of_step[step] / belief.best.chances[step]
        return not stillness.repeats_frames or bool(MID_STEP < left < 1 - MID_STEP)

    def _change_of_step(self, belief: Belief) -> tuple[Visit | None, Visit | None]:
        """The visit that has just been completed, and the one that has started."""
        previous, step = self.under_way, belief.step
        if step == (previous.step if previous else self._none) or belief.best.chances[step] < ANNOUNCE:
            return None, None
        *earlier, head = self.tracker.path.unsettled(belief.t)
        if head.step != step:
            return None, None
        head = head._replace(start=max(head.start, self._announced_until))
        self._announced_until = head.start
        self.under_way = head if step != self._none else None
        if previous is None:
            return None, self.under_way
        ends = [visit.end for visit in earlier if visit.step == previous.step and visit.end > previous.start]
        return previous._replace(end=max(ends, default=head.start)), self.under_way
