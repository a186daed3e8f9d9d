"""Runs and their findings for a spreadsheet: a row for each finding, and one for a run without any."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from stepwatch.protocols.report import Finding, Report
from stepwatch.protocols.tables import safe_cell
from stepwatch.storage import Store
from stepwatch.storage.database import Row
from stepwatch.storage.reviews import Review, review_of
from stepwatch.storage.runs import run_row

MARK = "\ufeff"  # without it, Excel does not read UTF-8
RUN_COLUMNS = (
    *("run", "started_utc", "station", "camera", "procedure", "source", "status", "seconds", "revision"),
    *("verdict", "after_review", "reason"),
)
FINDING_COLUMNS = (
    *("part", "finding", "kind", "step", "step_text", "related", "start", "end", "confidence", "corrected"),
    *("decision", "decided_by", "decided_utc", "explanation"),
)
MOST_LABEL_COLUMNS = 100
ROWS_AT_A_TIME = 200
# A spreadsheet would read these as numbers, and lose digits of a serial number or of a run's id.
FRAGILE = re.compile(r"0\d+|\d{16,}|\d+[eE]\d{1,3}")


def runs_csv(store: Store, runs: Sequence[str] | None) -> Iterator[str]:
    """The latest reports of these runs, or of all, in pieces of text that are to be written as UTF-8."""
    reports = store.reports() if runs is None else map(store.report, runs)
    return reports_csv(store, reports, runs)


def reports_csv(store: Store, reports: Iterable[Report], runs: Sequence[str] | None) -> Iterator[str]:
    """`runs` names those that `reports` will bring, since the first row needs their labels."""
    names = _label_names(store, runs)
    own = names[:MOST_LABEL_COLUMNS]
    columns = [*RUN_COLUMNS, *FINDING_COLUMNS, *(f"label:{name}" for name in own)]
    columns += ["other_labels"] * (names != own)
    yield MARK + _text([columns])
    rows = ([row.get(column) for column in columns] for report in reports for row in _rows(store, report, own))
    while some := list(islice(rows, ROWS_AT_A_TIME)):
        yield _text(some)


def _label_names(store: Store, runs: Sequence[str] | None) -> list[str]:
    chosen = "? IS NULL" if runs is None else "run IN (SELECT value FROM json_each(?))"
    rows = store.database.rows(
        f"SELECT DISTINCT name FROM labels WHERE {chosen} ORDER BY name LIMIT ?",
        None if runs is None else json.dumps(list(runs)),
        MOST_LABEL_COLUMNS + 1,
    )
    return [row["name"] for row in rows]


def _rows(store: Store, report: Report, label_names: list[str]) -> Iterator[Row]:
    stored = run_row(store.database, report.run)
    found = [("finding", each) for each in report.findings] + [("unsure", each) for each in report.unsure]
    review = review_of(store, report.run) if found else Review()
    run = {
        **{name: getattr(report, name) for name in ("run", "procedure", "source", "status", "revision")},
        **{name: stored[name] for name in ("station", "camera")},
        "started_utc": _date(report.started_at),
        "seconds": round(report.duration, 2),
        "verdict": report.verdict,
        "after_review": review.outcome(report),
        "reason": report.reason,
        **{f"label:{name}": value for name, value in report.labels.items()},
        "other_labels": ", ".join(f"{name}: {text}" for name, text in report.labels.items() if name not in label_names),
    }
    if not found:
        yield run
    for part, finding in found:
        sql = "SELECT text AS step_text FROM steps WHERE procedure_hash = ? AND id = ?"
        step = next(iter(store.database.rows(sql, stored["procedure_hash"], finding.step)), {})
        yield run | step | {"part": part} | _finding(finding, review)


def _finding(finding: Finding, review: Review) -> Row:
    row = {
        **{name: getattr(finding, name) for name in ("kind", "step", "explanation")},
        **{name: round(getattr(finding, name), 3) for name in ("start", "end", "confidence")},
        "finding": finding.id,
        "related": ", ".join(finding.related),
        "corrected": "yes" if finding.corrected else "no",
    }
    if decided := review.decisions.get(finding.id):
        row |= {"decision": decided.decision, "decided_by": decided.by, "decided_utc": _date(decided.made_at)}
    return row


def _date(iso: str) -> str:
    """Spreadsheets take it for a date only without the T and the zone."""
    return iso[:19].replace("T", " ")


def _text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    return f"'{cell}" if FRAGILE.fullmatch(cell := safe_cell(value)) else cell
