"""Runs wait in memory on their way to the database, so that no camera ever waits for the disk.

What is stored of a run is always its evidence from the beginning, without a hole. One that loses the rest is stored
as interrupted, just as if the power had failed there, and so nothing that was lost can be called skipped.
"""

from __future__ import annotations

import logging
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from stepwatch.protocols.errors import StorageError
from stepwatch.runtime.backlog import Backlog, Waiting
from stepwatch.runtime.loops import Loop, describe
from stepwatch.storage import Store, jobs
from stepwatch.storage.batch import COMMIT_ROWS, write_rows
from stepwatch.storage.database import Row, may_pass

COMMIT_SECONDS = 0.5
MOST_BYTES = 2**26
CUT_SHORT = "What was seen after {:.1f} s could not be stored, so the run counts as interrupted there."

log = logging.getLogger(__name__)


class SpooledStore(Store):
    """A store for `Run`, whose writing neither blocks nor raises. `Spool` empties it."""

    def __init__(self, path: Path, *, in_shadow: Callable[[str], bool], hurry: Callable[[], None], room: int) -> None:
        self._in_shadow, self._hurry, self._backlog = in_shadow, hurry, Backlog(room)
        self._runs, self._change = self._backlog.runs, self._backlog.change
        super().__init__(path)

    @property
    def incomplete_runs(self) -> int:
        return self._backlog.incomplete_runs

    def begin_run(self, **beginning: Any) -> None:
        beginning["notes"] = list(beginning["notes"])
        with self._change:
            self._backlog.begin(beginning["run"], Waiting(beginning, shadow=self._in_shadow(beginning["camera"])))
        self._hurry()

    def add_row(self, table: str, run: str, t: float, row: Row) -> None:
        if self._backlog.add(table, {"run": run, "t": float(t), **row}) == COMMIT_ROWS:
            self._hurry()

    def set_shadow(self, run: str, *, shadow: bool) -> None:
        with self._change:
            if waiting := self._runs.get(run):
                waiting.shadow = shadow

    def end_run(self, run: str, **end: Any) -> None:
        with self._change:
            if waiting := self._runs.get(run):
                waiting.end = end
        self._hurry()

    def make_room(self) -> None:
        """The station's pruning does that."""

    def flush(self) -> None:
        self._hurry()

    def wait_for(self, run: str, seconds: float) -> bool:
        """Whether nothing of the run is still on its way, after waiting for that."""
        with self._change:
            return self._change.wait_for(lambda: run not in self._runs, seconds)

    def write(self) -> bool:
        """Stores what waits, and says whether a run has ended. For one thread, and it raises if the disk refuses."""
        with self._change:
            runs = list(self._runs.items())
        ended = False
        for run, waiting in runs:
            try:
                ended |= self._write_run(run, waiting)
            except Exception as error:
                if may_pass(error):
                    raise
                self._give_up(run, error)  # or one run would hold up all the others for ever
        return ended

    def _write_run(self, run: str, waiting: Waiting) -> bool:
        with self._change:
            end, shadow, count = waiting.end, waiting.shadow, len(waiting.rows)  # together: no row follows the end
            looks = list(waiting.looks or ())
        if waiting.beginning:
            with self.database.transaction():
                super().begin_run(**waiting.beginning)
                jobs.enlist(self.database, run, shadow=bool(shadow))
            waiting.beginning = None
        elif shadow is not None:
            jobs.set_shadow(self.database, run, shadow=shadow)
        with self._change:
            waiting.shadow = None if waiting.shadow == shadow else waiting.shadow
        for _ in range(0, count, COMMIT_ROWS):
            with self._change:
                rows = list(islice(waiting.rows, COMMIT_ROWS))
            write_rows(self.database, rows)
            self._backlog.release(waiting, len(rows))
        if looks:
            write_rows(self.database, looks)
            self._backlog.release_looks(waiting, len(looks))
        if end is None:
            return False
        if waiting.cut_at is not None:
            notes = [*(end.get("notes") or []), CUT_SHORT.format(waiting.cut_at)]
            end = end | {"status": "interrupted", "notes": notes}
        super().end_run(run, **end)
        self._backlog.forget(run)
        return True

    def _give_up(self, run: str, error: Exception) -> None:
        """Without its lock, the run reads as interrupted."""
        self._backlog.note_loss(run, f"is stored no further: {describe(error)}")
        self._backlog.forget(run)
        if lock := self._writing.pop(run, None):
            lock.release()


class Spool(Loop):
    def __init__(
        self, path: Path, *, in_shadow: Callable[[str], bool], on_ended: Callable[[], None], room: int = MOST_BYTES
    ) -> None:
        super().__init__("storage", COMMIT_SECONDS)
        self.store, self._on_ended = SpooledStore(path, in_shadow=in_shadow, hurry=self.wake, room=room), on_ended

    def turn(self) -> None:
        if self.store.write():
            self._on_ended()

    def __exit__(self, *exception: object) -> None:
        super().__exit__()
        try:
            with self.store:
                self.turn()
        except StorageError as error:
            log.error("storage: what still waited is lost: %s", error)
