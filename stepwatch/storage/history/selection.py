"""Which runs are meant, and what became of each."""

from __future__ import annotations

import json
from dataclasses import dataclass
from datetime import date
from typing import Literal

from stepwatch.protocols.report import Verdict
from stepwatch.storage.database import Database, Row
from stepwatch.storage.history.calendar import midnight, zone_named
from stepwatch.storage.liveness import true_status

MOST_CHOICES = 200

Outcome = Literal["right", "mistake", "inconclusive", "interrupted", "pending"]

OUTCOME = """CASE
    WHEN status = 'interrupted' OR (status = 'running' AND number IN (SELECT value FROM json_each(?)))
        THEN 'interrupted'
    WHEN status = 'running' OR verdict IS NULL THEN 'pending'
    WHEN verdict = 'inconclusive' THEN 'inconclusive'
    WHEN mistakes THEN 'mistake'
    ELSE 'right'
END"""


@dataclass(frozen=True, kw_only=True)
class Selection:
    """What is left empty narrows nothing."""

    station: str = ""
    camera: str = ""
    procedure: str = ""
    label: str = ""  # alone, the runs that have it
    value: str = ""  # alone, of any label
    verdict: Verdict | None = None
    since: date | None = None
    until: date | None = None  # that day too
    zone: str = "UTC"  # whose days they are


@dataclass(frozen=True)
class Choices:
    """What a selection can name, up to MOST_CHOICES of each."""

    stations: list[str]
    cameras: list[str]
    procedures: list[str]
    labels: list[str]
    values: list[str]  # of the selection's label


def select(database: Database, selection: Selection, query: str, *parameters: object) -> list[Row]:
    """The rows of a query on `chosen`: the selection's `summaries`, each with its `outcome`."""
    conditions = _conditions(selection)
    chosen = f"SELECT *, {OUTCOME} AS outcome FROM summaries WHERE {' AND '.join(conditions) or 1}"
    values = (value for values in conditions.values() for value in values)
    return database.rows(f"WITH chosen AS ({chosen}) {query}", _abandoned(database), *values, *parameters)


def selected_runs(database: Database, selection: Selection) -> list[str]:
    """Their ids, oldest first."""
    rows = select(database, selection, "SELECT id FROM chosen CROSS JOIN runs USING (number) ORDER BY number")
    return [row["id"] for row in rows]


def choices(database: Database, label: str = "") -> Choices:
    def distinct(column: str, source: str, *parameters: object) -> list[str]:
        rows = database.rows(f"SELECT DISTINCT {column} FROM {source} LIMIT {MOST_CHOICES}", *parameters)
        return sorted((row[column] for row in rows if row[column]), key=str.casefold)

    newest = "summaries ORDER BY number DESC"
    return Choices(
        stations=distinct("station", newest),
        cameras=distinct("camera", newest),
        procedures=distinct("procedure", newest),
        labels=distinct("name", "standing_labels"),
        values=distinct("value", "standing_labels WHERE name = ?", label),
    )


def _conditions(selection: Selection) -> dict[str, list[object]]:
    zone = zone_named(selection.zone)
    found: dict[str, list[object]] = {
        f"{column} = ?": [value]
        for column in ("station", "camera", "procedure", "verdict")
        if (value := getattr(selection, column))
    }
    if selection.since:
        found["began >= ?"] = [midnight(selection.since, zone)]
    if selection.until:
        found["began < ?"] = [midnight(selection.until, zone, days_later=1)]
    labelled: dict[str, list[object]] = {"name = ?": [selection.label]} if selection.label else {}
    if selection.value.strip():  # a pasted serial number often brings a space with it
        labelled["value IN (?, ?)"] = [selection.value, selection.value.strip()]
    if labelled:
        having = f"number IN (SELECT number FROM standing_labels WHERE {' AND '.join(labelled)})"
        found[having] = [value for values in labelled.values() for value in values]
    return found


def _abandoned(database: Database) -> str:
    """The numbers of the runs whose process has died, which the tables still call running."""
    rows = database.rows("SELECT number, id FROM runs WHERE status = 'running'")
    return json.dumps([row["number"] for row in rows if true_status(database, row["id"], "running") == "interrupted"])
