"""When the way that a step left things may be held against it, be it by a check or by an object's state."""

from __future__ import annotations

from collections.abc import Sequence, Set

from stepwatch.engines.debrief.verdict import NOT_FOLLOWED, Conclusion
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Finding

OUTCOME_SUFFIXES = ":check", ":state"


def left_undone(finding: Finding) -> bool:
    return finding.kind in ("deletion", "substitution") or finding.id.endswith(OUTCOME_SUFFIXES)


def settled_steps(findings: Sequence[Finding], unsure: Sequence[Finding], confirmed: Set[str]) -> set[str | None]:
    """Those that are in a finding already, may not have been done, or are vouched for."""
    named = {step for finding in findings for step in (finding.step, *finding.related)}
    return named | {entry.step for entry in unsure if left_undone(entry)} | set(confirmed)


def obstacle_to(
    step: str,
    ended: float,
    until: float,
    conclusion: Conclusion,
    findings: Sequence[Finding],
    procedure: Procedure,
    *,
    finished: bool,
) -> str:
    """Why its outcome is no finding, if it is not. It could have been put right up to `until`."""
    if conclusion.distrusted:
        return NOT_FOLLOWED
    if not finished and all(segment.start < ended for segment in conclusion.segments):
        return "The run was interrupted."
    if conclusion.reason_stands and any(ended < gap.end and gap.start < until for gap in conclusion.gaps):
        return "It may have been put right while the camera could not see."
    if any(finding.step in procedure.prerequisites[step] and left_undone(finding) for finding in findings):
        return "An earlier mistake may be the cause."
    return ""
