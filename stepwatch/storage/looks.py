"""The embeddings of a run's clear frames. Only teaching needs them, so they are the first thing to be given up."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, NamedTuple

from stepwatch.storage.database import Database
from stepwatch.storage.runs import run_row, stored_ending

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from stepwatch.storage.store import Store

TIME_DTYPE, VECTOR_DTYPE = "<f8", "<f2"
CHUNK_FRAMES = 32
LONGEST_BYTES = 2**27  # of one run: over two hours with the default encoder and rate
RECENT_BYTES = 200e6  # of all the runs that are not a station's
RECENT_RUNS = 100  # whose models are likely to be used again
ROWS_AT_A_TIME = 50  # so that the write lock is never held for long

OWN = "run IN (SELECT run FROM station_runs WHERE own)"


class LookKeeper:
    """Stores one run's looks as they come. Those of a run that is too long stop short, and are of no use."""

    def __init__(self, store: Store, run: str) -> None:
        self._store, self._run, self._bytes = store, run, 0
        self._times: list[float] = []
        self._vectors: list[bytes] = []

    def add(self, t: float, vector: NDArray[Any]) -> None:
        """`vector` [D] is of unit length."""
        if self._bytes < LONGEST_BYTES:
            self._times.append(t)
            self._vectors.append(vector.astype(VECTOR_DTYPE).tobytes())
            self._bytes += len(self._vectors[-1])
            if len(self._times) == CHUNK_FRAMES:
                self.flush()

    def flush(self) -> None:
        import numpy as np

        times, vectors = self._times, b"".join(self._vectors)
        self._times, self._vectors = [], []
        if times:
            row = {"times": np.array(times, TIME_DTYPE).tobytes(), "vectors": vectors}
            self._store.add_row("looks", self._run, times[-1], {"frames": len(times), "bytes": len(vectors), **row})


class Count(NamedTuple):
    kept: int  # frames
    clear: int


def count_looks(store: Store, run: str) -> Count:
    """They are whole where the two agree."""
    (row,) = store.database.rows(
        """SELECT (SELECT total(frames) FROM looks WHERE run = ?1) AS kept,
            (SELECT count(*) FROM evidence WHERE run = ?1 AND view = 'clear') AS clear""",
        run,
    )
    return Count(int(row["kept"]), row["clear"])


def load_looks(store: Store, run: str) -> tuple[NDArray[np.float64], NDArray[np.float16]]:
    """Times [T] and vectors [T, D], without those after the run's ending, which belong to the next run."""
    import numpy as np

    rows = store.database.rows("SELECT times, vectors FROM looks WHERE run = ? ORDER BY t", run)
    times = np.frombuffer(b"".join(row["times"] for row in rows), TIME_DTYPE)
    vectors = np.frombuffer(b"".join(row["vectors"] for row in rows), VECTOR_DTYPE)
    own = times <= stored_ending(store.database, run).t
    return times[own], vectors.reshape(len(times), len(vectors) // max(len(times), 1))[own]


def whole_model(store: Store, run: str) -> bytes:
    """The run's model with its demonstrations, which `StoredRun.model` lacks. They stay as long as its looks do."""
    (row,) = store.database.rows(
        """SELECT coalesce(whole_models.content, models.content) AS content
        FROM models LEFT JOIN whole_models USING (hash) WHERE hash = ?""",
        run_row(store.database, run)["model_hash"],
    )
    return row["content"]


def name_when_held(run: str) -> str:
    """What a model and a lesson call the demonstration that was made from a run."""
    return f"run {run}"


def runs_whose_model_holds(store: Store, name: str) -> list[str]:
    """By a search of the models' bytes, in which a demonstration's name stands as JSON."""
    rows = store.database.rows(
        """SELECT id FROM runs WHERE model_hash IN (SELECT hash FROM whole_models WHERE instr(content, ?))
        ORDER BY number""",
        json.dumps(name).encode(),
    )
    return [row["id"] for row in rows]


def station_look_bytes(database: Database) -> float:
    return database.rows(f"SELECT total(bytes) AS bytes FROM looks WHERE {OWN}")[0]["bytes"]


def trim_looks(database: Database, room: float | None = None) -> None:
    """Deletes the oldest runs' looks: a station's down to `room` bytes, or without it the others' to RECENT_BYTES."""
    due = database.rows(
        f"""SELECT run FROM (
            SELECT run, number, sum(bytes) OVER (ORDER BY number DESC) AS total
            FROM (SELECT run, sum(bytes) AS bytes FROM looks GROUP BY run) JOIN runs ON runs.id = run
            WHERE status != 'running' AND {"NOT" * (room is None)} {OWN}
        ) WHERE total > ? ORDER BY number""",
        RECENT_BYTES if room is None else room,
    )
    for row in due:
        drop_looks(database, row["run"])
    unneeded = """SELECT hash FROM whole_models
        EXCEPT SELECT model_hash FROM (SELECT model_hash FROM runs ORDER BY number DESC LIMIT ?)
        EXCEPT SELECT model_hash FROM runs WHERE id IN (SELECT run FROM looks)"""
    if database.rows(unneeded, RECENT_RUNS):  # first without the write lock, since there seldom is one
        database.execute(f"DELETE FROM whole_models WHERE hash IN ({unneeded})", RECENT_RUNS)


def drop_looks(database: Database, run: str) -> None:
    database.rows("PRAGMA secure_delete = ON")
    some = "SELECT id FROM looks WHERE run = ? LIMIT ?"
    while database.rows(some, run, 1):
        database.execute(f"DELETE FROM looks WHERE id IN ({some})", run, ROWS_AT_A_TIME)
