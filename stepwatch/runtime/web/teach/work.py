"""The tasks. Each runs in a process of its own, and only there is anything heavy imported."""

from __future__ import annotations

from pathlib import Path

from stepwatch.pipelines.lessons import Progress
from stepwatch.storage import Store


def add_video(progress: Progress, database: str, lesson: int, scratch: str, name: str) -> dict[str, int]:
    from stepwatch.pipelines.lessons import demonstrating

    with Store(database, create=False) as store:
        added = demonstrating.add_video(store, lesson, Path(scratch), name, progress)
        demonstrating.propose_times(store, lesson, progress)
    return {"demonstration": added}


def propose(progress: Progress, database: str, lesson: int) -> dict[str, int]:
    from stepwatch.pipelines.lessons.demonstrating import propose_times

    with Store(database, create=False) as store:
        propose_times(store, lesson, progress)
    return {"lesson": lesson}


def teach(progress: Progress, database: str, lesson: int) -> dict[str, int]:
    from stepwatch.pipelines.lessons.teaching import teach_lesson

    with Store(database, create=False) as store:
        return {"version": teach_lesson(store, lesson, progress)}


def rehearse(progress: Progress, database: str, lesson: int, version: int) -> dict[str, int]:
    from stepwatch.pipelines.lessons.teaching import rehearse_version

    with Store(database, create=False) as store:
        rehearse_version(store, lesson, version, progress)
    return {"version": version}


def follow(progress: Progress, database: str, lesson: int, version: int, scratch: str, name: str) -> dict[str, str]:
    from stepwatch.pipelines.lessons.trying import follow_video

    with Store(database, create=False) as store:
        return {"run": follow_video(store, lesson, version, Path(scratch), name, progress)}
