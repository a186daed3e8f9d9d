"""The debrief of a run's frames, with all that may keep a camera from telling."""

from __future__ import annotations

from collections.abc import Set

import numpy as np

from stepwatch.engines.debrief.mistake import Form, Mistake, spoken_time
from stepwatch.engines.debrief.segments import consensus
from stepwatch.engines.debrief.suspicions import Weighing
from stepwatch.engines.debrief.timeline import Timeline, lay_out
from stepwatch.engines.debrief.verdict import MOSTLY, NOTHING_OBSERVED, SEEN, Conclusion, Doubts, decide
from stepwatch.engines.debrief.weighing import weigh
from stepwatch.engines.evidence import BLIND_VIEWS, Evidence
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import FrameModel
from stepwatch.protocols.report import Segment

BLINK = 1.0  # seconds of blindness that hide nothing, and at most a quarter of the shortest step
LEAST_SEPARATION = 1.7
LEAST_UNTESTED_SEPARATION = 3.0  # where no demonstration could be left out, only a plain likeness is believed


def conclude(
    evidence: Evidence, model: FrameModel, graph: StepGraph, *, finished: bool, confirmed: Set[str]
) -> Conclusion:
    if len(evidence.times) < 2:
        return NOTHING_OBSERVED
    timeline = lay_out(evidence, model, graph)
    weighing = weigh(timeline, model, graph, finished=finished)
    segments = [Segment(graph.ids[k], a, b) for k, a, b in consensus(weighing.explanations, timeline.edges, len(graph))]
    segments += [Segment(None, *span) for span in weighing.foreign]
    doubts = Doubts(
        distrust=_distrust(timeline, weighing, model),
        gap=_blindness(timeline, model),
        obstacle=lambda mistake: _obstacle(mistake, timeline, model, graph),
    )
    return decide(weighing, segments, doubts, model, graph, finished=finished, confirmed=confirmed)


def _distrust(timeline: Timeline, weighing: Weighing, model: FrameModel) -> str | None:
    """Why nothing at all can be held against this run."""
    start, end = timeline.edges[0], timeline.edges[-1]
    if not model.taught:
        return "The steps were followed from their text alone, which is too weak to judge a run by."
    if not model.trust.verifiable.any():
        return "The camera could not recognise any of the steps in teaching."
    if timeline.blind_seconds(start, end) + np.diff(timeline.edges) @ timeline.foreign > MOSTLY * (end - start):
        return "Most of the run looks like nothing in the demonstrations."
    if weighing.seen.max() < SEEN:
        return "None of the steps was seen."
    if timeline.separation < (LEAST_SEPARATION if model.trust.separation else LEAST_UNTESTED_SEPARATION):
        return "The steps looked too little like the demonstrations to be told apart."
    return None


def _blink(model: FrameModel) -> float:
    return min(BLINK, float(model.habits.seconds.min()) / 4) + model.interval


def _blindness(timeline: Timeline, model: FrameModel) -> str | None:
    spells = [(view, since, until) for view, since, until in timeline.blind if until - since > _blink(model)]
    if not spells:
        return None
    seconds = {view: sum(until - since for other, since, until in spells if other == view) for view in BLIND_VIEWS}
    view = max(seconds, key=seconds.__getitem__)
    first = next(since for other, since, _ in spells if other == view)
    return f"{BLIND_VIEWS[view]} This lasted {spoken_time(seconds[view])} in all, from {spoken_time(max(first, 0))}."


def _obstacle(mistake: Mistake, timeline: Timeline, model: FrameModel, graph: StepGraph) -> str:
    """Why one mistake cannot be shown, however likely it seems."""
    margin = 2 * timeline.tick
    if timeline.blind_seconds(mistake.start - margin, mistake.end + margin) > _blink(model):
        return "The camera could not see at the time."
    if (
        mistake.step in graph.index
        and mistake.form is not Form.EARLY
        and not model.trust.verifiable[graph.index[mistake.step]]
    ):
        return "The camera does not recognise this step reliably."
    return ""
