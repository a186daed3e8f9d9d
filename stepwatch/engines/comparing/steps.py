"""How runs differ in which steps they did, and what they have in common."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stepwatch.engines.comparing.results import Aspect, Departure
from stepwatch.engines.comparing.take import Take, letters
from stepwatch.protocols.report import Finding


def mistake_departures(take: Take, others: Sequence[Take]) -> Iterator[Departure]:
    """A mistake sets a run apart only where fewer than half of the others made it too."""
    for finding in take.mistakes:
        too = [other for other in others if _made(other, finding)]
        sentence = finding.explanation + (f" The same in {letters(too)}." if too else "")
        weight = finding.confidence if 2 * len(too) < len(others) and _asked_of_most(finding, others) else 0.0
        yield Departure(_aspect(finding), finding.step, sentence, mistake=True, weight=weight)


def step_departures(take: Take, others: Sequence[Take]) -> Iterator[Departure]:
    """Those that are no mistake of this run's."""
    for step in take.procedure.steps:
        state = take.cell(step.id).state
        by_state = {
            name: [other for other in others if other.cell(step.id).state == name]
            for name in ("done", "skipped", "left out")
        }
        done, skipped, left_out = by_state.values()
        name = take.quoted(step.id)
        if state == "done" and len(others) > 1 and skipped == list(others):
            weight = min(found.confidence for other in others for found in other.mistakes if found.step == step.id)
            yield Departure("steps", step.id, f"Only this run did {name}, which the others skipped.", weight=weight)
        elif state == "done" and len(left_out) > len(done):
            yield Departure("steps", step.id, f"It did {name}, which {letters(left_out)} left out, as is allowed.")
        elif state == "left out" and len(done) > len(left_out):
            yield Departure("steps", step.id, f"It left out {name}, unlike {letters(done)}. The procedure allows that.")
        elif state == "not seen" and done and take.finished:
            yield Departure("steps", step.id, f"{name} was not seen, unlike in {letters(done)}. It may have been done.")


def shared_mistakes(takes: Sequence[Take]) -> list[Finding]:
    return [finding for finding in takes[0].mistakes if all(_made(other, finding) for other in takes[1:])]


def _made(take: Take, finding: Finding) -> bool:
    """The id of an action outside the procedure holds its time, which no two runs share."""
    return any(each.id == finding.id or (each.step is None and finding.step is None) for each in take.mistakes)


def _asked_of_most(finding: Finding, others: Sequence[Take]) -> bool:
    """Where the procedure was edited, most of the others must have had the same chance to go wrong."""
    asked = sum(finding.step is None or finding.step in other.procedure.by_id for other in others)
    return 2 * asked > len(others)


def _aspect(finding: Finding) -> Aspect:
    if finding.kind == "transposition":
        return "order"
    return "time" if finding.kind == "wrong_execution" and finding.id.endswith((":short", ":long")) else "steps"
