"""A procedure as a simple list to edit. Whatever the list does not show is kept."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from stepwatch.protocols.errors import ProcedureError
from stepwatch.protocols.procedure import MAX_STEPS, Procedure, Step
from stepwatch.protocols.procedure.drafts import Draft
from stepwatch.protocols.procedure.linking import link, with_ids
from stepwatch.protocols.procedure.nodes import Node
from stepwatch.protocols.procedure.problems import Problem
from stepwatch.protocols.procedure.values import as_text
from stepwatch.storage import Store
from stepwatch.storage.demonstrations import demonstrations_of, set_segments
from stepwatch.storage.lessons import load_lesson, set_procedure

# After the steps above; in any order with the step above; or after the steps that its document named.
Order = Literal["next", "any", "own"]


@dataclass(frozen=True)
class Row:
    text: str
    id: str | None = None  # None for a new step
    optional: bool = False
    order: Order = "next"


def rows_of(procedure: Procedure) -> list[Row]:
    rows: list[Row] = []
    group: list[Step] = []
    for step in procedure.steps:
        follows, joins = set(step.after) == {each.id for each in group}, group and {*step.after} == {*group[0].after}
        rows.append(Row(step.text, step.id, step.optional, "next" if follows else "any" if joins else "own"))
        group = [*group, step] if rows[-1].order == "any" else [step]
    return rows


def edited(procedure: Procedure, name: str, rows: Sequence[Row]) -> Procedure:
    if not 0 < len(rows) <= MAX_STEPS:
        raise ProcedureError(f"a procedure has from 1 to {MAX_STEPS} steps")
    if not name.strip():
        raise ProcedureError("the procedure needs a name")
    try:
        drafts = with_ids([Draft(_step(procedure, row, number), number, None) for number, row in enumerate(rows, 1)])
        return link(as_text(Node("text", 0, name), "the name"), list(_ordered(procedure, drafts, rows)))
    except Problem as problem:
        raise ProcedureError(f"step {problem.line}: {problem}" if problem.line else str(problem)) from problem


def replace_steps(store: Store, lesson: int, procedure: Procedure) -> None:
    """With steps that were read anew. Step times follow a step whose text is the same, or else whose id is."""
    with store.database.transaction():
        old = load_lesson(store, lesson)
        new_ids: dict[str, list[str]] = {}
        for step in procedure.steps:
            new_ids.setdefault(step.text, []).append(step.id)
        moved: dict[str | None, str | None]
        moved = {step.id: new_ids[step.text].pop(0) for step in old.procedure.steps if new_ids.get(step.text)}
        moved = dict.fromkeys(moved.values()) | moved  # an id that has passed to another step leaves its times
        for shown in demonstrations_of(store, old):
            segments = [replace(each, step=moved.get(each.step, each.step)) for each in shown.segments]
            set_segments(store, shown.id, segments, checked=shown.checked)
        set_procedure(store, lesson, procedure)


def unshown(step: Step) -> list[str]:
    """In words, what the list cannot edit."""
    fewest, most = step.repeat
    words = {
        "a wait": step.wait,
        f"at least {step.min_seconds or 0:g} s": step.min_seconds,
        f"at most {step.max_seconds or 0:g} s": step.max_seconds,
        f"{fewest} to {most} times" if fewest < most else f"{most} times": most > 1,
        f"an alternative in “{step.one_of}”": step.one_of,
        f"confirmed by a {step.confirm}": step.confirm,
        "critical": step.critical,
        "always done at the end": step.closing,
        f"check: {step.check}": step.check,
    }
    return [*(each for each, holds in words.items() if holds), *map(str, step.states)]


def _step(procedure: Procedure, row: Row, number: int) -> Step:
    if row.id is not None and row.id not in procedure.by_id:
        raise Problem(number, "it was removed meanwhile; load the page again")
    step = Step(id="", text="") if row.id is None else procedure.by_id[row.id]
    return replace(step, text=as_text(Node("text", number, row.text), "its text"), optional=row.optional)


def _ordered(procedure: Procedure, drafts: Sequence[Draft], rows: Sequence[Row]) -> Iterator[Draft]:
    kept, choices = {row.id for row in rows}, [draft.step.one_of for draft in drafts]
    group: list[Step] = []
    for draft, row in zip(drafts, rows, strict=True):
        step = draft.step if choices.count(draft.step.one_of) > 1 else replace(draft.step, one_of=None)
        joins = group and (row.order == "any" or (row.order == "next" and step.one_of == (group[-1].one_of or "")))
        if row.order == "own":
            after = _bridged(procedure, step.after, kept)
        else:
            after = group[0].after if joins else tuple(each.id for each in group)
        step = step if {*after} == {*step.after} else replace(step, after=after)
        group = [*group, step] if joins else [step]
        yield Draft(step, draft.line, dict.fromkeys(step.after, draft.line))


def _bridged(procedure: Procedure, after: Sequence[str], kept: set[str | None]) -> tuple[str, ...]:
    """A prerequisite that was removed hands on its own."""
    reached = list(after)
    for step in reached:  # it grows
        if step not in kept:
            reached += [each for each in procedure.by_id[step].after if each not in reached]
    return tuple(step for step in reached if step in kept)
