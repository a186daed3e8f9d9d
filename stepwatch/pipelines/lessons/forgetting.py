"""What a lesson took from a run that is to be forgotten."""

from __future__ import annotations

import itertools

from stepwatch.storage import Store
from stepwatch.storage.demonstrations import demonstrations_named, remove_demonstration
from stepwatch.storage.lessons import load_lesson
from stepwatch.storage.looks import name_when_held, runs_whose_model_holds
from stepwatch.storage.versions import versions_taught_from

MOST_NAMED = 10


def withdraw_run(store: Store, run: str) -> list[str]:
    """Removes its demonstration, also where that came with a model. Gives sentences on that, and on what remains."""
    told, name = [], name_when_held(run)
    for shown in demonstrations_named(store, name):
        remove_demonstration(store, shown.id)
        told.append(f"It is no longer a demonstration of {_named(store, shown.lesson)}.")
    for lesson, versions in itertools.groupby(versions_taught_from(store, name), lambda version: version.lesson):
        numbers = [str(version.number) for version in versions]
        told.append(
            f"Its embeddings and step times remain in version{'s' * (len(numbers) > 1)} {', '.join(numbers)} of "
            f"{_named(store, lesson)}. To be rid of them, teach again at /teach/{lesson} and delete those versions."
        )
    if others := runs_whose_model_holds(store, name):
        more = f" and {len(others) - MOST_NAMED} more" * (len(others) > MOST_NAMED)
        told.append(
            "Its embeddings and step times remain in a model that was taught from it, which is stored with these runs: "
            f"{', '.join(others[:MOST_NAMED])}{more}. To be rid of them, forget those too."
        )
    return told


def _named(store: Store, lesson: int) -> str:
    return f"the lesson {load_lesson(store, lesson).procedure.name!r}"
