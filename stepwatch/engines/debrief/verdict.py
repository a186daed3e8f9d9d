"""Decides what the product stands behind, what it only suspects, and the verdict."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field, replace

import numpy as np

from stepwatch.engines.debrief.mistake import Form, Mistake, not_verified, quoted
from stepwatch.engines.debrief.suspicions import Weighing
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import Model
from stepwatch.protocols.procedure import Step
from stepwatch.protocols.report import Finding, Gap, Segment, Verdict

WORTH_SAYING = 0.2  # share of explanations from which a mistake is listed as unsure
OPEN_QUESTION = 0.45  # confidence from which it stands in the way of "conforms"
SEEN = 0.8  # share of explanations that must hold a step, for it to count as seen
MOSTLY = 0.5
SUSPECTED = "A mistake is suspected, but not shown."
NOT_FOLLOWED = "The run could not be followed."


@dataclass(frozen=True)
class Conclusion:
    verdict: Verdict
    reason: str | None = None
    segments: list[Segment] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    unsure: list[Finding] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    distrusted: bool = False  # nothing at all can be held against the run
    reason_stands: bool = False  # whatever else is found
    open_question: str | None = None  # the reason, should there be no finding

    def amended(self, findings: list[Finding], unsure: list[Finding], open_question: str | None = None) -> Conclusion:
        """With other findings, and the verdict that goes with them."""
        open_question = self.open_question or (None if self.reason_stands else self.reason) or open_question
        reason = self.reason if self.reason_stands else None if findings else open_question
        findings = sorted(findings, key=lambda finding: finding.start)
        return replace(
            self,
            verdict=_verdict(reason, findings),
            reason=reason,
            findings=findings,
            unsure=unsure,
            open_question=open_question,
        )

    def doubting(self, doubted: Callable[[Finding], bool], why: str, *, open_question: bool = True) -> Conclusion:
        """With some findings no more than suspected."""
        moved = [suspected(finding, why) for finding in self.findings if doubted(finding)]
        kept = [finding for finding in self.findings if not doubted(finding)]
        return self.amended(kept, [*moved, *self.unsure], SUSPECTED if moved and open_question else None)


def suspected(finding: Finding, why: str) -> Finding:
    explanation = f"{why} Suspected, not shown: {finding.explanation}".strip()
    return replace(
        finding, confidence=min(finding.confidence, 0.5) if why else finding.confidence, explanation=explanation
    )


def _verdict(reason: str | None, findings: list[Finding]) -> Verdict:
    return "inconclusive" if reason else "deviated" if findings else "conforms"


NOTHING_OBSERVED = Conclusion("inconclusive", "Nothing was observed.", distrusted=True, reason_stands=True)


@dataclass(frozen=True)
class Doubts:
    """What the source of the evidence has against it."""

    distrust: str | None  # why nothing at all can be held against the run
    obstacle: Callable[[Mistake], str]  # why one mistake cannot be shown, however likely it seems
    gap: str | None = None  # why it cannot be passed, though what was observed stands
    unrecognised: str = "the camera does not recognise it reliably"  # why a followed step may not be verified


def decide(
    weighing: Weighing,
    segments: list[Segment],
    doubts: Doubts,
    model: Model,
    graph: StepGraph,
    *,
    finished: bool,
    confirmed: Set[str],
) -> Conclusion:
    findings, unsure, open_questions = [], [], 0
    for suspicion in weighing.suspicions:
        mistake, confidence = suspicion.at(model.trust.threshold), suspicion.confidence(model, graph)
        if suspicion.share < WORTH_SAYING or (mistake.absence and mistake.step in confirmed):
            continue
        if mistake.absence and mistake.step and not model.trust.verifiable[graph.index[mistake.step]]:
            continue  # it is listed below, as not verified
        obstacle = NOT_FOLLOWED if doubts.distrust else doubts.obstacle(mistake)
        if confidence >= model.trust.threshold and not obstacle:
            findings.append(mistake.finding(graph.procedure, confidence))
        else:
            unsure.append(suspected(mistake.finding(graph.procedure, confidence), obstacle))
            open_questions += confidence >= OPEN_QUESTION
    unsure += [finding for finding in _unverifiable(weighing, doubts, model, graph) if finding.step not in confirmed]

    owed = graph.owed & model.trust.verifiable & (graph.met(weighing.seen) < SEEN)
    unseen = [graph.ids[k] for k in np.flatnonzero(owed) if graph.ids[k] not in confirmed]
    question = _unseen(unseen, graph, finished) or (SUSPECTED if open_questions else None)
    reason = doubts.gap or doubts.distrust or (None if findings else question)
    segments = [Segment(s.step, round(s.start, 2), round(s.end, 2)) for s in sorted(segments, key=lambda s: s.start)]
    distrusted, stands = bool(doubts.distrust), bool(doubts.gap or doubts.distrust)
    return Conclusion(_verdict(reason, findings), reason, segments, findings, unsure, [], distrusted, stands, question)


def _unseen(step_ids: list[str], graph: StepGraph, finished: bool) -> str | None:
    if not step_ids:
        return None
    others = {1: "", 2: " and 1 more step"}.get(len(step_ids), f" and {len(step_ids) - 1} more steps")
    steps = quoted(graph.procedure, step_ids[0]) + others
    return f"{steps} could not be confirmed." if finished else f"The run was interrupted without {steps} being seen."


def _unverifiable(weighing: Weighing, doubts: Doubts, model: Model, graph: StepGraph) -> Iterator[Finding]:
    """An entry for each step that the evidence cannot vouch for."""
    reading, met = weighing.readings[-1], graph.met(weighing.seen)
    chosen = {step.one_of for k, step in enumerate(graph.steps) if step.one_of and met[k] >= SEEN}
    for step in graph.procedure.steps:
        k = graph.index.get(step.id)
        if step.optional or step.one_of in chosen or (k is not None and model.trust.verifiable[k]):
            continue
        if step.wait and not step.one_of and reading.timed(step):
            continue
        confidence = 0.0 if k is None else min(1 - float(met[k]), OPEN_QUESTION)
        entry = Mistake(Form.SKIPPED, step.id, *reading.place_of(step)).finding(graph.procedure, confidence)
        why = _why_unverified(step, "no demonstration showed it" if k is None else doubts.unrecognised)
        yield replace(entry, explanation=f"{not_verified(graph.procedure, step.id)}: {why}.")


def _why_unverified(step: Step, otherwise: str) -> str:
    if step.wait:
        return "the steps around the wait do not show how long it was"
    if step.confirm:
        return f"only a {step.confirm} can confirm it, and none has"
    return otherwise
