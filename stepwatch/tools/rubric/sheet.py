"""Writes the sheet: for each run, the procedure beside what was done, and a cell for each answer."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from stepwatch.pipelines.files import check_output, write_whole
from stepwatch.protocols.tables import MAX_ROWS, safe_cell
from stepwatch.tools.rubric.cases import Case, Shown
from stepwatch.tools.rubric.measures import MEASURES, RubricError
from stepwatch.tools.rubric.ratings import ITEM, RATER, holds_no_persons_work

LEADING = "the procedure", "what was done", "mark"
HEADER = [*LEADING, *(measure.name for measure in MEASURES), RATER, ITEM]
NOT_ASKED = "n/a"
GUIDE = [
    ["Fill in the empty cells of each row that has an item. Each rater uses a copy of this sheet."],
    *([f"{measure.name}:", " / ".join(measure.answers), measure.question] for measure in MEASURES),
]
Answers = Mapping[tuple[str, str], str]  # by item and measure's name


def check_sheet_path(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise RubricError(f"cannot write {path}: a sheet's name ends in .xlsx or .csv")
    check_output(path, [], "a sheet that is blank or model-labelled", holds_no_persons_work)


def write_sheet(path: Path, cases: Sequence[Case], answers: Answers | None = None, rater: str = "") -> None:
    check_sheet_path(path)
    rows = [[safe_cell(cell) for cell in row] for case in cases for row in _rows(case, answers or {}, rater)]
    if len(rows) > MAX_ROWS - 2 * len(GUIDE):
        raise RubricError(f"cannot write {path}: it would have over {MAX_ROWS:,} rows; lower --count")
    try:
        write_whole(path, _workbook(rows) if path.suffix.lower() == ".xlsx" else _csv(rows))
    except OSError as error:
        raise RubricError(f"cannot write {path}: {error.strerror}") from error


def _rows(case: Case, answers: Answers, rater: str) -> Iterator[list[str]]:
    def cells(mistake: int | None) -> list[str]:
        asked, item = case.measures(mistake), case.item(mistake)
        return [*(answers.get((item, m.name), "") if m in asked else NOT_ASKED for m in MEASURES), rater, item]

    blank, waiting = [""] * (len(MEASURES) + 2), set(case.mistakes)
    yield [f"Run {case.name}", "", "", *blank]
    for step, line in zip_longest(case.steps, case.lines):
        line = line or Shown("")
        mark = f"{'puts right ' * line.mends}mistake {line.mistake}" if line.mistake else ""
        asked = line.mistake in waiting and not line.mends
        waiting -= {line.mistake} if asked else set()
        yield [step or "", line.text, mark, *(cells(line.mistake) if asked else blank)]
    yield ["", "", "the whole run", *cells(None)]


def _csv(rows: list[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([*GUIDE, [], HEADER, *rows])
    return text.getvalue().encode("utf-8-sig")


def _workbook(rows: list[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.comments import Comment
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet, guide = book.worksheets[0], book.create_sheet("How to rate")
    sheet.title, sheet.freeze_panes = "Ratings", "A2"
    for row in GUIDE:
        guide.append(row)
    guide.column_dimensions["A"].width, guide.column_dimensions["B"].width = 25, 65
    lists = [DataValidation(type="list", formula1=f'"{",".join(m.answers)}"', allow_blank=True) for m in MEASURES]
    wrapped, bold, fill = Alignment(wrap_text=True, vertical="top"), Font(bold=True), PatternFill("solid", "FFF2CC")
    for line, row in enumerate([HEADER, *rows], 1):
        for place, text in enumerate(row):
            answer = len(LEADING) <= place < len(LEADING) + len(MEASURES)
            if not (text or (answer and row[-1])):
                continue
            cell = sheet.cell(line, place + 1, text or None)
            cell.alignment = wrapped
            if line == 1 or (place and row[2]) or (not place and row[0].startswith("Run ") and not row[1]):
                cell.font = bold
            if line == 1:
                sheet.column_dimensions[cell.column_letter].width = 50 if place < 2 else 15
                cell.comment = (
                    Comment(MEASURES[place - len(LEADING)].question, "stepwatch", 160, 320) if answer else None
                )
            elif answer and text != NOT_ASKED:
                cell.fill = fill
                lists[place - len(LEADING)].add(cell.coordinate)
    for choices in lists:
        if choices.sqref:
            sheet.add_data_validation(choices)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
