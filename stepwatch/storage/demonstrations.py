"""A lesson's demonstrations. Each has a folder of files, and a row that is written once they are whole."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from stepwatch.protocols.errors import NotFoundError, StorageError
from stepwatch.protocols.report import Segment
from stepwatch.storage.database import Row
from stepwatch.storage.lessons import Lesson, load_lesson, made_folder

if TYPE_CHECKING:
    from stepwatch.storage.store import Store

MOST_DEMONSTRATIONS = 40
Origin = Literal["video", "run", "model"]


@dataclass(frozen=True)
class Demonstration:
    id: int
    lesson: int
    name: str
    origin: Origin  # only a video has pictures; the others are embeddings
    file: Path
    run: str | None
    duration: float
    segments: list[Segment]
    checked: bool  # by a person; otherwise the segments are only proposed, and are not taught from
    made_at: str

    @property
    def stamp(self) -> str:
        """Changes with what a teaching would be told of it."""
        return hashlib.sha256(_as_text(self.segments if self.checked else []).encode()).hexdigest()[:12]


def refuse_if_full(store: Store, lesson: int) -> None:
    if len(store.database.rows("SELECT id FROM demonstrations WHERE lesson = ?", lesson)) >= MOST_DEMONSTRATIONS:
        raise StorageError(f"a lesson holds at most {MOST_DEMONSTRATIONS} demonstrations; remove one")


def add_demonstration(
    store: Store,
    lesson: Lesson,
    file: Path,
    *,
    name: str,
    origin: Origin,
    duration: float,
    run: str | None = None,
    segments: Sequence[Segment] = (),
    checked: bool = False,
) -> int:
    """`file` lies in a folder of its own, with a random name, which is moved into the lesson's."""
    row = {"lesson": lesson.id, "name": name, "origin": origin, "run": run, "duration": duration, "checked": checked}
    with store.database.transaction():
        load_lesson(store, lesson.id)
        refuse_if_full(store, lesson.id)
        row |= {"file": f"{file.parent.name}/{file.name}", "segments": _as_text(segments)}
        store.database.insert("demonstrations", [row])
        file.parent.rename(made_folder(store, lesson) / file.parent.name)
        return store.database.rows("SELECT max(id) AS id FROM demonstrations")[0]["id"]


def demonstrations_of(store: Store, lesson: Lesson) -> list[Demonstration]:
    rows = store.database.rows("SELECT * FROM demonstrations WHERE lesson = ? ORDER BY id", lesson.id)
    return [_demonstration(lesson, row) for row in rows]


def load_demonstration(store: Store, id: int) -> Demonstration:
    if rows := store.database.rows("SELECT * FROM demonstrations WHERE id = ?", id):
        return _demonstration(load_lesson(store, rows[0]["lesson"]), rows[0])
    raise NotFoundError(f"there is no demonstration {id}")


def demonstration_from(store: Store, run: str) -> Demonstration | None:
    rows = store.database.rows("SELECT id FROM demonstrations WHERE run = ?", run)
    return load_demonstration(store, rows[0]["id"]) if rows else None


def demonstrations_named(store: Store, name: str) -> list[Demonstration]:
    """Of those without video, in every lesson."""
    rows = store.database.rows("SELECT id FROM demonstrations WHERE name = ? AND origin != 'video' ORDER BY id", name)
    return [load_demonstration(store, row["id"]) for row in rows]


def set_segments(store: Store, id: int, segments: Sequence[Segment], *, checked: bool) -> None:
    store.database.execute(
        "UPDATE demonstrations SET segments = ?, checked = ? WHERE id = ?", _as_text(segments), checked, id
    )


def propose_segments(store: Store, shown: Demonstration, segments: Sequence[Segment]) -> None:
    """Not over those that a person has checked meanwhile."""
    limits = [*(each.start for each in segments[1:]), shown.duration]  # found ones may overlap by a frame
    cut = (Segment(one.step, max(one.start, 0), min(one.end, end)) for one, end in zip(segments, limits, strict=False))
    within = [segment for segment in cut if segment.start < segment.end]
    store.database.execute(
        "UPDATE demonstrations SET segments = ? WHERE id = ? AND NOT checked", _as_text(within), shown.id
    )


def remove_demonstration(store: Store, id: int) -> None:
    with store.database.guarded():
        if (folder := load_demonstration(store, id).file.parent).exists():
            shutil.rmtree(folder)
        store.database.execute("DELETE FROM demonstrations WHERE id = ?", id)


def _as_text(segments: Sequence[Segment]) -> str:
    return json.dumps([astuple(segment) for segment in segments])


def _demonstration(lesson: Lesson, row: Row) -> Demonstration:
    segments = [Segment(*each) for each in json.loads(row.pop("segments"))]
    return Demonstration(
        file=lesson.folder / row.pop("file"), segments=segments, checked=bool(row.pop("checked")), **row
    )
