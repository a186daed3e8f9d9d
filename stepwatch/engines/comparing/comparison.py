"""Aligns runs step by step, and says what they share and how each differs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from stepwatch.engines.comparing.account import Account, letters
from stepwatch.engines.comparing.looks import Likeness
from stepwatch.engines.comparing.odd_one import odd_one_out
from stepwatch.engines.comparing.order import order_departures, same_order, usual_order
from stepwatch.engines.comparing.results import ComparedRun, ComparedStep, Comparison, Departure, LookSource
from stepwatch.engines.comparing.steps import mistake_departures, shared_mistakes, step_departures
from stepwatch.engines.comparing.timing import span, time_departures

NO_LOOKS = (
    "Looks were not compared. That needs three steps in common, and the pictures' embeddings from one encoder and "
    "work area, or else the scores of one model."
)
FROM_SCORES = "Looks were compared by the tracker's scores, since embeddings are lacking. Scores tell less."
EDITED = "The procedure was edited between these runs. Steps are matched by id, and each run keeps to its own version."


def side_by_side(accounts: Sequence[Account], look_from: LookSource | None) -> Comparison:
    followed = [account for account in accounts if not account.doubt]
    likeness = Likeness(followed)
    usual = usual_order(followed) if followed else accounts[0]
    departures = {account: list(_departures(account, followed, usual, likeness)) for account in accounts}
    look_from = look_from if likeness else None
    notes = [EDITED] * any(account.procedure != accounts[0].procedure for account in accounts)
    if len(followed) > 1:
        notes += {None: [NO_LOOKS], "scores": [FROM_SCORES], "embeddings": []}[look_from]
    return Comparison(
        procedure=accounts[0].procedure.name,
        runs=[_compared(account, departures[account]) for account in accounts],
        steps=[ComparedStep(id, text, [each.cell(id) for each in accounts]) for id, text in _all_steps(accounts)],
        shared=list(_shared(followed, len(accounts), departures, likeness)) if len(followed) > 1 else [],
        odd_one_out=odd_one_out(accounts, departures),
        look_from=look_from,
        notes=notes,
    )


def _departures(account: Account, followed: list[Account], usual: Account, likeness: Likeness) -> Iterator[Departure]:
    others = [other for other in followed if other is not account]
    yield from mistake_departures(account, others)
    if others and not account.doubt:
        yield from step_departures(account, others)
        yield from order_departures(account, usual, others)
        yield from time_departures(account, others)
        yield from likeness.departures(account)


def _shared(
    followed: list[Account], count: int, departures: Mapping[Account, list[Departure]], likeness: Likeness
) -> Iterator[str]:
    first = followed[0]
    who = letters(followed) if len(followed) < count else "Both runs" if count == 2 else f"All {count} runs"
    common = [step for step in first.procedure.by_id if all(step in account.visits for account in followed)]
    if len(common) == len(_all_steps(followed)):
        yield f"{who} did every step."
    elif common:
        yield f"{who} did {len(common)} of the {len(_all_steps(followed))} steps: {first.quoted(*common)}."
    if len(common) > 1 and same_order(followed):
        yield "They did their steps in the same order."
    differing = {(each.aspect, each.step) for account in followed for each in departures[account]}
    if all(account.finished for account in followed):
        durations = [account.report.duration for account in followed]
        yield f"They took {span(min(durations), max(durations))}."
    if likeness:
        alike = [step for step in common if ("look", step) not in differing and likeness.covers(step)]
        if alike:
            yield f"At {len(alike)} of the {len(common)} steps in common, none looked different from the rest."
    yield from (f"In each: {finding.explanation}" for finding in shared_mistakes(followed) if finding.step)
    if not any(account.mistakes for account in followed):
        yield "No finding stands against any of them."


def _all_steps(accounts: Sequence[Account]) -> list[tuple[str, str]]:
    """The newest procedure's steps, with each that it has lost after the step that it used to follow."""
    texts: dict[str, str] = {}
    order: list[str] = []
    for procedure in dict.fromkeys(
        each.procedure for each in sorted(accounts, key=lambda a: a.report.started_at)[::-1]
    ):
        place = 0
        for step in procedure.steps:
            if step.id not in texts:
                texts[step.id] = step.text
                order.insert(place, step.id)
            place = order.index(step.id) + 1
    return [(step, texts[step]) for step in order]


def _compared(account: Account, departures: list[Departure]) -> ComparedRun:
    same = "run", "source", "started_at", "duration", "status", "verdict", "labels"
    return ComparedRun(
        **{name: getattr(account.report, name) for name in same},
        letter=account.letter,
        doubt=account.doubt,
        segments=account.segments,
        differences=departures,
    )
