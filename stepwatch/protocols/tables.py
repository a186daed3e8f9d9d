"""Rows of text out of separated values and workbooks, for procedures and step times alike, and text into them."""

from __future__ import annotations

import csv
import datetime
import io
import re
import unicodedata
import warnings
import zipfile
from typing import Any, NamedTuple

from stepwatch.protocols.display import printable
from stepwatch.protocols.procedure.problems import Problem

SEPARATORS = ",;\t|"
MAX_UNPACKED_BYTES = 20_000_000
MAX_ROWS = 100_000  # in all of a workbook's sheets
MAX_COLUMNS = 100  # those further right are not looked at
# Where the decimal sign is a comma, a spreadsheet begins a new cell at a semicolon, even within our quotes.
FORMULA = re.compile(r"""(?:^|(?<=;))(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, place: int | None) -> str:
        return self.cells[place] if place is not None and place < len(self.cells) else ""


def safe_cell(text: str) -> str:
    """On one line, with an apostrophe before whatever a spreadsheet would take for a formula."""
    return FORMULA.sub("'", printable(" ".join(text.split())))


def decoded(data: bytes) -> str:
    """Text with every line ended by a line feed."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Problem(line, "it is not UTF-8 text; save it as UTF-8 (in a spreadsheet, as 'CSV UTF-8')") from error


def separated_rows(text: str, separator: str, *, sure: bool = False) -> list[Row]:
    """The rows that are not empty, each with the line on which it begins. A code fence around them is no row.

    Once the separator is `sure`, a quote that is never closed is refused, since it swallows the rows below it.
    """
    reader = csv.reader(io.StringIO(text.replace("\0", "") + "\n\n"), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, [_tidy(cell) for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise Problem(line, f"{error}; is a quote left open?") from error
    if sure and rows[-1].cells:
        raise Problem(rows[-1].line, "a quote is opened and never closed")
    return [row for row in rows if any(row.cells) and not row.cells[0].startswith("```")]


def workbook_sheets(data: bytes) -> dict[str, list[Row]]:
    """The rows that are not empty, for each visible sheet of an .xlsx file. Formulas give their saved values."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise _too_large()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and drawings, which are not read
            return _sheets(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False))
    except Problem:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise Problem(1, f"not readable as a workbook ({error}); save it as .xlsx, without a password") from error


def _sheets(book: Any) -> dict[str, list[Row]]:
    sheets: dict[str, list[Row]] = {}
    count = characters = 0
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # some programs state them wrongly
        rows = sheets[sheet.title] = []
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [_written(value) for value in values[:MAX_COLUMNS]]
            count, characters = count + 1, characters + sum(map(len, cells))
            if count > MAX_ROWS or characters > MAX_UNPACKED_BYTES:
                raise _too_large()
            if any(cells):
                rows.append(Row(line, cells))
    return sheets


def _too_large() -> Problem:
    limit = f"{MAX_UNPACKED_BYTES // 10**6} MB unpacked or {MAX_ROWS:,} rows"
    return Problem(1, f"the workbook is too large: over {limit}; copy the table into a new one")


def _written(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return "" if value is None else _tidy(str(value))


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))
