"""Reads sheets back, as raters save them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from stepwatch.protocols.procedure.problems import Problem, quoted
from stepwatch.protocols.tables import SEPARATORS, Row, decoded, separated_rows, workbook_sheets
from stepwatch.tools.rubric.measures import MEASURES, MODEL_LABELLED, YES_NO, Measure, RubricError

ITEM, RATER = "item", "rater"
MOST_BYTES = 20_000_000
UNANSWERED = {"", "na", "none", "null"}
SPELLINGS = {"y": "yes", "true": "yes", "1": "yes", "n": "no", "false": "no", "0": "no"}
SCORE = re.compile(r"(\d)(?:[.,]0*)?(?: ?[-\u2013:=(] ?[^\W\d]\D*)?")  # 4, 4.0, or 4 - natural


class Rating(NamedTuple):
    rater: str
    item: str
    measure: Measure
    answer: str
    where: str  # the file and line

    @property
    def by_model(self) -> bool:
        return _plain(MODEL_LABELLED) in _plain(self.rater)


def read_ratings(path: Path) -> list[Rating]:
    """A row that names no rater belongs to the last one named above it, or else to the file."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise RubricError(f"{path}: it is over {MOST_BYTES // 10**6} MB, which is too large for a sheet")
        tables = list(_tables(data))
        if not tables:
            raise RubricError(
                f"{path}: no row names the column {ITEM!r} and a measure; `stepwatch rubric sheet` makes one"
            )
        return [rating for title, rows in tables for rating in _ratings(rows, path, f"{path} {title}".strip())]
    except Problem as problem:
        raise RubricError(f"{path}:{problem.line}: {problem}") from problem
    except OSError as error:
        raise RubricError(f"{path}: {error.strerror}") from error


def holds_no_persons_work(path: Path) -> bool:
    try:
        return all(rating.by_model for rating in read_ratings(path))
    except RubricError:
        return False


def _tables(data: bytes) -> Iterator[tuple[str, list[Row]]]:
    """Each sheet's title, and its rows from the header down."""
    if data.startswith(b"PK"):
        for title, rows in workbook_sheets(data).items():
            if (start := _header(rows)) is not None:
                yield title, rows[start:]
        return
    text = decoded(data)
    for separator in SEPARATORS:
        if (start := _header(separated_rows(text, separator))) is not None:
            yield "", separated_rows(text, separator, sure=True)[start:]
            return


def _header(rows: list[Row]) -> int | None:
    measures = {_plain(measure.name) for measure in MEASURES}
    named = (set(map(_plain, row.cells)) for row in rows)
    return next((place for place, names in enumerate(named) if ITEM in names and names & measures), None)


def _ratings(rows: list[Row], path: Path, rater: str) -> Iterator[Rating]:
    header = list(map(_plain, rows[0].cells))
    names = [ITEM, RATER, *(_plain(measure.name) for measure in MEASURES)]
    if twice := next((name for name in names if header.count(name) > 1), None):
        raise Problem(rows[0].line, f"two columns are named {quoted(rows[0].cells[header.index(twice)])}")
    item_place, rater_place, *places = (header.index(name) if name in header else None for name in names)
    for row in rows[1:]:
        item = row.cell(item_place).lower()
        if _plain(item) == ITEM:  # sheets joined end to end
            continue
        rater = row.cell(rater_place) or rater
        for measure, place in zip(MEASURES, places, strict=True):
            if _plain(cell := row.cell(place)) in UNANSWERED:
                continue
            if not item:
                raise Problem(row.line, f"{measure.name} is {quoted(cell)} in a row with no item; move it to its row")
            yield Rating(rater, item, measure, _answer(cell, measure, row.line), f"{path}:{row.line}")


def _answer(cell: str, measure: Measure, line: int) -> str:
    word = score[1] if (score := SCORE.fullmatch(cell)) else cell if cell[0] in "-\u2212" else _plain(cell)
    word = SPELLINGS.get(word, word) if measure.answers == YES_NO else word
    for answer in measure.answers:
        if _plain(answer) == word:
            return answer
    raise Problem(line, f"{measure.name} is {quoted(cell)}; write one of {', '.join(measure.answers)}")


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())
