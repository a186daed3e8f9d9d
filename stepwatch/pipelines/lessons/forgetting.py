"""What a lesson took from a run that is to be forgotten."""

from __future__ import annotations

import itertools

from stepwatch.storage import Store
from stepwatch.storage.demonstrations import demonstration_from, remove_demonstration
from stepwatch.storage.lessons import load_lesson
from stepwatch.storage.versions import versions_taught_from


def withdraw_run(store: Store, run: str) -> list[str]:
    """Removes its demonstration. Gives sentences on that, and on what remains."""
    told = []
    if shown := demonstration_from(store, run):
        remove_demonstration(store, shown.id)
        told.append(f"It is no longer a demonstration of {_named(store, shown.lesson)}.")
    for lesson, versions in itertools.groupby(versions_taught_from(store, run), lambda version: version.lesson):
        numbers = [str(version.number) for version in versions]
        told.append(
            f"Its embeddings and step times remain in version{'s' * (len(numbers) > 1)} {', '.join(numbers)} of "
            f"{_named(store, lesson)}. To be rid of them, teach again at /teach/{lesson}, delete those versions, "
            "and forget the runs that they followed."
        )
    return told


def _named(store: Store, lesson: int) -> str:
    return f"the lesson {load_lesson(store, lesson).procedure.name!r}"
