"""Everything that is worked out from one line while the run goes on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from stepwatch.engines.debrief.suspicions import calibrated
from stepwatch.engines.evidence import CLEAR, Observation
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit
from stepwatch.engines.language import correction_chance
from stepwatch.engines.live import Tick
from stepwatch.engines.model import TraceModel
from stepwatch.engines.sample import Sample
from stepwatch.engines.traces.lines import as_mistake, line_moves, reader_for
from stepwatch.engines.tracking.memory import RememberingFilter
from stepwatch.engines.tracking.progress import Progress
from stepwatch.engines.tracking.tracker import Belief, Opinion
from stepwatch.engines.tracking.warnings import Change, Warnings
from stepwatch.protocols.line import Line


class TraceLive:
    def __init__(self, model: TraceModel, graph: StepGraph) -> None:
        self._model, self._graph, self._moves = model, graph, line_moves(graph)
        self._reader = reader_for(graph, model.representation)
        self._filter = RememberingFilter(graph, model.habits, self._moves)
        # Nothing is held against a step that may rightly have no line.
        logged = replace(model.trust, recognised=np.array([float(step.visible) for step in graph.steps]))
        self._progress = Progress(replace(model, trust=logged), graph)
        self.warnings = Warnings(replace(model, trust=logged), graph, steady=0.0)
        self.under_way: Visit | None = None

    def worth_keeping(self, lines: Sequence[Line]) -> Sequence[Line]:
        return lines

    def update(self, sample: Sample) -> Tick:
        (line,), count = sample.lines, len(self._graph)
        scores = self._reader.log_likelihoods(line)
        self._filter.update(self._moves, np.exp(scores))
        weights = self._filter.weights
        opinion = Opinion(np.append(weights[:count], weights[count:].sum()), self._filter.done())
        belief = Belief(sample.t, opinion, opinion, np.zeros(count))
        changes = self.warnings.update(belief, [], blind=False)
        if belief.step < count and self._model.chronofix is None:
            changes += self.warnings.record(list(self._of_wording(belief, line)))
        observation = Observation(sample.t, scores, 0.0, CLEAR)
        return Tick(observation, belief, self._progress.update(belief), *self._change_of_step(belief, line), changes)

    def _of_wording(self, belief: Belief, line: Line) -> Iterator[Change]:
        step_id = self._graph.ids[belief.step]
        earlier = [f for f in self.warnings.standing.values() if f.step == step_id and f.kind != "deletion"]
        if earlier and correction_chance(line.text) > 0.5:
            yield from (Change("corrected", replace(finding, corrected=True)) for finding in earlier)
        elif not earlier:
            comparison = self._reader.compare(belief.step, line.text)
            confidence = calibrated(comparison.chance * float(belief.best.chances[belief.step]))
            if confidence >= self._model.trust.live_threshold:
                yield Change("raised", as_mistake(comparison, step_id, line).finding(self._graph.procedure, confidence))

    def _change_of_step(self, belief: Belief, line: Line) -> tuple[Visit | None, Visit | None]:
        """The visit that has just been completed, and the one that has started."""
        previous = self.under_way
        if previous and previous.step == belief.step:
            self.under_way = previous._replace(end=max(previous.end, line.end))
            return None, None
        self.under_way = Visit(belief.step, line.start, line.end) if belief.step < len(self._graph) else None
        return previous, self.under_way
