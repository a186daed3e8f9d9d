"""What waits in memory to be stored, and what is given up when there is too much of it.

Looks go first, then keyframes. A run's evidence is only ever cut off, and never has a hole.
"""

from __future__ import annotations

import logging
import threading
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from stepwatch.storage.database import Row

ROW_BYTES, RUN_BYTES = 700, 5000  # what Python needs around the content
SHARES = {"keyframes": 0.5, "evidence": 1.0}  # of the room, beyond which they are dropped; other rows are few, and kept
LOOKS_SHARE = 0.5  # once all that waits fills this much, the looks among it are given up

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


class Backlog:
    """Whoever touches `runs`, or a run in it, holds `change`."""

    def __init__(self, room: int) -> None:
        self.runs: dict[str, Waiting] = {}
        self.change, self.incomplete_runs = threading.Condition(), 0
        self._room, self._bytes, self._look_bytes = room, 0, 0

    def begin(self, run: str, waiting: Waiting) -> None:
        with self.change:
            if self._bytes >= self._room:
                self.note_loss(run, "is not stored")
                return
            self.runs[run] = waiting
            self._bytes += RUN_BYTES

    def add(self, table: str, row: Row) -> int:
        """Gives how many rows of its run now wait, or 0 if it is not among them."""
        with self.change:
            if not (waiting := self.runs.get(row["run"])):
                return 0
            if table == "looks" and waiting.looks is not None:
                waiting.looks.append((table, row))
                self._look_bytes += _size(row)
            if self._look_bytes and self._bytes + self._look_bytes >= LOOKS_SHARE * self._room:
                for each in self.runs.values():
                    each.looks = None if each.looks else each.looks
                self._look_bytes = 0
            if table == "looks":
                return 0
            if table in SHARES and (waiting.cut_at is not None or self._bytes >= SHARES[table] * self._room):
                if table == "evidence" and waiting.cut_at is None:
                    waiting.cut_at = row["t"]
                    self.note_loss(row["run"], f"is stored only up to {row['t']:.1f} s")
                return 0
            waiting.rows.append((table, row))
            self._bytes += _size(row)
            return len(waiting.rows)

    def release(self, waiting: Waiting, count: int) -> None:
        with self.change:
            self._bytes -= sum(_size(waiting.rows.popleft()[1]) for _ in range(count))

    def release_looks(self, waiting: Waiting, count: int) -> None:
        with self.change:
            if waiting.looks:
                self._look_bytes -= sum(_size(row) for _, row in waiting.looks[:count])
                del waiting.looks[:count]

    def forget(self, run: str) -> None:
        with self.change:
            waiting = self.runs.pop(run)
            self.release(waiting, len(waiting.rows))
            self.release_looks(waiting, len(waiting.looks or ()))
            self._bytes -= RUN_BYTES
            self.change.notify_all()

    def note_loss(self, run: str, what: str) -> None:
        self.incomplete_runs += 1
        log.error("storage: run %s %s", run, what)


def _size(row: Row) -> int:
    return ROW_BYTES + sum(len(value) for value in row.values() if isinstance(value, bytes))
