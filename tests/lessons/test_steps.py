"""Pasted steps, and the simple editor."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.pipelines.lessons.steps import Row, edited, rows_of
from stepwatch.protocols.errors import ProcedureError
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.procedure.reader import import_text
from stepwatch.protocols.procedure.writer import to_yaml

PASTED = {
    "lines": "Open the case\nFill it\n",
    "stray tabs": "1. Open the case\t\n2. Fill it\t",
    "a numbered list": "1. Open the case\r\n2. Fill it\r\n",
    "a list from a word processor": "1.\tOpen the case\n2.\tFill it",
    "bullets from a word processor": "•\tOpen the case\n•\tFill it",
    "a list under a heading": "steps:\n1. Open the case\n2. Fill it",
    "markdown": "# Packing\n\n## Tools\n- Tape\n\n## Steps\n1. Open the **case**\n2. Fill it\n",
    "a markdown table": "| No. | Instruction |\n|---|---|\n| 1 | Open the case |\n| 2 | Fill it |\n",
    "cells": "No.\tInstruction\tOwner\n1\tOpen the case\tA\n2\tFill it\tB\n",
    "cells with no header": "1\tOpen the case\tA\n2\tFill it\tB\n",
    "yaml": "# mine\nname: Packing\nsteps:\n\n  # first\n  - Open the case\n  - {id: fill, text: Fill it}\n",
    "yaml in a fence": "```yaml\nsteps: [Open the case, Fill it]\n```\n",
    "json": '{"steps": ["Open the case", "Fill it"]}',
    "a byte-order mark": "\ufeffsteps:\n- text: Open the case\n- text: Fill it\n",
}
INTRICATE = """steps:
- {id: open, text: Open, max_seconds: 9, check: Is it open?, critical: true, states: {case: shut -> open}}
- {id: left, text: Left, repeat: [1, 3]}
- {id: right, text: Right, after: [open]}
- {id: tape, text: Tape, one_of: seal, after: [left, right]}
- {id: glue, text: Glue, one_of: seal}
- {id: sign, text: Sign, after: [left], confirm: person}
"""


def read(text):
    return import_text(text, "Unnamed")[0]


def afters(procedure):
    return {step.id: " ".join(step.after) for step in procedure.steps}


@pytest.mark.parametrize("form", PASTED)
def test_pasted_steps_are_understood(form):
    assert [step.text for step in read(PASTED[form]).steps] == ["Open the case", "Fill it"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("  ", "no steps were found"),
        ("steps:\n- {text: Open, colour: red}", "line 2: .*colour"),
        ("é" * 600_000, "too large"),
    ],
    ids=range(3),
)
def test_a_text_that_is_no_procedure_is_refused(text, cause):
    with pytest.raises(ProcedureError, match=cause):
        read(text)


def test_rewording_keeps_ids_and_every_other_key():
    procedure = read(INTRICATE)
    assert [row.order for row in rows_of(procedure)] == ["next", "next", "any", "next", "any", "own"]
    reworded = edited(procedure, "Other", [replace(row, text=f" {row.text}  it") for row in rows_of(procedure)])
    assert reworded == Procedure("Other", tuple(replace(step, text=f"{step.text} it") for step in procedure.steps))


def test_a_removed_step_hands_on_its_prerequisites_and_a_lone_alternative_is_a_plain_step():
    procedure = read(INTRICATE)
    rows = [replace(row, order="next") if row.id == "right" else row for row in rows_of(procedure)]
    shorter = edited(procedure, "P", [row for row in rows if row.id not in ("left", "glue")])
    assert afters(shorter) == {"open": "", "right": "open", "tape": "right", "sign": "open"}
    assert shorter.by_id["tape"].one_of is None


def test_a_new_step_never_takes_the_id_of_a_reworded_one():
    assert list(edited(read("Open\nFill"), "P", [Row("Open"), Row("Unlock", "open")]).by_id) == ["open-2", "open"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "from 1 to 500 steps"),
        ([Row("Open", "open"), Row(" ")], "step 2: its text is empty"),
        ([Row("Open", "open"), Row("Open", "open")], "step 2: duplicate id"),
        ([Row("Open", "gone")], "step 1: it was removed meanwhile"),
        ([Row("Sign", "sign", order="own"), Row("Left", "left")], "a cycle"),
    ],
)
def test_a_wrong_edit_names_the_step(rows, cause):
    with pytest.raises(ProcedureError, match=cause):
        edited(read(INTRICATE), "P", rows)


@given(st.lists(st.sets(st.integers(0, 7)), min_size=1, max_size=8))
def test_any_order_of_steps_survives_the_editor(needs):
    steps = [
        Step(id=f"s{k}", text=f"Do {k}", after=tuple(f"s{other}" for other in needed if other < k))
        for k, needed in enumerate(needs)
    ]
    procedure = Procedure("P", tuple(steps))
    assert edited(procedure, "P", rows_of(procedure)) == procedure
    assert read(to_yaml(procedure)) == procedure
