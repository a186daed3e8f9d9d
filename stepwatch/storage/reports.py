"""Reports as rows, and back. A revision never changes once it is stored."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import NamedTuple

from stepwatch.protocols.errors import StorageError
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Check, Difference, Finding, Gap, Report, Segment, StateSpan, Status, Verdict
from stepwatch.storage.database import Database, Row
from stepwatch.storage.liveness import true_status
from stepwatch.storage.runs import run_row

PAGE_RUNS = 500
PARTS = ("segments", "findings", "unsure")
REVISED_FIELDS = ("status", "verdict", "reason", "duration", "dropped_frames", "notes")
LISTS = {"gaps": Gap, "checks": Check, "states": StateSpan}  # stored as JSON
FINDING_FIELDS = [field.name for field in fields(Finding)]

RUNS_WITH_REPORTS = """
    SELECT runs.number, runs.id AS run, procedures.name AS procedure, source, started_at,
        runs.status AS run_status, reports.status, verdict, reason, gaps, checks, states,
        coalesce(revision, 0) AS revision,
        coalesce(reports.duration, runs.duration) AS duration,
        coalesce(reports.dropped_frames, runs.dropped_frames) AS dropped_frames,
        coalesce(reports.notes, runs.notes) AS notes,
        EXISTS (SELECT 1 FROM findings WHERE run = runs.id) AS has_findings,
        EXISTS (SELECT 1 FROM unsure WHERE run = runs.id) AS has_unsure,
        EXISTS (SELECT 1 FROM labels WHERE run = runs.id) AS labelled
    FROM runs
    JOIN procedures ON procedures.hash = procedure_hash
    LEFT JOIN reports ON reports.run = runs.id
        AND revision = coalesce(?, (SELECT max(revision) FROM reports WHERE run = runs.id))
"""
LISTING = """
    SELECT number, id, started_at, runs.duration, runs.status, verdict,
        (SELECT count(*) FROM findings WHERE run = runs.id AND revision = reports.revision),
        (SELECT count(*) FROM latest_reviews AS review WHERE run = runs.id AND decision = 'dismissed' AND finding IN
            (SELECT id FROM findings WHERE run = runs.id AND revision = reports.revision)) AS dismissed,
        name, source
    FROM runs
    JOIN procedures ON procedures.hash = procedure_hash
    LEFT JOIN reports ON reports.run = id AND revision = (SELECT max(revision) FROM reports WHERE run = id)
"""
OF_A_REVISION = "WHERE run = ? AND revision = ? ORDER BY position"


class Listed(NamedTuple):
    run: str
    started_at: str
    duration: float
    status: Status
    verdict: Verdict | None  # None until it is debriefed
    findings: int
    dismissed: int  # of those, in review
    procedure: str
    source: str


@dataclass(frozen=True)
class Revision:
    revision: int
    made_at: str
    verdict: Verdict


def save_report(database: Database, report: Report, *, only_first: bool = False) -> Report:
    """With `only_first`, a report that is there already is given back instead."""
    with database.transaction():
        revision = _latest_revision(database, report.run)
        if not (only_first and revision):
            revision += 1
            key, fields = {"run": report.run, "revision": revision}, report.to_dict()
            database.insert("reports", [key | {name: fields[name] for name in (*REVISED_FIELDS, *LISTS)}])
            for part in PARTS:
                database.insert(part, [key | {"position": place} | item for place, item in enumerate(fields[part])])
    return load_report(database, report.run, revision)


def load_report(database: Database, run: str, revision: int | None) -> Report:
    latest = _latest_revision(database, run)
    if revision is not None and revision != latest and not 1 <= revision <= latest:
        known = f"its latest is {latest}" if latest else "it has not been debriefed"
        raise StorageError(f"{database.path}: run {run!r} has no revision {revision}; {known}")
    (row,) = database.rows(f"{RUNS_WITH_REPORTS} WHERE runs.id = ?", revision, run)
    return _assemble(database, row)


def latest_reports(database: Database) -> Iterator[Report]:
    """In pages, so that memory stays flat and a slow consumer keeps no read open."""
    after = 0
    while page := database.rows(
        f"{RUNS_WITH_REPORTS} WHERE number > ? ORDER BY number LIMIT ?", None, after, PAGE_RUNS
    ):
        for row in page:
            yield _assemble(database, row)
        after = page[-1]["number"]


def listing(database: Database) -> Iterator[Listed]:
    after = 0
    while page := database.rows(f"{LISTING} WHERE number > ? ORDER BY number LIMIT ?", after, 4 * PAGE_RUNS):
        after = page[-1]["number"]
        for row in page:
            _, run, started_at, duration, status, *rest = row.values()
            yield Listed(run, started_at, duration, true_status(database, run, status), *rest)


def revisions_of(database: Database, run: str) -> list[Revision]:
    rows = database.rows("SELECT revision, made_at, verdict FROM reports WHERE run = ? ORDER BY revision", run)
    return [Revision(**row) for row in rows]


def procedure_of(database: Database, run: str) -> Procedure:
    (row,) = database.rows("SELECT definition FROM procedures WHERE hash = ?", run_row(database, run)["procedure_hash"])
    return Procedure.from_dict(json.loads(row["definition"]))


def _latest_revision(database: Database, run: str) -> int:
    run_row(database, run)
    return database.rows("SELECT coalesce(max(revision), 0) AS latest FROM reports WHERE run = ?", run)[0]["latest"]


def _assemble(database: Database, row: Row) -> Report:
    run, status, verdict, reason = row["run"], row["status"], row["verdict"], row["reason"]
    run_status = true_status(database, run, row["run_status"])
    if row["revision"] == 0:
        status, verdict = run_status, "inconclusive"
        advice = "it is still going" if status == "running" else f"`stepwatch debrief {run}` does that"
        reason = f"The run has not been debriefed: {advice}."
    elif status == "running" and run_status == "interrupted":
        status = run_status
    key = run, row["revision"]
    segments = database.rows(f"SELECT step, start, end FROM segments {OF_A_REVISION}", *key)
    parts: Row = {name: [kind(**item) for item in json.loads(row[name] or "[]")] for name, kind in LISTS.items()}
    for part in "findings", "unsure":
        found = database.rows(f"SELECT * FROM {part} {OF_A_REVISION}", *key) if row[f"has_{part}"] else ()
        parts[part] = list(map(_finding, found))
    labels = database.rows("SELECT name, value FROM labels WHERE run = ? ORDER BY id", run) if row["labelled"] else ()
    return Report(
        status=status,
        verdict=verdict,
        reason=reason,
        notes=json.loads(row["notes"]),
        segments=[Segment(**segment) for segment in segments],
        labels={name: value for name, value in {each["name"]: each["value"] for each in labels}.items() if value},
        **parts,
        **{name: row[name] for name in ("run", "revision", "procedure", "source", "started_at")},
        **{name: row[name] for name in ("duration", "dropped_frames")},
    )


def _finding(row: Row) -> Finding:
    row = row | {"related": json.loads(row["related"]), "corrected": bool(row["corrected"])}
    row["differences"] = [Difference(**difference) for difference in json.loads(row["differences"])]
    return Finding(**{name: row[name] for name in FINDING_FIELDS})
