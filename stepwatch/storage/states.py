"""What each look showed of the objects' states, so that a debrief needs no encoder."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from stepwatch.protocols.errors import StorageError
from stepwatch.storage.runs import BLOB_DTYPE, matrix_of
from stepwatch.storage.store import Store

if TYPE_CHECKING:
    from numpy.typing import NDArray


def add_state_scores(store: Store, run: str, t: float, row: NDArray[Any]) -> None:
    """`row` is [K]. It is committed within a second."""
    store.add_row("state_scores", run, t, {"scores": row.astype(BLOB_DTYPE).tobytes()})


def state_scores(store: Store, run: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """Times [T] and rows [T, K], earliest first; [0] and [0, 0] where the run has none."""
    import numpy as np

    store.flush()
    looks = store.database.rows("SELECT t, scores FROM state_scores WHERE run = ? ORDER BY t, id", run)
    if len({len(look["scores"]) for look in looks}) > 1:
        raise StorageError(f"{store.path}: the state scores of run {run!r} differ in width")
    return np.array([look["t"] for look in looks], np.float64), matrix_of(looks, "scores")
