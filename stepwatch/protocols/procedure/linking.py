"""Turns drafts into a graph: gives ids, resolves `after` and alternatives, and refuses contradictions."""

from __future__ import annotations

import itertools
import unicodedata
from dataclasses import replace
from graphlib import CycleError

from stepwatch.protocols.procedure.drafts import Draft
from stepwatch.protocols.procedure.model import Procedure, Step
from stepwatch.protocols.procedure.problems import Problem, nearest, quoted

MAX_MADE_ID_LENGTH = 40


def link(name: str, drafts: list[Draft]) -> Procedure:
    drafts = with_ids(drafts)
    lines = {draft.step.id: draft.line for draft in drafts}
    meanings = {step_id: [step_id] for step_id in lines} | _groups(drafts, lines)
    steps: list[Step] = []
    for draft in drafts:
        after = implied_after(draft.step, steps) if draft.after is None else _named(draft.after, meanings)
        steps.append(replace(draft.step, after=after))
    procedure = Procedure(name, tuple(steps))
    _refuse_contradictions(procedure, lines)
    return procedure


def with_ids(drafts: list[Draft]) -> list[Draft]:
    given: dict[str, int] = {}
    for draft in drafts:
        if draft.step.id in given:
            raise Problem(
                draft.line, f"duplicate id {quoted(draft.step.id)}, first used on line {given[draft.step.id]}"
            )
        if draft.step.id:
            given[draft.step.id] = draft.line
    taken = {*given, *(draft.step.one_of for draft in drafts)}
    named = []
    for draft in drafts:
        step_id = draft.step.id
        if not step_id:
            stem = made_id(draft.step.text)
            candidates = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
            step_id = next(candidate for candidate in candidates if candidate not in taken)
            taken.add(step_id)
        named.append(replace(draft, step=replace(draft.step, id=step_id)))
    return named


def made_id(text: str) -> str:
    # Marks count as letters: many scripts write their vowels with them.
    words = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text.lower()).split()
    slug = unicodedata.normalize("NFC", "-".join(words))
    if len(slug) > MAX_MADE_ID_LENGTH:
        slug = slug[: MAX_MADE_ID_LENGTH + 1].rpartition("-")[0] or slug[:MAX_MADE_ID_LENGTH]
    return slug or "step"


def _groups(drafts: list[Draft], lines: dict[str, int]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for draft in drafts:
        if draft.step.one_of:
            groups.setdefault(draft.step.one_of, []).append(draft.step.id)
    for group, members in groups.items():
        line = lines[members[0]]
        if group in lines:
            raise Problem(line, f"one_of {quoted(group)} is also the id of the step on line {lines[group]}; rename one")
        if len(members) == 1:
            meant = nearest(group, groups.keys() - {group}, likeness=0.6)
            advice = f"did you mean {quoted(meant)}?" if meant else "give its alternatives the same one_of"
            raise Problem(line, f"one_of {quoted(group)} has only this step; {advice}")
    return groups


def implied_after(step: Step, above: list[Step]) -> tuple[str, ...]:
    """The prerequisites of a step that names none."""
    if not above:
        return ()
    group = above[-1].one_of
    if group is None:
        return (above[-1].id,)
    if group == step.one_of:
        *_, first = itertools.takewhile(lambda other: other.one_of == group, reversed(above))
        return first.after
    return tuple(other.id for other in above if other.one_of == group)


def _named(names: dict[str, int], meanings: dict[str, list[str]]) -> tuple[str, ...]:
    for name, line in names.items():
        if name not in meanings:
            advice = "write several as [a, b]" if "," in name else f"the nearest is {nearest(name, meanings)!r}"
            raise Problem(line, f"unknown id {quoted(name)} in after; {advice}")
    return tuple(dict.fromkeys(step_id for name in names for step_id in meanings[name]))


def _refuse_contradictions(procedure: Procedure, lines: dict[str, int]) -> None:
    try:
        prerequisites = procedure.prerequisites
    except CycleError as error:
        cycle = error.args[1][1:]
        start = cycle.index(min(cycle, key=lines.__getitem__))
        shown = " -> ".join(cycle[start:] + cycle[: start + 1])
        raise Problem(
            lines[cycle[start]],
            f"a cycle, each step needed before the next: {shown} (a step without `after` follows the step above)",
        ) from error
    for step in procedure.steps:
        rivals = [other.id for other in procedure.steps if step.one_of and other.one_of == step.one_of]
        if earlier := next((rival for rival in rivals if rival in prerequisites[step.id]), None):
            raise Problem(
                lines[step.id],
                f"{quoted(step.id)} comes after its own alternative {quoted(earlier)}, but only one of them is done; "
                "list them together, or give it another `after`",
            )
