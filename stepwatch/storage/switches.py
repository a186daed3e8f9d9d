"""Which version of a lesson each camera follows. A station takes it up, whichever process wrote it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stepwatch.protocols.errors import NotFoundError
from stepwatch.protocols.procedure import Procedure

if TYPE_CHECKING:
    from stepwatch.storage.store import Store


@dataclass(frozen=True)
class Switch:
    id: int
    camera: str | None  # None: the station's only camera, or every camera that has a procedure of this name
    procedure: Procedure
    model: bytes
    lesson: int
    version: int  # its number in the lesson
    made_at: str


@dataclass(frozen=True)
class Place:
    """A switch without its model."""

    id: int
    camera: str | None
    version: int


def switched_on(store: Store) -> list[Switch]:
    """One for each camera and procedure name, oldest first."""
    rows = store.database.rows(
        """SELECT switches.id, camera, procedure, content AS model, lesson, number AS version, switches.made_at
        FROM switches JOIN versions ON versions.id = switches.version JOIN version_models USING (version)
        ORDER BY switches.id"""
    )
    return [Switch(procedure=Procedure.from_dict(json.loads(row.pop("procedure"))), **row) for row in rows]


def switches_stamp(store: Store) -> tuple[int, ...]:
    """It changes whenever the switches do, since a row is never changed and an id is never given twice."""
    return tuple(row["id"] for row in store.database.rows("SELECT id FROM switches ORDER BY id"))


def places_of(store: Store, lesson: int) -> list[Place]:
    rows = store.database.rows(
        """SELECT switches.id, camera, number AS version FROM switches JOIN versions ON versions.id = version
        WHERE lesson = ? ORDER BY camera""",
        lesson,
    )
    return [Place(**row) for row in rows]


def switch_on(store: Store, lesson: int, version: int, camera: str | None) -> None:
    """In place of this lesson's other versions there, and of any of the same name. None takes every such place."""
    database = store.database
    with database.transaction():
        rows = database.rows("SELECT id, procedure FROM versions WHERE lesson = ? AND number = ?", lesson, version)
        if not rows:
            raise NotFoundError(f"lesson {lesson} has no version {version}")
        name = json.loads(rows[0]["procedure"])["name"]
        database.execute(
            """DELETE FROM switches WHERE (? IS NULL OR camera = ?)
            AND (name = ? OR version IN (SELECT id FROM versions WHERE lesson = ?))""",
            *(camera, camera, name, lesson),
        )
        database.insert("switches", [{"camera": camera, "name": name, "version": rows[0]["id"]}])


def switch_off(store: Store, lesson: int, camera: str | None) -> None:
    database = store.database
    database.execute(
        "DELETE FROM switches WHERE camera IS ? AND version IN (SELECT id FROM versions WHERE lesson = ?)",
        *(camera, lesson),
    )
