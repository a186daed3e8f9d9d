"""A person's review of a report: decisions on its findings, mended step times, and whether those can be taught."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stepwatch.protocols.display import clock
from stepwatch.protocols.errors import NotFoundError, StorageError
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Finding, Report, Segment
from stepwatch.storage import Store
from stepwatch.storage.liveness import true_status
from stepwatch.storage.looks import count_looks
from stepwatch.storage.reports import procedure_of
from stepwatch.storage.retention import pruned_at
from stepwatch.storage.reviews import Choice, Part, Review, add_decision, add_mending, review_of
from stepwatch.storage.runs import run_row

ROUNDING = 0.1  # seconds by which a time that was typed may pass the run's end


def decide(
    store: Store, run: str, finding: str, decision: Choice, *, by: str = "", revision: int | None = None
) -> None:
    """`finding` is the id of a finding, or of something unsure. Saying again what stands already adds nothing."""
    with store.database.transaction():
        report = _debriefed(store, run, revision)
        parts: dict[Part, list[Finding]] = {"findings": report.findings, "unsure": report.unsure}
        for part, findings in parts.items():
            if found := next((each for each in findings if each.id == finding), None):
                if (review_of(store, run).of(found) or "withdrawn") != decision:
                    add_decision(store, report, part, found, decision, by)
                return
    raise NotFoundError(f"revision {report.revision} of run {run!r} has no finding {finding[:200]!r}")


def mend(store: Store, run: str, segments: Sequence[Segment] | None, *, by: str = "") -> None:
    """`segments` are all of the run's, as they should be. None goes back to the report's own."""
    with store.database.transaction():
        report = _debriefed(store, run)
        if segments is not None:
            segments = sorted(segments, key=lambda segment: (segment.start, segment.end))
            if flaw := next(_flaws(segments, report, procedure_of(store.database, run)), None):
                raise StorageError(flaw)
        add_mending(store, report, segments, by)


def reviewed_segments(store: Store, run: str) -> list[Segment]:
    """The step times to teach from, without actions outside the procedure."""
    report, review = _debriefed(store, run), review_of(store, run)
    if doubt := why_untrustworthy(report, review, procedure_of(store.database, run)):
        raise StorageError(doubt)
    return _steps_done(report, review)


def why_not_a_demonstration(store: Store, run: str) -> str | None:
    """A sentence, unless the run's embeddings are all there. Whether its step times will do is the review's to say."""
    if true_status(store.database, run, run_row(store.database, run)["status"]) == "running":
        return "The run is still under way."
    kept, clear = count_looks(store, run)
    if pruned_at(store, run):
        return "What the camera saw in this run was deleted, by the station's limits on what it keeps."
    if clear < 2:
        return "The camera never saw the work clearly in this run."
    if not kept:
        return (
            "This run's embeddings are not kept. Only recent runs keep them, "
            "and neither text traces nor runs from before stepwatch 0.3.0 have any."
        )
    if kept < clear:
        return "Only a part of this run's embeddings was kept: it was very long, or its storing was cut short."
    return None


def why_untrustworthy(report: Report, review: Review, procedure: Procedure) -> str | None:
    """Why a model should not learn from these step times, and what to do about it."""
    return next(_doubts(report, review, procedure), None)


def is_absence(finding: Finding) -> bool:
    """Whether it says that its step was never done."""
    return finding.id in (f"deletion:{finding.step}", f"substitution:{finding.step}") and not finding.corrected


def _debriefed(store: Store, run: str, revision: int | None = None) -> Report:
    report = store.report(run, revision)
    if not report.revision:
        state = "is still under way" if report.status == "running" else "has not been debriefed"
        raise StorageError(f"run {run!r} {state}, so there is nothing to review yet")
    return report


def _steps_done(report: Report, review: Review) -> list[Segment]:
    return [each for each in (review.mending.segments if review.mending else report.segments) if each.step is not None]


def _flaws(segments: Sequence[Segment], report: Report, procedure: Procedure) -> Iterator[str]:
    def named(segment: Segment) -> str:
        name = "the other action" if segment.step is None else f'"{procedure.by_id[segment.step].text}"'
        return f"{name} at {clock(segment.start)}"

    length = max([report.duration, *(segment.end for segment in report.segments)])
    original = set(report.segments)  # lines of text may overlap, or take no time
    furthest = None
    for segment in segments:
        if segment.step is not None and segment.step not in procedure.by_id:
            yield f"the procedure has no step {segment.step[:200]!r}"
        elif not (0 <= segment.start <= length and 0 <= segment.end <= length + ROUNDING) and segment not in original:
            yield f"the times must lie within the run, which lasts {length:.1f} s"
        elif segment.end <= segment.start and segment not in original:
            yield f"{named(segment)} must end after it starts"
        elif segment.step is not None:
            if furthest and segment.start < furthest.end and (furthest == segment or {furthest, segment} - original):
                yield f"{named(segment)} starts before {named(furthest)} has ended"
            furthest = segment if not furthest or segment.end > furthest.end else furthest


def _doubts(report: Report, review: Review, procedure: Procedure) -> Iterator[str]:
    if waiting := sum(not review.of(finding) for finding in report.findings):
        yield f"accept or dismiss {'the finding' if waiting == 1 else f'the {waiting} open findings'} first"
    done = {segment.step for segment in _steps_done(report, review)}
    chosen = {step.one_of for step in procedure.steps if step.one_of and step.id in done}
    for finding in (*report.findings, *report.unsure):
        if (step := procedure.by_id.get(finding.step or "")) and step.visible:
            shown = step.id in done or step.one_of in chosen
            yield from _doubts_of(finding, step, review, shown=shown, stood=finding in report.findings)
    if report.verdict == "inconclusive" and not review.mending:
        yield "the run is inconclusive, so check its step times and save them first"
    if not done:
        yield "no step has a time in this run; add the step times first"


def _doubts_of(finding: Finding, step: Step, review: Review, *, shown: bool, stood: bool) -> Iterator[str]:
    decision, name = review.of(finding), f'"{step.text}"'
    if is_absence(finding):
        if decision == "dismissed" and not shown:
            yield f"the review says that {name} was done, but it has no time; add it to the step times"
        elif decision == "accepted" and shown:
            yield f"the review says that {name} was not done, but it has a time; remove it from the step times"
        elif not (decision or shown or review.mending):
            yield f"{name} was not seen; add it to the step times, or accept that it was skipped"
    elif finding.kind == "wrong_execution":
        if decision == "accepted" and not finding.id.endswith((":short", ":long")):
            yield f"{name} was done wrong, and the model would learn that as right"
    elif decision == "dismissed" and stood and not review.mending:  # the step times are what the finding rested on
        yield f"a finding on {name} was dismissed, so check the step times and save them first"
