"""When each act happens."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.tools.simulation.acts import Plan
from stepwatch.tools.simulation.course import is_observable
from stepwatch.tools.simulation.orders import guessed_seconds
from stepwatch.tools.simulation.suite import Span
from stepwatch.tools.simulation.text.numbers import stated_seconds
from stepwatch.tools.simulation.text.script import Rewrite

# All ours.
PACES = 0.7, 1.4
PAUSES = 0.1, 0.3  # of the act before
LONGEST_PAUSE = 3.0
FOREIGN_SECONDS = 8.0
LONGEST_STATED = 600.0  # a longer time in a step's words is cut short, unless its limits demand it
SHORTEST = 0.02
PLAINLY = 0.25  # the share by which a wait must miss its limit, for that to be beyond doubt


def spans_of(
    procedure: Procedure, plan: Plan, commands: Sequence[str], rewrites: Sequence[Rewrite | None], random: Random
) -> list[Span]:
    spans, now = [], 0.0
    for act, command in zip(plan.acts, commands, strict=True):
        rewrite = rewrites[act.error] if act.error is not None and act.change == "botched" else None
        if rewrite and rewrite.seconds:
            seconds = rewrite.seconds
        elif act.step is None:
            seconds = FOREIGN_SECONDS * random.uniform(*PACES)
        else:
            seconds = _seconds(procedure.by_id[act.step], command, random)
        start, end = round(now, 2), round(now + max(seconds, SHORTEST), 2)
        spans.append((start, end))
        now = end + min(seconds * random.uniform(*PAUSES), LONGEST_PAUSE) * (
            not _borders_wait(procedure, plan, len(spans))
        )
    return spans


def _borders_wait(procedure: Procedure, plan: Plan, place: int) -> bool:
    return any(act.step and procedure.by_id[act.step].wait for act in plan.acts[place - 1 : place + 1])


def _seconds(step: Step, command: str, random: Random) -> float:
    least, most = step.min_seconds or 0.0, step.max_seconds
    if step.wait and least:
        return least + random.uniform(0.05, 0.3) * min((most or 2 * least) - least, least)
    stated = stated_seconds(command)
    seconds = min(stated, LONGEST_STATED) if stated else guessed_seconds(step) * random.uniform(*PACES)
    return min(max(seconds, least), most or float("inf"))


def waits_as_planned(procedure: Procedure, plan: Plan, spans: Sequence[Span]) -> dict[str, bool]:
    """For each wait that the steps around it time. Work done meanwhile, or a mistake beside it, can stretch one."""
    needs, found = procedure.prerequisites, {}
    shown = [(act.step, span) for act, span in zip(plan.acts, spans, strict=True) if act.step]
    shown = [(step, span) for step, span in shown if is_observable(procedure.by_id[step])]
    for act in plan.acts:
        wait = procedure.by_id[act.step] if act.step else None
        if not wait or not wait.wait:
            continue
        until = min((start for step, (start, _) in shown if wait.id in needs[step]), default=None)
        since = [end for step, (start, end) in shown if step in needs[wait.id] and until is not None and start < until]
        if until is not None and since:
            unseen = [
                end - start
                for other, (start, end) in zip(plan.acts, spans, strict=True)
                if other.step
                and other is not act
                and max(since) <= start < until
                and _in_series(procedure, other.step, wait)
            ]
            seconds, least, most = (
                until - max(since) - sum(unseen),
                wait.min_seconds or 0,
                wait.max_seconds or float("inf"),
            )
            missed = seconds < least * (1 - PLAINLY) or seconds > most * (1 + PLAINLY)
            found[wait.id] = missed if act.change == "botched" else least - SHORTEST <= seconds <= most + SHORTEST
    return found


def _in_series(procedure: Procedure, other: str, wait: Step) -> bool:
    related = other in procedure.prerequisites[wait.id] or wait.id in procedure.prerequisites[other]
    return related and not is_observable(procedure.by_id[other])
