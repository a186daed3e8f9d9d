"""Finds the table in a step-time file, and which of its columns is which."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from stepwatch.pipelines.sources.time_cells import UNITS, is_time
from stepwatch.protocols.procedure.problems import Problem, quoted
from stepwatch.protocols.tables import SEPARATORS, Row, decoded, separated_rows, workbook_sheets

COLUMN_NAMES = {  # the likeliest first
    "start": ("start", "begin", "from", "onset", "in", "time", "timestamp"),
    "end": ("end", "stop", "finish", "to", "offset", "out"),
    "duration": ("duration", "length"),
    "step": ("step", "label", "action", "activity", "task", "name", "text", "description", "id"),
}
QUALIFIERS = {"time", "at", "t", "id", "no", "number", "name", "text", "in", "hh", "h", "mm", "m", "ss", "mmss", *UNITS}
HEADER_ROWS = 100  # how far down a header is looked for
TYPED = re.compile(r"(\d[\d:.,]{0,20})(?: ?[-\u2013] ?| to | )(\d[\d:.,]{0,20}?):? (.+)")  # 0:05 - 0:12 open
SPREADSHEET_ERROR = re.compile(r"#+|#N/A|#[A-Z0/]+[!?]")  # not a comment, though it begins like one


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    places: dict[str, int]  # of start and step, and of end or duration if there is one
    width: int
    separator: str = ""
    units: dict[str, float] = field(default_factory=dict)
    headed: bool = False
    clocks: dict[str, int] = field(default_factory=dict)  # how many parts a header such as mm.ss gives each time


def find_tables(data: bytes, *, workbook: bool) -> list[Table]:
    """The table under a header, or else each way in which most rows read as two times and a step."""
    text = "" if workbook else decoded(data)
    splits = [("", rows) for rows in workbook_sheets(data).values()] if workbook else list(_splits(text))
    # A comment is the last choice, but numpy.savetxt writes its header as one.
    for in_comments in False, True:
        for separator, rows in splits:
            for index, row in enumerate(rows[:HEADER_ROWS]):
                if row.cells[0].startswith("# ") == in_comments and (places := _places(row)):
                    if separator.strip(" "):
                        separated_rows(text, separator, sure=True)
                    return [_headed(row, _data(rows[index + 1 :]), places, separator)]
    tables = [table for separator, rows in splits for table in _headerless(_data(rows), separator)]
    return [table for table in tables if table.separator == tables[0].separator]


def _splits(text: str) -> Iterator[tuple[str, list[Row]]]:
    for separator in sorted(SEPARATORS, key=",".__eq__):  # a comma may be a decimal one
        if separator in text:
            yield separator, separated_rows(text, separator)
    lines = [(number, " ".join(line.split())) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    yield " ", [Row(number, _typed_cells(line)) for number, line in lines]


def _typed_cells(line: str) -> list[str]:
    if typed := TYPED.fullmatch(line):
        return list(typed.groups())
    return line.split() if line.lower().split() == ["start", "end", "step"] else [line]


def _data(rows: list[Row]) -> list[Row]:
    """Without comments, and without the frequencies that Audacity writes under a spectral label."""
    return [row for row in rows if row.cells[0] != "\\" and not _is_comment(row.cells)]


def _is_comment(cells: list[str]) -> bool:
    if re.fullmatch(r"#\d+", cells[0]) and sum(map(is_time, cells[1:])) > 1:  # a step's number
        return False
    return cells[0].startswith("#") and not (SPREADSHEET_ERROR.fullmatch(cells[0]) and any(cells[1:]))


def _words(cell: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower())


def _places(header: Row) -> dict[str, int] | None:
    named: dict[str, int] = {}
    for place, words in enumerate(map(_words, header.cells)):
        core = [word for word in words if word not in QUALIFIERS] or words[:1]
        named.setdefault(" ".join(core).removeprefix("step "), place)
    places = {
        column: named[name] for column, names in COLUMN_NAMES.items() for name in reversed(names) if name in named
    }
    if "end" in places:
        places.pop("duration", None)
    # With no end, another column may be the end under a name that is not known.
    whole = len(places) > 2 or sum(map(bool, header.cells)) == 2
    return places if whole and {"start", "step"} <= places.keys() and not any(map(is_time, header.cells)) else None


def _headed(header: Row, rows: list[Row], places: dict[str, int], separator: str) -> Table:
    times = {column: place for column, place in places.items() if column != "step"}
    labels = {column: _words(header.cell(place)) for column, place in times.items()}
    if rows and all(_is_unit(rows[0].cell(place)) for place in times.values()):
        labels = {column: labels[column] + _words(rows[0].cell(place)) for column, place in times.items()}
        rows = rows[1:]
    for column, words in labels.items():
        if {"h", "hh", "m"} & set(words) and "ss" not in words:
            cause = f"the unit of {quoted(header.cell(places[column]))} is not known; use s, ms, min or mm:ss"
            raise Problem(header.line, cause)
    clocks = {column: parts for column, words in labels.items() if (parts := _clock_parts(words))}
    if len(set(clocks.values())) == 1:  # "Start (mm.ss), End" means it of both
        clocks = {
            column: max(clocks.values())
            for column, words in labels.items()
            if column in clocks or not UNITS.keys() & words
        }
    units = {column: UNITS[word] for column, words in labels.items() for word in words if word in UNITS}
    rows = [row for row in rows if row.cells != header.cells]  # files joined end to end
    return Table(rows, places, len(header.cells), separator, units, headed=True, clocks=clocks)


def _clock_parts(words: list[str]) -> int:
    found = re.search(r"\b(hh? )?(?:mm?|min|mins|minutes) ?(?:ss|sec|secs|seconds)\b", " ".join(words))
    return 2 + bool(found[1]) if found else 0


def _is_unit(cell: str) -> bool:
    return cell == "-" or (bool(words := _words(cell)) and set(words) <= QUALIFIERS and not re.search(r"\d", cell))


def _headerless(rows: list[Row], separator: str) -> Iterator[Table]:
    first = next((index for index, row in enumerate(rows) if any(map(is_time, row.cells))), len(rows))
    for start, end, step in (0, 1, 2), (1, 2, 0):
        timed = sum(is_time(row.cell(start)) and is_time(row.cell(end)) for row in rows)
        # Rows above the first time are a title. Words under another header could mean anything, such as frames.
        if 2 * timed >= len(rows) > 0 and all(len(list(filter(None, row.cells))) < 3 for row in rows[:first]):
            yield Table(rows[first:], {"start": start, "end": end, "step": step}, 3, separator)
