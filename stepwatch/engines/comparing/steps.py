"""How runs differ in which steps they did, and what they have in common."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stepwatch.engines.comparing.account import Account, letters
from stepwatch.engines.comparing.results import Aspect, Departure
from stepwatch.protocols.report import Finding


def mistake_departures(account: Account, others: Sequence[Account]) -> Iterator[Departure]:
    """A mistake sets a run apart only where fewer than half of the others made it too."""
    for finding in account.mistakes:
        too = [other for other in others if _made(other, finding)]
        sentence = finding.explanation + (f" The same in {letters(too)}." if too else "")
        weight = finding.confidence if 2 * len(too) < len(others) and _asked_of_most(finding, others) else 0.0
        yield Departure(_aspect(finding), finding.step, sentence, mistake=True, weight=weight)


def step_departures(account: Account, others: Sequence[Account]) -> Iterator[Departure]:
    """Those that are no mistake of this run's."""
    for step in account.procedure.steps:
        state = account.cell(step.id).state
        by_state = {
            name: [other for other in others if other.cell(step.id).state == name]
            for name in ("done", "skipped", "left out")
        }
        done, skipped, left_out = by_state.values()
        name = account.quoted(step.id)
        if state == "done" and len(others) > 1 and skipped == list(others):
            weight = min(found.confidence for other in others for found in other.mistakes if found.step == step.id)
            yield Departure("steps", step.id, f"Only this run did {name}, which the others skipped.", weight=weight)
        elif state == "done" and len(left_out) > len(done):
            yield Departure("steps", step.id, f"It did {name}, which {letters(left_out)} left out, as is allowed.")
        elif state == "left out" and len(done) > len(left_out):
            yield Departure("steps", step.id, f"It left out {name}, unlike {letters(done)}. The procedure allows that.")
        elif state == "not seen" and done and account.finished:
            yield Departure("steps", step.id, f"{name} was not seen, unlike in {letters(done)}. It may have been done.")


def shared_mistakes(accounts: Sequence[Account]) -> list[Finding]:
    return [finding for finding in accounts[0].mistakes if all(_made(other, finding) for other in accounts[1:])]


def _made(account: Account, finding: Finding) -> bool:
    """The id of an action outside the procedure holds its time, which no two runs share."""
    return any(each.id == finding.id or (each.step is None and finding.step is None) for each in account.mistakes)


def _asked_of_most(finding: Finding, others: Sequence[Account]) -> bool:
    """Where the procedure was edited, most of the others must have had the same chance to go wrong."""
    asked = sum(finding.step is None or finding.step in other.procedure.by_id for other in others)
    return 2 * asked > len(others)


def _aspect(finding: Finding) -> Aspect:
    if finding.kind == "transposition":
        return "order"
    return "time" if finding.kind == "wrong_execution" and finding.id.endswith((":short", ":long")) else "steps"
