"""The real models on retold lines from repair, nursing and lab work."""

from functools import cache
from pathlib import Path

import pytest

from stepwatch.engines.language import REPRESENTATIONS, StepReader


def read_cases():
    """Rows of (the procedure's steps, the step's index, the fields)."""
    rows = []
    for procedure in Path(__file__).with_name("cases.txt").read_text(encoding="utf-8").split("\n## ")[1:]:
        lines = procedure.splitlines()[1:]
        steps = tuple(line[2:] for line in lines if line.startswith("> "))
        index = -1
        for line in lines:
            if line.startswith("> "):
                index += 1
            elif line[0] in "=?":
                rows.append((steps, index if line[0] == "=" else len(steps), [line[2:]]))
            else:
                rows.append((steps, index, [field.strip() for field in line.split("|")]))
    return rows


CASES = read_cases()
reader = cache(StepReader)


def each(wanted):
    rows = [row for row in CASES if wanted(*row)]
    return pytest.mark.parametrize(("steps", "index", "fields"), rows, ids=[fields[-1] for *_, fields in rows])


@each(lambda steps, index, fields: True)
def test_a_line_is_given_its_step_or_none(steps, index, fields):
    assert reader(steps).log_likelihoods(fields[-1]).argmax() == index


@each(lambda steps, index, fields: len(fields) == 1 and index < len(steps))
def test_a_retelling_is_no_mistake(steps, index, fields):
    assert reader(steps).compare([(index, fields[0])])[0].chance < 0.4


@each(lambda steps, index, fields: len(fields) == 4)
def test_a_difference_is_found_and_named(steps, index, fields):
    role, expected, seen, line = fields
    (comparison,) = reader(steps).compare([(index, line)])
    first = comparison.differences[0]
    assert comparison.chance > 0.6
    assert comparison.kind == "wrong_execution"
    assert (first.role, expected in first.expected, seen in first.seen) == (role, True, True), first
    assert first.expected in steps[index]
    assert first.seen in line


@pytest.mark.parametrize("representation", REPRESENTATIONS)
def test_every_representation_matches_most_lines(representation):
    hits = [reader(steps, representation).log_likelihoods(row[-1]).argmax() == index for steps, index, row in CASES]
    assert sum(hits) >= 0.9 * len(hits)
