"""A run's rows: what it followed, and what was seen."""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from stepwatch.protocols.errors import NotFoundError, StorageError
from stepwatch.protocols.line import Line
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Status
from stepwatch.storage.database import Database, Row
from stepwatch.storage.liveness import true_status

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

BLOB_DTYPE = "<f4"
CANDIDATES_SHOWN = 5


@dataclass(frozen=True, kw_only=True, eq=False)
class StoredRun:
    """All that a debrief needs, without the video."""

    run: str
    procedure: Procedure
    model: bytes  # with its pictures, and without its demonstrations
    source: str
    station: str
    camera: str
    started_at: str
    status: Status
    duration: float
    dropped_frames: int
    notes: list[str]
    times: NDArray[np.float64]  # [T]
    scores: NDArray[np.float32]  # [T, K], or [0, 0] with no evidence
    strangeness: NDArray[np.float64]  # [T]
    stir: NDArray[np.float64]  # [T]
    views: list[str]  # [T]
    embeddings: NDArray[np.float32] | None  # [T, D]
    lines: list[Line]
    confirmed: frozenset[str]


class Ending(NamedTuple):
    t: float = math.inf  # what was stored after it belongs to the next run
    doubt: str | None = None  # why nothing can be held against the run


class WholeModel(NamedTuple):
    """A model with the demonstrations that it holds. They are large, and are fetched only to be stored, once."""

    digest: str
    content: Callable[[], bytes]


def keep_procedure(database: Database, procedure: Procedure) -> str:
    """Stores it unless it is there already, and gives its hash."""
    definition = json.dumps(procedure.to_dict(), sort_keys=True)
    digest = hashlib.sha256(definition.encode()).hexdigest()
    if not database.rows("SELECT 1 FROM procedures WHERE hash = ?", digest):
        database.insert("procedures", [{"hash": digest, "name": procedure.name, "definition": definition}])
        database.insert("steps", [_step_row(digest, position, step) for position, step in enumerate(procedure.steps)])
    return digest


def keep_model(database: Database, model: bytes, whole: WholeModel | None = None) -> str:
    """Its hash is that of the whole file."""
    digest = whole.digest if whole else hashlib.sha256(model).hexdigest()
    if not database.rows("SELECT 1 FROM models WHERE hash = ?", digest):
        database.insert("models", [{"hash": digest, "content": model}])
    if whole and not database.rows("SELECT 1 FROM whole_models WHERE hash = ?", digest):
        database.insert("whole_models", [{"hash": digest, "content": whole.content()}])
    return digest


def _step_row(procedure_hash: str, position: int, step: Step) -> Row:
    same = ("id", "text", "optional", "min_seconds", "max_seconds", "one_of", "wait", "confirm", "critical", "closing")
    return {
        "procedure_hash": procedure_hash,
        "position": position,
        "prerequisites": list(step.after),
        "min_repeat": step.repeat[0],
        "max_repeat": step.repeat[1],
        "question": step.check,
        **{name: getattr(step, name) for name in same},
    }


def run_row(database: Database, run: str) -> Row:
    rows = database.rows("SELECT * FROM runs WHERE id = ?", run)
    if not rows:
        raise _no_such_run(database, run)
    return rows[0]


def resolve_run(database: Database, text: str) -> str:
    if text == "last":
        rows = database.rows("SELECT id FROM runs ORDER BY number DESC LIMIT 1")
        if not rows:
            raise StorageError(f"{database.path}: no runs are stored")
        return rows[0]["id"]
    matches = [row["id"] for row in database.rows("SELECT id FROM runs WHERE instr(id, ?) = 1 ORDER BY id", text)]
    if not text or not matches:
        raise _no_such_run(database, text)
    if len(matches) > 1 and matches[0] != text:
        shown = ", ".join(map(repr, matches[:CANDIDATES_SHOWN])) + ", ..." * (len(matches) > CANDIDATES_SHOWN)
        raise StorageError(f"{database.path}: {len(matches)} runs begin with {text!r} ({shown}); give more of the id")
    return matches[0]


def _no_such_run(database: Database, run: str) -> StorageError:
    return NotFoundError(f"{database.path}: no run {run!r}; `stepwatch report` lists them")


def stored_ending(database: Database, run: str) -> Ending:
    rows = database.rows("SELECT t, doubt FROM endings WHERE run = ? ORDER BY t LIMIT 1", run)
    return Ending(**rows[0]) if rows else Ending()


def matrix_of(rows: Sequence[Row], column: str) -> NDArray[np.float32]:
    """[T, K] from a column of blobs of one length; [0, 0] with no rows."""
    import numpy as np

    numbers = np.frombuffer(bytearray().join(row[column] for row in rows), BLOB_DTYPE)
    return numbers.reshape(len(rows), len(numbers) // max(len(rows), 1))


def load_run(database: Database, run: str) -> StoredRun:
    """Without what was stored after its ending, which belongs to the next run."""
    import numpy as np

    status = true_status(database, run, run_row(database, run)["status"])
    row = run_row(database, run)  # after the status, so that an ended run comes with its last duration
    (procedure,) = database.rows("SELECT definition FROM procedures WHERE hash = ?", row["procedure_hash"])
    (model,) = database.rows("SELECT content FROM models WHERE hash = ?", row["model_hash"])
    until = stored_ending(database, run).t
    evidence = database.rows("SELECT * FROM evidence WHERE run = ? AND t <= ? ORDER BY t, id", run, until)
    if len({len(seen["scores"]) for seen in evidence}) > 1:
        raise StorageError(f"{database.path}: the scores of run {run!r} differ in width")
    lines = database.rows("SELECT start, end, text FROM lines WHERE run = ? AND t <= ? ORDER BY id", run, until)
    confirmed = database.rows("SELECT step FROM confirmations WHERE run = ?", run)
    return StoredRun(
        run=run,
        procedure=Procedure.from_dict(json.loads(procedure["definition"])),
        model=model["content"],
        status=status,
        notes=json.loads(row["notes"]),
        times=np.array([seen["t"] for seen in evidence], np.float64),
        strangeness=np.array([seen["strangeness"] for seen in evidence], np.float64),
        stir=np.array([seen["stir"] for seen in evidence], np.float64),
        scores=matrix_of(evidence, "scores"),
        embeddings=matrix_of(evidence, "embedding") if evidence and evidence[0]["embedding"] else None,
        lines=[Line(**line) for line in lines],
        views=[seen["view"] for seen in evidence],
        confirmed=frozenset(confirmation["step"] for confirmation in confirmed),
        **{name: row[name] for name in ("source", "station", "camera", "started_at", "duration", "dropped_frames")},
    )
