"""The one door to a database of runs."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stepwatch.protocols.errors import NotFoundError, StorageError
from stepwatch.protocols.line import Line
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Report, Status
from stepwatch.storage import reports, runs
from stepwatch.storage.batch import Batch
from stepwatch.storage.database import Database, Row
from stepwatch.storage.liveness import WriterLock, mark_abandoned_runs
from stepwatch.storage.looks import trim_looks
from stepwatch.storage.migrations import migrate

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Store:
    """Threads may share one, and processes may share its file. With `create=False` the file must exist."""

    def __init__(self, path: str | os.PathLike[str], *, create: bool = True) -> None:
        self.path = Path(path)
        self.database = Database(self.path, create=create)
        self._batch = Batch(self.database)
        self._writing: dict[str, WriterLock] = {}
        try:
            migrate(self.database, create=create)
            if create:
                self.database.enable_wal()
        except BaseException:
            self.database.close()
            raise

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Commits what waits. A run that this store began and did not end is interrupted."""
        with self.database.guarded():
            try:
                self.flush()
                for run in self._writing:
                    self.database.execute(
                        "UPDATE runs SET status = 'interrupted' WHERE id = ? AND status = 'running'", run
                    )
            finally:
                self.database.close()
                while self._writing:
                    self._writing.popitem()[1].release()

    def begin_run(
        self,
        *,
        run: str,
        procedure: Procedure,
        model: bytes,
        source: str,
        started_at: str,
        station: str,
        camera: str,
        notes: list[str],
        whole: runs.WholeModel | None = None,
    ) -> None:
        database = self.database
        with database.transaction():
            if database.rows("SELECT 1 FROM runs WHERE id = ?", run):
                raise StorageError(f"{self.path}: run {run!r} is already stored")
            mark_abandoned_runs(database)
            row = {
                "id": run,
                "procedure_hash": runs.keep_procedure(database, procedure),
                "model_hash": runs.keep_model(database, model, whole),
                "source": source,
                "station": station,
                "camera": camera,
                "started_at": started_at,
                "status": "running",
                "notes": notes,
            }
            database.insert("runs", [row])
            if run not in self._writing:  # it is there if an earlier try failed to commit
                self._writing[run] = WriterLock(database, run)  # before the commit: no reader sees it unlocked

    def add_evidence(
        self,
        run: str,
        t: float,
        *,
        view: str,
        step: str | None,
        probability: float,
        scores: NDArray[Any],
        strangeness: float,
        stir: float = 0.0,
        embedding: NDArray[Any] | None = None,
    ) -> None:
        """`scores` is [K]. The row is committed within a second."""
        row = {
            "view": view,
            "step": step,
            "probability": float(probability),
            "scores": scores.astype(runs.BLOB_DTYPE).tobytes(),
            "strangeness": float(strangeness),
            "stir": float(stir),
            "embedding": None if embedding is None else embedding.astype(runs.BLOB_DTYPE).tobytes(),
        }
        self.add_row("evidence", run, t, row)

    def add_line(self, run: str, t: float, line: Line) -> None:
        self.add_row("lines", run, t, line._asdict())

    def add_keyframe(self, run: str, t: float, jpeg: bytes) -> None:
        self.add_row("keyframes", run, t, {"jpeg": jpeg})

    def add_row(self, table: str, run: str, t: float, row: Row) -> None:
        """Into a table with the columns `run` and `t`. It is committed within a second, or with a transaction."""
        # Checked now, because one bad row would fail its whole batch later.
        if run not in self._writing:
            runs.run_row(self.database, run)
        if not math.isfinite(t):
            raise StorageError(f"{self.path}: cannot store {table} at time {t}")
        self._batch.add(table, {"run": run, "t": float(t), **row})

    def flush(self) -> None:
        self._batch.commit()

    def end_run(
        self, run: str, *, status: Status, duration: float, dropped_frames: int, notes: list[str] | None = None
    ) -> None:
        """`notes` replace those that the run began with."""
        if status == "running":
            raise StorageError(f"{self.path}: a run ends as finished or interrupted")
        with self.database.guarded():
            self.flush()
            runs.run_row(self.database, run)
            self.database.execute(
                "UPDATE runs SET status = ?, duration = ?, dropped_frames = ?, notes = coalesce(?, notes) WHERE id = ?",
                status,
                float(duration),
                int(dropped_frames),
                None if notes is None else json.dumps(notes),
                run,
            )
            if lock := self._writing.pop(run, None):
                lock.release()

    def make_room(self) -> None:
        """Outside a station nothing else is ever deleted, and every run's looks would fill the disk."""
        trim_looks(self.database)

    def keyframe_times(self, run: str) -> list[tuple[int, float]]:
        """Each keyframe's id and time, earliest first."""
        self.flush()
        rows = self.database.rows("SELECT id, t FROM keyframes WHERE run = ? ORDER BY t, id", run)
        return [(row["id"], row["t"]) for row in rows]

    def keyframe(self, id: int) -> bytes:
        rows = self.database.rows("SELECT jpeg FROM keyframes WHERE id = ?", id)
        if not rows:
            raise NotFoundError(f"{self.path}: no keyframe {id}")
        return rows[0]["jpeg"]

    def load_run(self, run: str) -> runs.StoredRun:
        self.flush()
        return runs.load_run(self.database, run)

    def resolve_run(self, text: str) -> str:
        """The id that `text` means: itself, the only one that begins with it, or the newest for `last`."""
        return runs.resolve_run(self.database, text)

    def save_report(self, report: Report) -> Report:
        """Stores it as the run's next revision, and gives it back as `report` will."""
        return reports.save_report(self.database, report)

    def report(self, run: str, revision: int | None = None) -> Report:
        """The latest revision unless one is named. Before its first debrief, a run has an inconclusive revision 0."""
        return reports.load_report(self.database, run, revision)

    def reports(self) -> Iterator[Report]:
        """Every run's latest report, in the order that the runs began."""
        return reports.latest_reports(self.database)
