"""Choices and conditions. A step that a right run leaves out must never be mandatory."""

import pytest

A, B, C = "Insert a battery.", "Plug in the adapter.", "Press reset."
OPEN, CLOSE = "Open the case.", "Close the case."


def kinds(procedure):
    """A letter a step: mandatory, optional, or the number of its choice."""
    return "".join(step.one_of[-1] if step.one_of else "o" if step.optional else "m" for step in procedure.steps)


@pytest.mark.parametrize("suffix", [".md", ".txt"])
@pytest.mark.parametrize(
    ("parent", "expected"),
    [
        ("Choose one:", "m11m"),
        ("Do one of the following.", "m11m"),
        ("Power it in one of two ways:", "m11m"),
        ("Either:", "m11m"),
        ("Choose one or more:", "moom"),
        ("If it is flat, choose one:", "moom"),
        ("If the light is red:", "moom"),
        ("Is the light red?", "moom"),
        ("Power (optional)", "moom"),
        ("For older models:", "moom"),
        ("Power:", "mmmm"),
        ("For the radio:", "mmmm"),
        ("When finished:", "mmmm"),
    ],
)
@pytest.mark.parametrize("marks", [("a.", "b."), ("1.", "2."), ("-", "-")])
def test_a_parent_line(read, suffix, parent, expected, marks):
    procedure = read(f"1. {OPEN}\n2. {parent}\n   {marks[0]} {A}\n   {marks[1]} {B}\n3. {CLOSE}", suffix)
    assert kinds(procedure) == expected


@pytest.mark.parametrize("suffix", [".md", ".txt"])
@pytest.mark.parametrize(
    "joint", ["\nor\n3. ", "\n\nOR\n\n3. ", "\n\n   or\n\n3. ", " or\n3. ", "\n3. or\n4. ", "\n\n(or)\n\n3. "]
)
def test_items_joined_by_or(read, suffix, joint):
    procedure = read(f"1. {OPEN}\n2. {A}{joint}{B}\n5. {CLOSE}", suffix)
    assert kinds(procedure) == "m11m"
    assert [step.text for step in procedure.steps] == [OPEN, A, B, CLOSE]
    assert procedure.steps[3].after == tuple(step.id for step in procedure.steps[1:3])


@pytest.mark.parametrize(
    ("middle", "expected"),
    [
        (f"## Optional\n1. {A}\n2. {B}", "oo"),
        (f"## Optional\n### Power\n1. {A}\n### Light\n1. {C}", "oo"),
        (f"## Method A\n1. {A}\n## Method B\n1. {B}", "11"),
        (f"## Option 1: cells\n1. {A}\n## Option 2: mains\n1. {B}", "11"),
        (f"## Method 1\n1. {A}\n2. {C}\n## Method 2\n1. {B}", "ooo"),
        (f"## Method A\n### Cells\n1. {A}\n## Method B\n1. {B}", "oo"),
        (f"## Cells\n1. {A}\n2. {C}\n\n**OR**\n\n## Mains\n1. {B}", "ooo"),
        (f"## Power\n1. {A}\n2. {C}\n\nor\n\n1. {B}\n2. {C}", "oooo"),
        (f"## Choose one\n1. {A}\n2. {B}", "11"),
        (f"## Power\nIf the light stays dark for a while, do the following:\n1. {A}\n2. {B}", "oo"),
        (f"## Power\n1. Choose one:\n   1. {A}\n   2. Mains:\n      1. {B}\n      2. {C}", "ooo"),
        (f"## Power\n1. Choose one:\n   1. {A}\n   2. Wait for 5 minutes.", "oo"),
        (f"## Power\n1. {A}\n2. Or plug it in.\n3. {C}\n4. Or hold the button.", "1122"),
        (f"## Power\n1. {A}\n2. Alternatively, plug it in.", "oo"),
        (f"## Power\n1. Take the cart to the OR\n2. {B}", "mm"),
        (f"## Power\n1. Insert a red or a blue cell.\n2. {B}", "mm"),
    ],
)
def test_sections(read, middle, expected):
    assert kinds(read(f"# Radio\n## Start\n1. {OPEN}\n{middle}\n## End\n1. {CLOSE}", ".md")) == f"m{expected}m"


def test_troubleshooting_may_be_done_at_any_time(read):
    procedure = read(f"# Radio\n## Start\n1. {OPEN}\n## Troubleshooting\n- No sound\n- {C}\n## End\n1. {CLOSE}", ".md")
    first, close, reset = procedure.steps
    assert (kinds(procedure), close.after, reset.after, reset.text) == ("mmo", (first.id,), (), C)


def test_a_wait_under_a_condition_has_no_least_time(read):
    step = read(f"1. {OPEN}\n2. If it is red:\n   1. {C}\n   2. Wait 10 seconds.\n3. {CLOSE}", ".md").steps[2]
    assert (step.optional, step.wait, step.min_seconds) == (True, False, None)


def test_rows_joined_by_or(read):
    assert kinds(read(f"No,Instruction\n1,{OPEN}\n2,{A}\n,OR\n3,{B}\n4,{CLOSE}", ".csv")) == "m11m"
    assert kinds(read(f"Instruction,Optional\n{A},no\nOr plug it in,no", ".csv")) == "mm"
