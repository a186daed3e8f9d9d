"""Deletes what is not to be kept: a station's old pictures and evidence, or a whole run on request."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stepwatch.protocols.errors import StorageError
from stepwatch.storage.events import prune_events
from stepwatch.storage.liveness import true_status
from stepwatch.storage.looks import drop_looks, station_look_bytes, trim_looks
from stepwatch.storage.runs import run_row

if TYPE_CHECKING:
    from stepwatch.storage.store import Store

BULK = {"evidence": "scores", "keyframes": "jpeg", "state_scores": "scores", "answers": "numbers", "lines": "text"}
ROW_BYTES = 110  # the other columns and the index
SPARE_SHARE = 0.05  # of the limit, and beyond it: a busy station is always full, and could never be taught from a run
ROWS_AT_A_TIME = 2000  # so that the write lock is never held for long

WHOLE = "FROM kept JOIN runs ON runs.id = run WHERE pruned_at IS NULL"
UNMEASURED = """
    SELECT run FROM station_runs
    WHERE own AND run NOT IN (SELECT run FROM kept) AND EXISTS (SELECT 1 FROM reports WHERE run = station_runs.run)
"""


def video_folder(store: Store) -> Path:
    return store.database.file.with_name(f"{store.database.file.name}-video")


def video_file(store: Store, run: str) -> Path:
    return video_folder(store) / Path(f"{run}.mp4").name


def prune(store: Store, *, max_megabytes: float, max_days: float) -> None:
    """Oldest first, and only of a station's runs that have been debriefed. Reports stay.

    Looks get only the room that the rest leaves, or SPARE_SHARE.
    """
    database, now = store.database, datetime.now(timezone.utc)
    since = (now - timedelta(days=max_days)).isoformat()
    for row in database.rows(UNMEASURED):
        database.execute("INSERT OR IGNORE INTO kept (run, bytes) VALUES (?, ?)", row["run"], _size(store, row["run"]))
    # A run that seems older than one before it began on a clock that had not been set.
    due = database.rows(
        f"""SELECT run FROM (
            SELECT run, number, sum(bytes) OVER (ORDER BY number DESC) AS total,
                max(started_at) FILTER (WHERE started_at < ?) OVER (ORDER BY number) AS dated
            {WHOLE}
        ) WHERE (total > ? OR dated < ?) AND run NOT IN (SELECT run FROM jobs) ORDER BY number""",
        now.isoformat(),
        max_megabytes * 1e6,
        since,
    )
    for row in due:
        # Marked first: half a run's evidence must never be debriefed.
        database.execute("UPDATE kept SET pruned_at = ? WHERE run = ?", now.isoformat(timespec="seconds"), row["run"])
    for row in database.rows("SELECT run FROM kept WHERE pruned_at IS NOT NULL AND bytes > 0"):
        _empty(store, row["run"])
        database.execute("UPDATE kept SET bytes = 0 WHERE run = ?", row["run"])
    (others,) = database.rows(f"SELECT total(bytes) AS bytes {WHOLE}")
    trim_looks(database, max(max_megabytes * 1e6 - others["bytes"], SPARE_SHARE * max_megabytes * 1e6))
    prune_events(database, since)
    with database.guarded():
        for video in video_folder(store).glob("*.mp4"):  # such as those of runs that a restored backup lacks
            old = video.stat().st_mtime < now.timestamp() - max_days * 86400
            if old and not database.rows("SELECT 1 FROM runs WHERE id = ?", video.stem):
                video.unlink()


def usage(store: Store) -> dict[str, Any]:
    """As of the last pruning."""
    (row,) = store.database.rows(f"SELECT total(bytes) AS bytes, min(started_at) AS oldest {WHOLE}")
    return {"megabytes": round((row["bytes"] + station_look_bytes(store.database)) / 1e6, 1), "oldest": row["oldest"]}


def pruned_at(store: Store, run: str) -> str | None:
    rows = store.database.rows("SELECT pruned_at FROM kept WHERE run = ?", run)
    return rows[0]["pruned_at"] if rows else None


def refuse_if_pruned(store: Store, run: str) -> None:
    if date := pruned_at(store, run):
        raise StorageError(
            f"{store.path}: the evidence of run {run!r} was deleted on {date[:10]}, "
            "by the station's limits on what it keeps, so its report can no longer change"
        )


def forget(store: Store, run: str) -> None:
    """With its reports, events and video, and a procedure or model that no other run used."""
    database = store.database
    with database.guarded():
        row = run_row(database, run)
        if true_status(database, run, row["status"]) == "running":
            raise StorageError(f"{store.path}: run {run!r} is still under way; stop it first")
        database.rows("PRAGMA secure_delete = ON")
        video_file(store, run).unlink(missing_ok=True)
        with database.transaction():
            database.execute("DELETE FROM runs WHERE id = ?", run)
            for table, key in ("procedures", "procedure_hash"), ("models", "model_hash"):
                unused = f"NOT EXISTS (SELECT 1 FROM runs WHERE {key} = hash)"
                database.execute(f"DELETE FROM {table} WHERE hash = ? AND {unused}", row[key])
        database.rows("PRAGMA wal_checkpoint(TRUNCATE)")  # the log would go on holding its pictures


def _size(store: Store, run: str) -> int:
    sums = (
        f"(SELECT total(length({column}) + {ROW_BYTES}) FROM {table} WHERE run = ?)" for table, column in BULK.items()
    )
    (row,) = store.database.rows(f"SELECT {' + '.join(sums)} AS bytes", *[run] * len(BULK))
    with store.database.guarded():
        return int(row["bytes"]) + (video.stat().st_size if (video := video_file(store, run)).exists() else 0)


def _empty(store: Store, run: str) -> None:
    database = store.database
    database.rows("PRAGMA secure_delete = ON")
    with database.guarded():
        video_file(store, run).unlink(missing_ok=True)
    drop_looks(database, run)
    for table in BULK:
        some = f"SELECT id FROM {table} WHERE run = ? LIMIT ?"
        while database.rows(some, run, 1):
            database.execute(f"DELETE FROM {table} WHERE id IN ({some})", run, ROWS_AT_A_TIME)
