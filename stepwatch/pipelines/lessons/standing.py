"""How a lesson stands: whether it can be taught, and what has changed since it last was."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from stepwatch.protocols.errors import ModelError
from stepwatch.storage import Store
from stepwatch.storage.demonstrations import Demonstration, demonstrations_of
from stepwatch.storage.lessons import Lesson, as_text, load_lesson, set_area
from stepwatch.storage.versions import Version, refuse_if_full

AREA_IS_FIXED = (
    "the work area is fixed, since some demonstrations were kept without video; remove those first, "
    "or start a new lesson"
)


def taught_from(shown: Sequence[Demonstration]) -> list[dict[str, Any]]:
    return [{"id": each.id, "name": each.name, "stamp": each.stamp} for each in shown]


def changes_since(version: Version, lesson: Lesson, shown: Sequence[Demonstration]) -> list[str]:
    then, now = {each["id"]: each["stamp"] for each in version.taught_from}, {each.id: each.stamp for each in shown}
    changed = {
        "the steps": as_text(version.procedure) != as_text(lesson.procedure),
        "the work area": tuple(version.area) != lesson.area,
        "the demonstrations": then.keys() != now.keys(),
        "the step times": any(then[id] != now[id] for id in then.keys() & now.keys()),
    }
    return [what for what, differs in changed.items() if differs]


def refuse_unless_teachable(store: Store, lesson: Lesson) -> None:
    if not (shown := demonstrations_of(store, lesson)):
        raise ModelError("teaching needs at least one demonstration")
    refuse_if_gone(shown)
    refuse_if_full(store, lesson.id)


def refuse_if_gone(shown: Sequence[Demonstration]) -> None:
    if gone := next((each for each in shown if not each.file.is_file()), None):
        raise ModelError(
            f"the files of the demonstration {gone.name} are gone, as a backup does not hold them; "
            "put the folder of lessons back, or remove that demonstration"
        )


def change_area(store: Store, lesson: int, area: Sequence[float]) -> None:
    with store.database.transaction():
        if any(each.origin != "video" for each in demonstrations_of(store, load_lesson(store, lesson))):
            raise ModelError(AREA_IS_FIXED)
        set_area(store, lesson, area)
