"""The debrief of a text trace."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np

from stepwatch.engines.arrays import stretches
from stepwatch.engines.debrief.mistake import Mistake
from stepwatch.engines.debrief.posterior import explain
from stepwatch.engines.debrief.prior import make_prior
from stepwatch.engines.debrief.segments import tick_steps
from stepwatch.engines.debrief.suspicions import Weighing, doubts_for, tally
from stepwatch.engines.debrief.verdict import MOSTLY, NOTHING_OBSERVED, SEEN, Conclusion, Doubts, decide
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.language import is_english
from stepwatch.engines.model import TraceModel
from stepwatch.engines.traces.lines import Act, act_moves, need_lines, reader_for
from stepwatch.engines.traces.reading import TraceReading
from stepwatch.protocols.line import Line
from stepwatch.protocols.report import Segment

TIE_BREAK = 0.01  # seconds


def told_acts(lines: Sequence[Line], model: TraceModel, graph: StepGraph) -> list[Act]:
    reader = reader_for(graph, model.representation)
    return [act for line in lines for act in reader.acts(line)]


def done_acts(told: Sequence[Act]) -> list[Act]:
    """Plans are left out. Acts that are points at one time keep their written order."""
    acts: list[Act] = []
    for act in told:
        if acts and act.line.end == act.line.start <= acts[-1].line.start:
            moment = round(acts[-1].line.start + TIE_BREAK, 2)
            act = act._replace(line=Line(moment, moment, act.line.text))
        acts += [] if act.wording.planned else [act]
    return acts


def weigh_trace(
    acts: Sequence[Act], model: TraceModel, graph: StepGraph, *, finished: bool
) -> tuple[Weighing, list[Segment]]:
    """With one segment for each act in which something was done."""
    prior = make_prior(model, graph, open_ended=not finished)
    prior = prior._replace(absent_cost=prior.absent_cost * need_lines(graph))
    # Acts in a row that plainly tell of one step share a tick, so that the work grows with the visits, not the lines.
    ticks = stretches(np.array([-1 - n if act.plain_step is None else act.plain_step for n, act in enumerate(acts)]))
    scores = np.array([np.mean([act.scores for act in acts[start:stop]], axis=0) for _, start, stop in ticks])
    explanations = explain(act_moves(graph), scores, graph, model.habits, prior)
    steps = np.repeat(tick_steps(explanations, len(ticks), len(graph)), [stop - start for _, start, stop in ticks], 1)

    reader, ids = reader_for(graph, model.representation), (*graph.ids, None)
    readings = [
        TraceReading(acts, row, reader, graph, model.habits, finished=finished, doubt=doubt)
        for row, doubt in zip(steps.tolist(), doubts_for(explanations), strict=True)
    ]
    done = np.bincount([index for reading in readings for index in reading.actions], minlength=len(acts))
    segments = [
        Segment(ids[np.bincount(steps[:, index]).argmax()], *acts[index].line[:2])
        for index in np.flatnonzero(done > len(readings) / 2).tolist()
    ]
    return Weighing(explanations, readings, tally([reading.told_mistakes() for reading in readings]), []), segments


def conclude_trace(
    lines: Sequence[Line], model: TraceModel, graph: StepGraph, *, finished: bool, confirmed: Set[str]
) -> Conclusion:
    told = told_acts(lines, model, graph)
    if not (acts := done_acts(told)):
        return NOTHING_OBSERVED
    weighing, segments = weigh_trace(acts, model, graph, finished=finished)
    planned = {graph.ids[act.best] for act in told if act.wording.planned and act.best < len(graph)}

    def obstacle(mistake: Mistake) -> str:
        return "A line says that it was about to be done." if mistake.absence and mistake.step in planned else ""

    doubts = Doubts(_distrust(acts, segments), obstacle=obstacle, unrecognised="no line tells of it, and none need")
    vouched = need_lines(graph) | (weighing.seen >= SEEN)
    model = replace(model, trust=replace(model.trust, recognised=vouched.astype(float)))
    return decide(weighing, segments, doubts, model, graph, finished=finished, confirmed=confirmed)


def _distrust(acts: Sequence[Act], segments: Sequence[Segment]) -> str | None:
    if not is_english(" ".join(act.wording.action for act in acts[:20])):
        return "The lines do not seem to be in English."
    if sum(segment.step is None for segment in segments) > MOSTLY * len(segments):
        return "Most of the lines tell of no step of this procedure."
    return None
