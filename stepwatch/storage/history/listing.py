"""A selection's runs, a page at a time."""

from __future__ import annotations

import json
from dataclasses import dataclass

from stepwatch.protocols.report import Verdict
from stepwatch.storage.database import Database
from stepwatch.storage.history.selection import Outcome, Selection, select

PAGE_RUNS = 25

PAGE = """
    SELECT id AS run, started_at, page.station, page.camera, procedure, source, verdict, outcome, mistakes, dismissed,
        unreviewed, CASE page.status WHEN 'running' THEN runs.duration ELSE page.duration END AS duration,
        (SELECT json_group_object(name, value) FROM standing_labels WHERE number = page.number) AS labels
    FROM (SELECT * FROM chosen ORDER BY number DESC LIMIT ? OFFSET ?) AS page CROSS JOIN runs USING (number)
    ORDER BY number DESC
"""


@dataclass(frozen=True, kw_only=True)
class ListedRun:
    run: str
    started_at: str
    station: str
    camera: str
    procedure: str
    source: str
    duration: float
    verdict: Verdict | None  # the debrief's, whatever a review said; None until there is one
    outcome: Outcome
    mistakes: int  # findings that were not dismissed, and suspicions that were accepted
    dismissed: int
    unreviewed: int
    labels: dict[str, str]


@dataclass(frozen=True)
class RunPage:
    runs: list[ListedRun]  # newest first
    total: int
    page: int  # from 1
    pages: int


def page_of_runs(database: Database, selection: Selection, page: int = 1, size: int = PAGE_RUNS) -> RunPage:
    """Past the last page there are no runs."""
    total = select(database, selection, "SELECT count(*) AS total FROM chosen")[0]["total"]
    rows = select(database, selection, PAGE, size, min((page - 1) * size, total))
    runs = [ListedRun(**row | {"labels": json.loads(row["labels"])}) for row in rows]
    return RunPage(runs, total, page, max(-(-total // size), 1))
