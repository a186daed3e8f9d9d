"""A demonstration's step times, as spreadsheets, Audacity and people write them."""

from __future__ import annotations

import csv
import io
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from stepwatch.pipelines.sources.step_names import StepNames
from stepwatch.pipelines.sources.step_table import Table, find_tables
from stepwatch.pipelines.sources.time_cells import TimeReader
from stepwatch.protocols.errors import SourceError
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.procedure.problems import Problem, quoted
from stepwatch.protocols.report import Segment
from stepwatch.protocols.tables import Row

COLUMNS = "start", "end", "step"
SUFFIXES = ".csv", ".tsv", ".txt", ".xlsx"  # the first that is there counts
MAY_BE_NOTES = ".txt", ".xlsx"
ENDINGS = "", "end", "stop", "done", "pause", "idle"  # a mark that only ends the step before it
LARGEST_BYTES = 10**7


def step_times_beside(demonstration: str) -> Path | None:
    # Unlike pathlib, os.path does not raise on a name that is empty or too long.
    stem = os.path.splitext(demonstration)[0]  # noqa: PTH122
    names = (stem + spelling for suffix in SUFFIXES for spelling in (suffix, suffix.upper()))
    paths = (Path(name) for name in names if name != demonstration and os.path.isfile(name))  # noqa: PTH113
    return next((path for path in paths if path.suffix.lower() not in MAY_BE_NOTES or _holds_times(path)), None)


def read_step_times(path: Path, procedure: Procedure) -> list[Segment]:
    """In order of their starts."""
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise SourceError(f"{path}: it is larger than {LARGEST_BYTES // 10**6} MB, too large for step times")
        tables = find_tables(path.read_bytes(), workbook=path.suffix.lower() == ".xlsx")
        if not tables:
            raise SourceError(f"{path}: no line is the header 'start,end,step', and its rows are not in that form")
        segments = _only_reading(tables, procedure)
    except OSError as error:
        raise SourceError(f"{path}: {error.strerror}") from error
    except Problem as problem:
        raise SourceError(f"{path}:{problem.line}: {problem}") from problem
    if not any(segment.step for segment in segments):
        raise SourceError(f"{path}: it names no step; fill it in, or remove it to have the times found")
    return sorted(dict.fromkeys(segments), key=lambda segment: (segment.start, segment.end))


def step_times_text(segments: Sequence[Segment]) -> str:
    """Ids that a spreadsheet would take for formulas get its own mark for text, which reading takes off again."""
    text = io.StringIO()
    rows = [(f"{s.start:.2f}", f"{s.end:.2f}", re.sub(r"^(?=[=+@-])", "'", s.step or "")) for s in segments]
    csv.writer(text, lineterminator="\n").writerows([COLUMNS, *rows])
    return text.getvalue()


def _holds_times(path: Path) -> bool:
    workbook = path.suffix.lower() == ".xlsx"
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_BYTES)
    except OSError:
        return True  # reading it says why it cannot be read
    if not workbook:  # digits show in any encoding, so labels in the wrong one are refused and not passed over
        data = bytes(byte for byte in data[:100_000] if 0 < byte < 128)
    try:
        return any(table.rows for table in find_tables(data, workbook=workbook))
    except Problem:
        return False


def _only_reading(tables: list[Table], procedure: Procedure) -> list[Segment]:
    readings, problems = [], []
    for table in tables:
        try:
            readings.append(_segments(table, procedure))
        except Problem as problem:
            problems.append(problem)
    if len(readings) > 1:
        cause = "the columns are ambiguous: the step's number may be the first or the last"
        raise Problem(tables[0].rows[0].line, f"{cause}; add a header, such as 'start,end,step'")
    if not readings:
        raise problems[0]
    return readings[0]


def _segments(table: Table, procedure: Procedure) -> list[Segment]:
    places = table.places
    names = StepNames(procedure, (row.cell(places["step"]) for row in table.rows))
    times = TimeReader(row.cell(place) for row in table.rows for column, place in places.items() if column != "step")
    counted = {place for place in range(table.width) if all(row.cell(place).isdecimal() for row in table.rows)}
    segments, marks = [], []
    for row in table.rows:
        with _on(row.line):
            name = _step_cell(row, table, names, counted)
            seconds = {
                column: times.seconds(row.cell(place), table.units.get(column, 1.0), table.clocks.get(column, 0))
                for column, place in places.items()
                if column != "step"
            }
            start = seconds["start"]
            end = seconds.get("end", round(start + seconds.get("duration", 0), 9))
            if len(seconds) == 1 or (end == start and not table.headed):
                marks.append((start, row.line, name))
            elif end <= start:
                raise ValueError(f"the end, {end:g}, is not after the start, {start:g}")
            else:
                segments.append(Segment(names.step(name), start, end))
    if not segments:
        return list(_between_marks(sorted(marks), names))
    for _, line, name in marks:  # any other point among regions is a remark
        if names.spelled(name) or name.isdecimal():
            raise Problem(line, f"{quoted(name)} is a point among regions, so its length is unknown; give it an end")
    return segments


def _between_marks(marks: list[tuple[float, int, str]], names: StepNames) -> Iterator[Segment]:
    """Only a last mark that is no step shows that the others are beginnings."""
    for (start, line, name), following in itertools.zip_longest(marks, marks[1:]):
        if name.casefold() in ENDINGS and not names.spelled(name):
            continue
        with _on(line):
            step = names.step(name)
            if following is None:
                raise ValueError(
                    f"{quoted(name)} has one time only, which may be its start or its end; give each step both, "
                    "or mark the starts and add a last mark called 'end'"
                )
            if following[0] == start:
                raise ValueError(f"{quoted(name)} has no length: the mark on line {following[1]} is at the same time")
            yield Segment(step, start, following[0])


def _step_cell(row: Row, table: Table, names: StepNames, counted: set[int]) -> str:
    """Refuses a row whose cells are out of place. `counted` are the columns that always hold a whole number."""
    place = table.places["step"]
    name, rest = row.cell(place), [cell for cell in row.cells[place:] if cell]
    if len(rest) > 1 and names.spelled(whole := f"{table.separator} ".join(rest)):  # a text with a comma, unquoted
        return whole
    last_time = max(other for column, other in table.places.items() if column != "step")
    spare = last_time + 1 not in {*counted, place} and row.cell(last_time + 1).isdecimal()
    pushed = name.isdecimal() and any(names.spelled(cell) for cell in rest[1:] if not cell.isdecimal())
    beyond = any(row.cells[table.width :])
    if table.separator == "," and any(a.isdecimal() and b.isdecimal() for a, b in itertools.pairwise(row.cells)):
        labelled_twice = place in counted and all(len(row.cells) == table.width for row in table.rows[:100])
        if beyond or spare or (pushed and not labelled_twice):
            raise ValueError(
                f"it has {len(row.cells)} cells, and is ambiguous: a comma may be a decimal comma or end a cell; "
                "write 1.5 for 1,5, or separate the cells with semicolons"
            )
    if beyond or (table.headed and len(row.cells) <= max(table.places.values()) and table.separator):
        advice = f"quote any cell with a {table.separator!r}" if beyond else "give it a start, an end and a step"
        raise ValueError(f"it has {len(row.cells)} cells, where {table.width} are expected; {advice}")
    return name


@contextmanager
def _on(line: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise Problem(line, str(error)) from error
