"""Decides what the product stands behind, what it only suspects, and the verdict."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import dataclass, field, replace

import numpy as np

from stepwatch.engines.debrief.mistake import Form, Mistake, quoted, spoken_time
from stepwatch.engines.debrief.segments import consensus
from stepwatch.engines.debrief.suspicions import Weighing, weigh
from stepwatch.engines.debrief.timeline import Timeline, lay_out
from stepwatch.engines.evidence import BLIND_VIEWS, Evidence
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import Model
from stepwatch.protocols.report import Finding, Segment, Verdict

WORTH_SAYING = 0.2  # share of explanations from which a mistake is listed as unsure
OPEN_QUESTION = 0.45  # confidence from which it stands in the way of "conforms"
SEEN = 0.8  # share of explanations that must hold a step, for it to count as seen
BLINK = 1.0  # seconds of blindness that hide nothing, and at most a quarter of the shortest step
MOSTLY = 0.5
LEAST_SEPARATION = 1.7
LEAST_UNTESTED_SEPARATION = 3.0  # where no demonstration could be left out, only a plain likeness is believed


@dataclass(frozen=True)
class Conclusion:
    verdict: Verdict
    reason: str | None = None
    segments: list[Segment] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    unsure: list[Finding] = field(default_factory=list)


def conclude(evidence: Evidence, model: Model, graph: StepGraph, *, finished: bool, confirmed: Set[str]) -> Conclusion:
    if len(evidence.times) < 2:
        return Conclusion("inconclusive", "Nothing was observed.")
    timeline = lay_out(evidence, model, graph)
    weighing = weigh(timeline, model, graph, finished=finished)
    distrust = _distrust(timeline, weighing, model)

    findings, unsure, open_questions = [], [], 0
    for suspicion in weighing.suspicions:
        mistake, confidence = suspicion.at(model.trust.threshold), suspicion.confidence(model, graph)
        if suspicion.share < WORTH_SAYING or (mistake.absence and mistake.step in confirmed):
            continue
        obstacle = "The run could not be followed." if distrust else _obstacle(mistake, timeline, model, graph)
        if confidence >= model.trust.threshold and not obstacle:
            findings.append(mistake.finding(graph.procedure, confidence))
        elif not mistake.absence or mistake.step is None or model.trust.verifiable[graph.index[mistake.step]]:
            caveat = f"{obstacle} Suspected, not shown:".strip()
            unsure.append(mistake.finding(graph.procedure, min(confidence, 0.5) if obstacle else confidence, caveat))
            open_questions += confidence >= OPEN_QUESTION
    unsure += [finding for finding in _unverifiable(weighing, model, graph) if finding.step not in confirmed]

    segments = [Segment(graph.ids[k], a, b) for k, a, b in consensus(weighing.explanations, timeline.edges, len(graph))]
    segments += [Segment(None, *span) for span in weighing.foreign]
    segments = [Segment(s.step, round(s.start, 2), round(s.end, 2)) for s in sorted(segments, key=lambda s: s.start)]

    reason = _blindness(timeline, model) or distrust
    if not reason and not findings:
        owed = graph.owed & model.trust.verifiable & (graph.met(weighing.seen) < SEEN)
        unseen = [graph.ids[k] for k in np.flatnonzero(owed) if graph.ids[k] not in confirmed]
        reason = _unseen(unseen, graph, finished) or (
            "A mistake is suspected, but not shown." if open_questions else None
        )
    verdict: Verdict = "inconclusive" if reason else "deviated" if findings else "conforms"
    return Conclusion(verdict, reason, segments, findings, unsure)


def _distrust(timeline: Timeline, weighing: Weighing, model: Model) -> str | None:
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


def _blink(model: Model) -> float:
    return min(BLINK, float(model.habits.seconds.min()) / 4) + model.interval


def _blindness(timeline: Timeline, model: Model) -> str | None:
    spells = [(view, since, until) for view, since, until in timeline.blind if until - since > _blink(model)]
    if not spells:
        return None
    seconds = {view: sum(until - since for other, since, until in spells if other == view) for view in BLIND_VIEWS}
    view = max(seconds, key=seconds.__getitem__)
    first = next(since for other, since, _ in spells if other == view)
    return f"{BLIND_VIEWS[view]} This lasted {spoken_time(seconds[view])} in all, from {spoken_time(max(first, 0))}."


def _obstacle(mistake: Mistake, timeline: Timeline, model: Model, graph: StepGraph) -> str:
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


def _unseen(step_ids: list[str], graph: StepGraph, finished: bool) -> str | None:
    if not step_ids:
        return None
    others = {1: "", 2: " and 1 more step"}.get(len(step_ids), f" and {len(step_ids) - 1} more steps")
    steps = quoted(graph.procedure, step_ids[0]) + others
    return f"{steps} could not be confirmed." if finished else f"The run was interrupted without {steps} being seen."


def _unverifiable(weighing: Weighing, model: Model, graph: StepGraph) -> Iterator[Finding]:
    """An entry for each step that the camera cannot vouch for."""
    reading, met = weighing.readings[-1], graph.met(weighing.seen)
    chosen = {step.one_of for k, step in enumerate(graph.steps) if step.one_of and met[k] >= SEEN}
    for step in graph.procedure.steps:
        k = graph.index.get(step.id)
        if step.optional or step.one_of in chosen or (k is not None and model.trust.verifiable[k]):
            continue
        if step.wait and reading.timed(step):
            continue
        if step.wait:
            why = "no step was seen on one side of the wait, so it could not be timed"
        elif step.confirm:
            why = f"only a {step.confirm} can confirm it, and none has"
        elif k is None:
            why = "no demonstration showed it"
        else:
            why = "the camera does not recognise it reliably"
        suspected = 0.0 if k is None else min(1 - float(met[k]), OPEN_QUESTION)
        entry = Mistake(Form.SKIPPED, step.id, *reading.place_of(step)).finding(graph.procedure, suspected)
        yield replace(entry, explanation=f"{quoted(graph.procedure, step.id)} was not verified: {why}.")
