"""The debrief of a text trace."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.debrief.posterior import explain
from stepwatch.engines.debrief.prior import make_prior
from stepwatch.engines.debrief.segments import tick_steps
from stepwatch.engines.debrief.suspicions import Weighing, doubts_for, tally
from stepwatch.engines.debrief.verdict import MOSTLY, NOTHING_OBSERVED, SEEN, Conclusion, Doubts, decide
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import TraceModel
from stepwatch.engines.traces.lines import line_moves, reader_for
from stepwatch.engines.traces.reading import Told, TraceReading
from stepwatch.protocols.line import Line
from stepwatch.protocols.report import Segment


def weigh_trace(
    lines: Sequence[Line], scores: Floats, model: TraceModel, graph: StepGraph, *, finished: bool
) -> tuple[Weighing, list[Segment]]:
    """With one segment for each line. `scores` [L, N + 1] are the lines' log-likelihoods."""
    prior = make_prior(model, graph, open_ended=not finished)
    prior = prior._replace(absent_cost=prior.absent_cost * [step.visible for step in graph.steps])
    explanations = explain(line_moves(graph), scores.astype(float), graph, model.habits, prior)
    steps, told = tick_steps(explanations, len(lines), len(graph)), Told(lines, reader_for(graph, model.representation))
    readings = [
        TraceReading(told, row, graph, model.habits, finished=finished, doubt=doubt)
        for row, doubt in zip(steps, doubts_for(explanations), strict=True)
    ]
    ids = (*graph.ids, None)
    segments = [Segment(ids[np.bincount(own).argmax()], *line[:2]) for own, line in zip(steps.T, lines, strict=True)]
    return Weighing(explanations, readings, tally([reading.told_mistakes() for reading in readings]), []), segments


def conclude_trace(
    lines: Sequence[Line], scores: Floats, model: TraceModel, graph: StepGraph, *, finished: bool, confirmed: Set[str]
) -> Conclusion:
    if not lines:
        return NOTHING_OBSERVED
    weighing, segments = weigh_trace(lines, scores, model, graph, finished=finished)
    # A wait or a step that is confirmed need have no line, but a line vouches for it.
    vouched = (weighing.seen >= SEEN) | [step.visible for step in graph.steps]
    model = replace(model, trust=replace(model.trust, recognised=vouched.astype(float)))
    foreign = np.mean([segment.step is None for segment in segments]) > MOSTLY
    doubts = Doubts("Most of the lines tell of no step of this procedure." if foreign else None)
    return decide(weighing, segments, doubts, model, graph, finished=finished, confirmed=confirmed)
