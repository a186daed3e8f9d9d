"""What people and equipment say of a run: marks on its steps, labels, and where it really ended."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from stepwatch.protocols.advice import Mark, MarkKind
from stepwatch.protocols.errors import StorageError
from stepwatch.storage.retention import refuse_if_pruned
from stepwatch.storage.runs import Ending, run_row

if TYPE_CHECKING:
    from stepwatch.storage.store import Store


def add_mark(store: Store, run: str, mark: Mark) -> None:
    store.add_row("marks", run, mark.t, mark._asdict())


def mark_step(store: Store, run: str, t: float, step: str, mark: MarkKind, by: str) -> None:
    """For a run that has ended. Its next debrief takes the mark into account."""
    refuse_if_pruned(store, run)
    procedure_hash = run_row(store.database, run)["procedure_hash"]
    if not store.database.rows("SELECT 1 FROM steps WHERE procedure_hash = ? AND id = ?", procedure_hash, step):
        raise StorageError(f"{store.path}: the procedure of run {run!r} has no step {step!r}")
    add_mark(store, run, Mark(t, step, mark, by))
    store.flush()


def marks_of(store: Store, run: str) -> list[Mark]:
    return [
        Mark(**row) for row in store.database.rows("SELECT t, step, mark, by FROM marks WHERE run = ? ORDER BY id", run)
    ]


def add_labels(store: Store, run: str, t: float, labels: Mapping[str, str]) -> None:
    for name, value in labels.items():
        store.add_row("labels", run, t, {"name": name, "value": value})


def label_run(store: Store, run: str, labels: Mapping[str, str]) -> None:
    """For a run that has ended. A name's latest value counts, and an empty one takes the label off."""
    add_labels(store, run, run_row(store.database, run)["duration"], labels)
    store.flush()


def add_ending(store: Store, run: str, ending: Ending) -> None:
    store.add_row("endings", run, ending.t, ending._asdict())
