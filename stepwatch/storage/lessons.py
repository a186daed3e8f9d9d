"""A lesson: a procedure and its work area, with a folder for its demonstrations beside the database."""

from __future__ import annotations

import hashlib
import json
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from stepwatch.protocols.errors import NotFoundError, StorageError
from stepwatch.protocols.procedure import Procedure
from stepwatch.storage.database import Row

if TYPE_CHECKING:
    from stepwatch.storage.store import Store

MOST_LESSONS = 200
WHOLE_PICTURE = 0.0, 0.0, 1.0, 1.0


@dataclass(frozen=True)
class Lesson:
    id: int
    procedure: Procedure
    area: tuple[float, ...]
    folder: Path
    made_at: str

    @property
    def stamp(self) -> str:
        """Changes with its name and its steps."""
        return hashlib.sha256(as_text(self.procedure).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class LessonSummary:
    id: int
    name: str
    steps: int
    demonstrations: int
    newest: int | None  # this and the next are numbers of versions
    switched_on: int | None
    made_at: str


def lessons_folder(store: Store) -> Path:
    return store.database.file.with_name(f"{store.database.file.name}-lessons")


def add_lesson(store: Store, procedure: Procedure, area: Sequence[float] = WHOLE_PICTURE) -> Lesson:
    database, folder = store.database, secrets.token_hex(8)
    with database.transaction():
        if len(database.rows("SELECT id FROM lessons")) >= MOST_LESSONS:
            raise StorageError(f"there are {MOST_LESSONS} lessons, which is the most; delete one")
        database.insert("lessons", [{"folder": folder, "procedure": as_text(procedure), "area": list(area)}])
        return _lesson(store, database.rows("SELECT * FROM lessons WHERE folder = ?", folder)[0])


def load_lesson(store: Store, id: int) -> Lesson:
    if rows := store.database.rows("SELECT * FROM lessons WHERE id = ?", id):
        return _lesson(store, rows[0])
    raise NotFoundError(f"there is no lesson {id}")


def summaries(store: Store) -> list[LessonSummary]:
    """Newest first."""
    rows = store.database.rows(
        """SELECT id, json_extract(procedure, '$.name') AS name, json_array_length(procedure, '$.steps') AS steps,
            (SELECT count(*) FROM demonstrations WHERE lesson = lessons.id) AS demonstrations,
            (SELECT max(number) FROM versions WHERE lesson = lessons.id) AS newest,
            (SELECT max(number) FROM versions WHERE lesson = lessons.id AND id IN (SELECT version FROM switches))
                AS switched_on,
            made_at
        FROM lessons ORDER BY id DESC"""
    )
    return [LessonSummary(**row) for row in rows]


def set_procedure(store: Store, id: int, procedure: Procedure) -> None:
    store.database.execute("UPDATE lessons SET procedure = ? WHERE id = ?", as_text(procedure), id)


def set_area(store: Store, id: int, area: Sequence[float]) -> None:
    store.database.execute("UPDATE lessons SET area = ? WHERE id = ?", json.dumps(list(area)), id)


def made_folder(store: Store, lesson: Lesson) -> Path:
    with store.database.guarded():
        for folder in lesson.folder.parent, lesson.folder:
            folder.mkdir(mode=0o700, exist_ok=True)
    return lesson.folder


def delete_lesson(store: Store, id: int) -> None:
    """With its demonstrations, versions and switches. The files go first, so that none is left without a row."""
    database, lesson = store.database, load_lesson(store, id)
    with database.guarded():
        if lesson.folder.exists():
            shutil.rmtree(lesson.folder)
        database.rows("PRAGMA secure_delete = ON")
        database.execute("DELETE FROM lessons WHERE id = ?", id)


def as_text(procedure: Procedure) -> str:
    return json.dumps(procedure.to_dict(), sort_keys=True)


def _lesson(store: Store, row: Row) -> Lesson:
    procedure, folder = Procedure.from_dict(json.loads(row["procedure"])), Path(row["folder"]).name
    return Lesson(row["id"], procedure, tuple(json.loads(row["area"])), lessons_folder(store) / folder, row["made_at"])
