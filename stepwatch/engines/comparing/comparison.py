"""Aligns runs step by step, and says what they share and how each differs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from stepwatch.engines.comparing.looks import Likeness
from stepwatch.engines.comparing.odd_one import odd_one_out
from stepwatch.engines.comparing.order import order_departures, same_order, usual_order
from stepwatch.engines.comparing.results import ComparedRun, ComparedStep, Comparison, Departure, LookSource
from stepwatch.engines.comparing.steps import mistake_departures, shared_mistakes, step_departures
from stepwatch.engines.comparing.take import Take, letters
from stepwatch.engines.comparing.timing import span, time_departures

NO_LOOKS = (
    "Looks were not compared. That needs three steps in common, and the pictures' embeddings from one encoder and "
    "work area, or else the scores of one model."
)
FROM_SCORES = "Looks were compared by the tracker's scores, since embeddings are lacking. Scores tell less."
EDITED = "The procedure was edited between these runs. Steps are matched by id, and each run keeps to its own version."


def side_by_side(takes: Sequence[Take], look_from: LookSource | None) -> Comparison:
    followed = [take for take in takes if not take.doubt]
    likeness = Likeness(followed)
    usual = usual_order(followed) if followed else takes[0]
    departures = {take: list(_departures(take, followed, usual, likeness)) for take in takes}
    look_from = look_from if likeness else None
    notes = [EDITED] * any(take.procedure != takes[0].procedure for take in takes)
    if len(followed) > 1:
        notes += {None: [NO_LOOKS], "scores": [FROM_SCORES], "embeddings": []}[look_from]
    return Comparison(
        procedure=takes[0].procedure.name,
        runs=[_compared(take, departures[take]) for take in takes],
        steps=[ComparedStep(id, text, [each.cell(id) for each in takes]) for id, text in _all_steps(takes)],
        shared=list(_shared(followed, len(takes), departures, likeness)) if len(followed) > 1 else [],
        odd_one_out=odd_one_out(takes, departures),
        look_from=look_from,
        notes=notes,
    )


def _departures(take: Take, followed: list[Take], usual: Take, likeness: Likeness) -> Iterator[Departure]:
    others = [other for other in followed if other is not take]
    yield from mistake_departures(take, others)
    if others and not take.doubt:
        yield from step_departures(take, others)
        yield from order_departures(take, usual, others)
        yield from time_departures(take, others)
        yield from likeness.departures(take)


def _shared(
    followed: list[Take], count: int, departures: Mapping[Take, list[Departure]], likeness: Likeness
) -> Iterator[str]:
    first = followed[0]
    who = letters(followed) if len(followed) < count else "Both runs" if count == 2 else f"All {count} runs"
    common = [step for step in first.procedure.by_id if all(step in take.visits for take in followed)]
    steps = len(_all_steps(followed))
    yield (
        f"{who} did every step."
        if len(common) == steps
        else f"{who} have {len(common)} of the {steps} steps in common."
    )
    if len(common) > 1 and same_order(followed):
        yield "They did their steps in the same order."
    differing = {(each.aspect, each.step) for take in followed for each in departures[take]}
    if all(take.finished for take in followed):
        durations = [take.report.duration for take in followed]
        yield f"They took {span(min(durations), max(durations))}."
    if likeness:
        alike = [step for step in common if ("look", step) not in differing and likeness.covers(step)]
        if alike:
            where = "the steps" if alike == common else f"{len(alike)} of the {len(common)} steps"
            yield f"At {where} in common, no run's look stands out."
    yield from (f"In each: {finding.explanation}" for finding in shared_mistakes(followed) if finding.step)
    if not any(take.mistakes for take in followed):
        yield "No finding stands against any of them."


def _all_steps(takes: Sequence[Take]) -> list[tuple[str, str]]:
    """The newest procedure's steps, with each that it has lost after the step that it used to follow."""
    texts: dict[str, str] = {}
    order: list[str] = []
    for procedure in dict.fromkeys(each.procedure for each in sorted(takes, key=lambda a: a.report.started_at)[::-1]):
        place = 0
        for step in procedure.steps:
            if step.id not in texts:
                texts[step.id] = step.text
                order.insert(place, step.id)
            place = order.index(step.id) + 1
    return [(step, texts[step]) for step in order]


def _compared(take: Take, departures: list[Departure]) -> ComparedRun:
    same = "run", "source", "started_at", "duration", "status", "verdict", "labels"
    return ComparedRun(
        **{name: getattr(take.report, name) for name in same},
        letter=take.letter,
        doubt=take.doubt,
        segments=take.segments,
        differences=departures,
    )
