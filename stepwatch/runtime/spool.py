"""Runs wait in memory on their way to the database, so that no camera ever waits for the disk.

What is stored of a run is always its evidence from the beginning, without a hole. One that loses the rest is stored
as interrupted, just as if the power had failed there, and so nothing that was lost can be called skipped.
"""

from __future__ import annotations

import logging
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from stepwatch.protocols.errors import StorageError
from stepwatch.runtime.loops import Loop, describe
from stepwatch.storage import Store, jobs
from stepwatch.storage.batch import COMMIT_ROWS, write_rows
from stepwatch.storage.database import Row, may_pass

COMMIT_SECONDS = 0.5
MOST_BYTES = 2**26
ROW_BYTES, RUN_BYTES = 700, 5000  # what Python needs around the content
SHARES = {"keyframes": 0.5, "evidence": 1.0}  # of the room, beyond which they are dropped; other rows are few, and kept
LOOKS_SHARE = 0.5  # once all that waits fills this much, the looks among it are given up
CUT_SHORT = "What was seen after {:.1f} s could not be stored, so the run counts as interrupted there."

log = logging.getLogger(__name__)


@dataclass
class Waiting:
    """What has yet to be stored of one run."""

    beginning: dict[str, Any] | None
    rows: deque[tuple[str, Row]] = field(default_factory=deque)
    end: dict[str, Any] | None = None
    shadow: bool | None = None  # a change of it
    cut_at: float | None = None
    looks: list[tuple[str, Row]] | None = field(default_factory=list)  # None once given up: a part is of no use


class SpooledStore(Store):
    """A store for `Run`, whose writing neither blocks nor raises. `Spool` empties it."""

    def __init__(self, path: Path, *, in_shadow: Callable[[str], bool], hurry: Callable[[], None], room: int) -> None:
        self.incomplete_runs = 0
        self._in_shadow, self._hurry, self._room = in_shadow, hurry, room
        self._runs: dict[str, Waiting] = {}
        self._bytes, self._look_bytes, self._change = 0, 0, threading.Condition()
        super().__init__(path)

    def begin_run(self, **beginning: Any) -> None:
        with self._change:
            if self._bytes >= self._room:
                self._note_loss(beginning["run"], "is not stored")
                return
            beginning["notes"] = list(beginning["notes"])
            self._runs[beginning["run"]] = Waiting(beginning, shadow=self._in_shadow(beginning["camera"]))
            self._bytes += RUN_BYTES
        self._hurry()

    def add_row(self, table: str, run: str, t: float, row: Row) -> None:
        with self._change:
            if not (waiting := self._runs.get(run)):
                return
            if table == "looks" and waiting.looks is not None:
                waiting.looks.append((table, {"run": run, "t": float(t), **row}))
                self._look_bytes += _size(row)
            if self._look_bytes and self._bytes + self._look_bytes >= LOOKS_SHARE * self._room:
                for each in self._runs.values():
                    each.looks = None if each.looks else each.looks
                self._look_bytes = 0
            if table == "looks":
                return
            if table in SHARES and (waiting.cut_at is not None or self._bytes >= SHARES[table] * self._room):
                if table == "evidence":
                    self._cut(run, waiting, t)
                return
            waiting.rows.append((table, {"run": run, "t": float(t), **row}))
            self._bytes += _size(row)
            if len(waiting.rows) == COMMIT_ROWS:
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
            self._release(waiting, len(rows))
        if looks:
            write_rows(self.database, looks)
            self._release_looks(waiting, len(looks))
        if end is None:
            return False
        if waiting.cut_at is not None:
            notes = [*(end.get("notes") or []), CUT_SHORT.format(waiting.cut_at)]
            end = end | {"status": "interrupted", "notes": notes}
        super().end_run(run, **end)
        self._forget(run)
        return True

    def _release(self, waiting: Waiting, count: int) -> None:
        with self._change:
            self._bytes -= sum(_size(waiting.rows.popleft()[1]) for _ in range(count))

    def _release_looks(self, waiting: Waiting, count: int) -> None:
        with self._change:
            if waiting.looks:
                self._look_bytes -= sum(_size(row) for _, row in waiting.looks[:count])
                del waiting.looks[:count]

    def _forget(self, run: str) -> None:
        with self._change:
            waiting = self._runs.pop(run)
            self._release(waiting, len(waiting.rows))
            self._release_looks(waiting, len(waiting.looks or ()))
            self._bytes -= RUN_BYTES
            self._change.notify_all()

    def _give_up(self, run: str, error: Exception) -> None:
        """Without its lock, the run reads as interrupted."""
        self._note_loss(run, f"is stored no further: {describe(error)}")
        self._forget(run)
        if lock := self._writing.pop(run, None):
            lock.release()

    def _cut(self, run: str, waiting: Waiting, t: float) -> None:
        if waiting.cut_at is None:
            waiting.cut_at = t
            self._note_loss(run, f"is stored only up to {t:.1f} s")

    def _note_loss(self, run: str, what: str) -> None:
        self.incomplete_runs += 1
        log.error("storage: run %s %s", run, what)


def _size(row: Row) -> int:
    return ROW_BYTES + sum(len(value) for value in row.values() if isinstance(value, bytes))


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
