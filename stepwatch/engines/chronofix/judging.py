"""ChronoFix's debrief of one run: edits are findings, and the auxiliary signals are flags beside them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

import numpy as np

from stepwatch.engines.arrays import Flags, Floats
from stepwatch.engines.chronofix.edits import find_edits
from stepwatch.engines.chronofix.features import Actions
from stepwatch.engines.chronofix.model import ChronoFix, Path, follow
from stepwatch.engines.chronofix.references import FOREIGN
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.engines.debrief.mistake import Form, Mistake, not_verified, quoted
from stepwatch.engines.debrief.verdict import MOSTLY, NOTHING_OBSERVED, Conclusion
from stepwatch.engines.graph import StepGraph
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Finding, Kind, Segment, Verdict

# The method decides yes or no, so these are ranks and not chances.
EDIT_CONFIDENCE, FLAG_CONFIDENCE = 1.0, 0.5
ROUNDING = 1e-4  # a score that only equals its threshold is not below it
FLAGS: dict[str, tuple[Kind, str]] = {
    "emission": ("wrong_execution", "{step} fits its examples badly: its emission score is {scores}."),
    "transition": ("transposition", "{step} seldom follows {previous}: the move's log chance is {scores}."),
    "typicality": ("wrong_execution", "{step} is atypical: its cosine with the step's mean is {scores}."),
}


def judge(
    chronofix: ChronoFix,
    procedure: Procedure,
    step_ids: Sequence[str],
    actions: Actions,
    *,
    finished: bool,
    confirmed: Set[str] = frozenset(),
) -> Conclusion:
    """`confirmed` are steps that a person or a device has vouched for, which are never called missing."""
    if strangers := [step for step in chronofix.step_ids if step not in step_ids or step not in procedure.by_id]:
        raise ModelError(f"ChronoFix was taught the step {strangers[0]!r}, which {procedure.name!r} does not follow")
    if not len(actions.spans):
        return NOTHING_OBSERVED
    settings, graph = Settings(**chronofix.settings), StepGraph(procedure, chronofix.step_ids)
    spans, path = np.asarray(actions.spans, float), follow(chronofix, actions)
    segments = [
        Segment(None if step == FOREIGN else graph.ids[step], round(start, 2), round(end, 2))
        for step, (start, end) in zip(path.steps.tolist(), spans.tolist(), strict=True)
    ]
    edits = find_edits(graph, path.steps, spans, chronofix.references, settings, finished=finished)
    findings = [e.finding(procedure, EDIT_CONFIDENCE) for e in edits if not (e.absence and e.step in confirmed)]

    low = {name: scores < chronofix.thresholds[name] - ROUNDING for name, scores in path.signals.items()}
    unsure = []
    for name, flag in list(_flags(chronofix, procedure, path, low, segments, findings)):
        if settings.flags == "findings" and name != "typicality":
            findings.append(flag)
        else:
            unsure.append(replace(flag, explanation=f"Suspected, not shown: {flag.explanation}"))
    done = np.isin(np.arange(len(graph)), path.steps)
    unsure += _unverified(graph, done, spans, confirmed)

    reason = None if findings else _doubt(graph, done, low["emission"], confirmed)
    verdict: Verdict = "deviated" if findings else "inconclusive" if reason else "conforms"
    return Conclusion(verdict, reason, segments, sorted(findings, key=lambda finding: finding.start), unsure)


def _flags(
    chronofix: ChronoFix,
    procedure: Procedure,
    path: Path,
    low: dict[str, Flags],
    segments: Sequence[Segment],
    edits: Sequence[Finding],
) -> Iterator[tuple[str, Finding]]:
    """At most one flag for each step that no edit names, from the first signal that is low."""
    named = {None, *(step for edit in edits for step in (edit.step, *edit.related))}
    for name, (kind, sentence) in FLAGS.items():
        for place in np.flatnonzero(low[name]).tolist():
            segment, previous = segments[place], segments[place - 1].step
            # A jump to or from an edit is that edit again.
            if not segment.step or segment.step in named or (name == "transition" and _at_edit(segments, place, edits)):
                continue
            named.add(segment.step)
            explanation = sentence.format(
                step=quoted(procedure, segment.step),
                previous=quoted(procedure, previous) if previous else "an action outside the procedure",
                scores=f"{path.signals[name][place]:.2f}, where {chronofix.usual[name]:.2f} is usual",
            )
            flag = Finding(
                id=f"{kind}:{segment.step}:{name}",
                kind=kind,
                step=segment.step,
                related=[previous] if name == "transition" and previous and previous != segment.step else [],
                start=segment.start,
                end=segment.end,
                confidence=FLAG_CONFIDENCE,
                explanation=explanation,
            )
            yield name, flag


def _at_edit(segments: Sequence[Segment], place: int, edits: Sequence[Finding]) -> bool:
    before, after = segments[place - 1], segments[place]
    return any(edit.start == before.start or edit.end == after.start or before.step in edit.related for edit in edits)


def _unverified(graph: StepGraph, done: Flags, spans: Floats, confirmed: Set[str]) -> Iterator[Finding]:
    """An entry for each step that is owed and has no state, such as a wait or one that no demonstration showed."""
    chosen = {graph.steps[k].one_of for k in np.flatnonzero(done)} - {None}
    for step in graph.unfollowed:
        if not (step.optional or step.one_of in chosen or step.id in confirmed):
            entry = Mistake(Form.SKIPPED, step.id, spans.min(), spans.max()).finding(graph.procedure, 0.0)
            why = "ChronoFix has no example of it."
            yield replace(entry, explanation=f"{not_verified(graph.procedure, step.id)}: {why}")


def _doubt(graph: StepGraph, done: Flags, low_emission: Flags, confirmed: Set[str]) -> str | None:
    """Why a run with no finding still cannot be passed."""
    for k in np.flatnonzero(graph.owed & (graph.met(done.astype(float)) == 0)):
        if graph.ids[k] not in confirmed:
            return f"The run was interrupted without {quoted(graph.procedure, graph.ids[k])} being seen."
    if low_emission.mean() > MOSTLY:
        return "Most of the actions fit their steps' examples badly."
    return None
