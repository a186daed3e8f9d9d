"""A lesson's versions: each is a model, with the procedure that it was taught for and what the teaching found."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from stepwatch.protocols.errors import NotFoundError, StorageError
from stepwatch.protocols.procedure import Procedure
from stepwatch.storage.database import Row
from stepwatch.storage.lessons import Lesson, as_text, load_lesson

if TYPE_CHECKING:
    from stepwatch.storage.store import Store

MOST_VERSIONS = 50


@dataclass(frozen=True)
class Version:
    lesson: int
    number: int
    procedure: Procedure
    area: list[float]
    taught_from: list[dict[str, Any]]  # each demonstration's `id`, `name` and a `stamp` of its step times
    coaching: dict[str, Any]
    rehearsal: dict[str, Any] | None
    model_hash: str
    made_at: str


def refuse_if_full(store: Store, lesson: int) -> None:
    if len(numbers_of(store, lesson)) >= MOST_VERSIONS:
        raise StorageError(f"a lesson keeps at most {MOST_VERSIONS} versions; delete an old one")


def add_version(
    store: Store, lesson: Lesson, model: bytes, coaching: dict[str, Any], taught_from: Sequence[dict[str, Any]] = ()
) -> int:
    """`lesson` is as it was when the teaching began. Gives the version's number."""
    database = store.database
    with database.transaction():
        load_lesson(store, lesson.id)
        refuse_if_full(store, lesson.id)
        (last,) = database.rows("SELECT coalesce(max(number), 0) AS number FROM versions WHERE lesson = ?", lesson.id)
        row = {
            "lesson": lesson.id,
            "number": last["number"] + 1,
            "procedure": as_text(lesson.procedure),
            "area": list(lesson.area),
            "taught_from": json.dumps(list(taught_from)),
            "coaching": json.dumps(coaching),
            "model_hash": hashlib.sha256(model).hexdigest(),
        }
        database.insert("versions", [row])
        database.execute("INSERT INTO version_models SELECT max(id), ? FROM versions", model)
    return last["number"] + 1


def versions_of(store: Store, lesson: int) -> list[Version]:
    """Oldest first."""
    rows = store.database.rows("SELECT * FROM versions WHERE lesson = ? ORDER BY number", lesson)
    return [_version(row) for row in rows]


def numbers_of(store: Store, lesson: int) -> list[int]:
    return [row["number"] for row in store.database.rows("SELECT number FROM versions WHERE lesson = ?", lesson)]


def load_version(store: Store, lesson: int, number: int) -> Version:
    return _version(_row(store, lesson, number))


def model_of(store: Store, lesson: int, number: int) -> bytes:
    with store.database.guarded():
        id = _row(store, lesson, number)["id"]
        return store.database.rows("SELECT content FROM version_models WHERE version = ?", id)[0]["content"]


def version_with_model(store: Store, model_hash: str) -> Version | None:
    rows = store.database.rows("SELECT * FROM versions WHERE model_hash = ? ORDER BY id DESC LIMIT 1", model_hash)
    return _version(rows[0]) if rows else None


def versions_taught_from(store: Store, name: str) -> list[Version]:
    rows = store.database.rows(
        """SELECT * FROM versions
        WHERE EXISTS (SELECT 1 FROM json_each(taught_from) WHERE json_extract(value, '$.name') = ?)
        ORDER BY lesson, id""",
        name,
    )
    return [_version(row) for row in rows]


def set_rehearsal(store: Store, lesson: int, number: int, rehearsal: dict[str, Any]) -> None:
    id = _row(store, lesson, number)["id"]
    store.database.execute("UPDATE versions SET rehearsal = ? WHERE id = ?", json.dumps(rehearsal), id)


def delete_version(store: Store, lesson: int, number: int) -> None:
    database = store.database
    database.rows("PRAGMA secure_delete = ON")
    with database.transaction():
        id = _row(store, lesson, number)["id"]
        if database.rows("SELECT 1 FROM switches WHERE version = ?", id):
            raise StorageError(f"version {number} is switched on; switch it off first")
        database.execute("DELETE FROM versions WHERE id = ?", id)


def _row(store: Store, lesson: int, number: int) -> Row:
    if rows := store.database.rows("SELECT * FROM versions WHERE lesson = ? AND number = ?", lesson, number):
        return rows[0]
    raise NotFoundError(f"lesson {lesson} has no version {number}")


def _version(row: Row) -> Version:
    read = {name: json.loads(row[name] or "null") for name in ("area", "taught_from", "coaching", "rehearsal")}
    procedure = Procedure.from_dict(json.loads(row["procedure"]))
    return Version(
        row["lesson"], row["number"], procedure, model_hash=row["model_hash"], made_at=row["made_at"], **read
    )
