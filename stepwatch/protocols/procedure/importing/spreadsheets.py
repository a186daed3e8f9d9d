"""Procedures in separated values and in workbooks."""

from __future__ import annotations

import re

from stepwatch.protocols.procedure.importing import wording
from stepwatch.protocols.procedure.importing.columns import NUMBER, column_name, find_header, places_of, read_rows
from stepwatch.protocols.procedure.importing.outline import Outline
from stepwatch.protocols.procedure.importing.plain_text import is_label, read_plain_text
from stepwatch.protocols.procedure.importing.selection import select_steps
from stepwatch.protocols.procedure.problems import Problem
from stepwatch.protocols.tables import SEPARATORS, Row, separated_rows, workbook_sheets


def read_separated(text: str) -> Outline:
    splits = {separator: separated_rows(text, separator) for separator in SEPARATORS}
    separator = max(splits, key=lambda separator: _likeness(splits[separator]))
    rows = [row for row in separated_rows(text, separator, sure=True) if not row.cells[0].lower().startswith("sep=")]
    header = find_header(rows)
    if (header is None and not _likeness(rows)[1]) or (header is not None and len(rows[header].cells) == 1):
        # With one column, a comma is part of the text.
        rows = [Row(row.line, [f"{separator} ".join(filter(None, row.cells))]) for row in rows]
    elif header is not None:
        width = len(rows[header].cells)
        if wide := next((row for row in rows[header:] if any(row.cells[width:])), None):
            cause = f"it has {len(wide.cells)} cells, and the header has {width}; quote any cell with a {separator!r}"
            raise Problem(wide.line, cause)
    return _read_sheet(rows)


def read_workbook(data: bytes) -> Outline:
    """One sheet is read: the first with a table of steps."""
    sheets = {name: rows for name, rows in workbook_sheets(data).items() if rows}
    if not sheets:
        return Outline()

    def merit(name: str) -> tuple[bool, bool, bool]:
        about = wording.topic(name)
        return about != "aside", find_header(sheets[name]) is not None, about == "steps"

    chosen = max(sheets, key=merit)
    outline = _read_sheet(sheets.pop(chosen))
    for name in sheets:
        outline.leave_out(1, "the sheet", name)
    return outline


def _likeness(rows: list[Row]) -> tuple[int, int]:
    """How much the rows look like a table: the known names in a header, and the rows that begin with a number."""
    header = find_header(rows)
    numbered = sum(len(row.cells) > 1 and bool(NUMBER.fullmatch(row.cells[0])) for row in rows)
    even = len(rows) > 1 and len({len(row.cells) for row in rows}) == 1 < len(rows[0].cells)
    named = even and all(" " not in row.cells[0] and row.cells[1][:1].isupper() for row in rows)
    return 0 if header is None else len(places_of(rows[header].cells)) + (
        len(rows[header].cells) > 1
    ), numbered or named


def _read_sheet(rows: list[Row]) -> Outline:
    header = find_header(rows)
    if header is None:
        return _read_headerless(rows)
    if {"start", "end"} <= set(map(column_name, rows[header].cells)) and "text" not in places_of(rows[header].cells):
        raise Problem(rows[header].line, "these are step times, not a procedure")
    outline = Outline()
    # A section called "Safety" among numbered steps does not end them.
    numbers = [
        (index, int(row.cells[0])) for index, row in enumerate(rows) if re.fullmatch(r"[0-9]{1,6}", row.cells[0])
    ]
    last = max((pair for pair in numbers if pair[0] > header), key=lambda pair: pair[1], default=(header + 1, 0))[0]
    end = next((index for index in range(last + 1, len(rows)) if _begins_aside(rows[index])), len(rows))
    for row in rows[:header]:
        cells = list(filter(None, row.cells))
        if len(cells) == 2 and column_name(cells[0]) in ("title", "name", "procedure"):
            outline.name = cells[1]
        elif len(cells) == 1 and row is rows[0] and not (wording.is_metadata(cells[0]) or cells[0][0] == "#"):
            outline.name = cells[0]
        else:
            outline.leave_out(row.line, "the row", " ".join(cells))
    outline.entries = read_rows(rows[header:end], outline)
    for row in rows[end:]:
        outline.leave_out(row.line, "the row", " ".join(filter(None, row.cells)))
    return outline


def _begins_aside(row: Row) -> bool:
    """A heading such as "Parts list" below the steps."""
    cells = list(filter(None, row.cells))
    return len(cells) == 1 and is_label(cells[0]) and wording.topic(cells[0]) == "aside"


def _read_headerless(rows: list[Row]) -> Outline:
    """As a list: each row's number, if it begins with one, and its cell in the column with the most text."""
    columns = range(max((len(row.cells) for row in rows), default=0))
    wordiest = max(columns, key=lambda place: sum(len(row.cell(place)) for row in rows), default=0)
    lines = [""] * (rows[-1].line if rows else 0)
    for row in rows:
        first = next(filter(None, row.cells))
        number = NUMBER.fullmatch(first) if row.cell(wordiest) not in ("", first) else None
        lines[row.line - 1] = f"{number[1]}. {row.cell(wordiest)}" if number else row.cell(wordiest) or first
    outline = select_steps(read_plain_text("\n".join(lines)))
    if len(columns) > 1:
        outline.leave_out(rows[0].line, f"all but column {wordiest + 1}, because no row is a header such as 'Step'")
    return outline
