"""A lesson as the API gives it and the pages show it."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any

from stepwatch.pipelines.lessons.standing import changes_since
from stepwatch.pipelines.lessons.steps import Order, rows_of, unshown
from stepwatch.pipelines.lessons.timing import times_in
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Segment
from stepwatch.runtime.web.tasks import Task
from stepwatch.runtime.web.teach.desk import Desk
from stepwatch.storage.demonstrations import Demonstration, Origin, demonstrations_of
from stepwatch.storage.lessons import load_lesson
from stepwatch.storage.switches import Place, places_of
from stepwatch.storage.versions import Version, versions_of


@dataclass(frozen=True)
class LessonStep:
    id: str
    text: str
    optional: bool
    order: Order
    after: list[str]
    watched: bool  # whether a camera is meant to see it
    owed: bool  # and every correct run shows it
    also: list[str]  # in words, what the editor keeps but cannot change


@dataclass(frozen=True)
class LessonDemonstration:
    id: int
    name: str
    origin: Origin
    run: str | None
    duration: float
    segments: list[Segment]
    checked: bool
    untimed: list[str]  # the texts of steps that every run has, and this has no time for
    gone: bool  # its files


@dataclass(frozen=True)
class LessonVersion:
    number: int
    made_at: str
    demonstrations: int
    reliable: int  # steps
    followed: int


@dataclass(frozen=True)
class RecordingUnderWay:
    camera: str
    seconds: float


@dataclass(frozen=True)
class LessonView:
    id: int
    name: str
    steps: list[LessonStep]
    stamp: str  # of the name and the steps
    area: list[float]
    demonstrations: list[LessonDemonstration]
    versions: list[LessonVersion]
    changed: list[str]  # since the newest version
    switches: list[Place]
    not_in_use: list[str]  # why the station cannot follow a switch
    cameras: list[str]
    recording: RecordingUnderWay | None
    task: Task | None  # the newest


def lesson_view(desk: Desk, id: int) -> LessonView:
    store, station, recording = desk.store, desk.site.station, desk.recordings.get(id)
    task = desk.newest.get(id)
    task = task and Task(**vars(task))  # as it was before the rest is read, so that "done" is never early
    lesson = load_lesson(store, id)
    shown, versions = demonstrations_of(store, lesson), versions_of(store, id)
    status: dict[str, Any] = station.status() if station else {"cameras": [], "problems": []}
    names = {f"of {version.procedure.name!r} is not in use" for version in versions}
    return LessonView(
        id=id,
        name=lesson.procedure.name,
        steps=steps_view(lesson.procedure),
        stamp=lesson.stamp,
        area=list(lesson.area),
        demonstrations=[_demonstration(lesson.procedure, each) for each in shown],
        versions=[_version(each) for each in versions],
        changed=changes_since(versions[-1], lesson, shown) if versions else [],
        switches=places_of(store, id),
        not_in_use=[each for each in status["problems"] if any(name in each for name in names)],
        cameras=list(status["cameras"]),
        recording=RecordingUnderWay(recording.camera, time.monotonic() - recording.began) if recording else None,
        task=task,
    )


def steps_view(procedure: Procedure) -> list[LessonStep]:
    return [
        LessonStep(
            step.id, step.text, step.optional, row.order, list(step.after), step.visible, _owed(step), unshown(step)
        )
        for step, row in zip(procedure.steps, rows_of(procedure), strict=True)
    ]


def _owed(step: Step) -> bool:
    return step.visible and not (step.optional or step.one_of)


def _demonstration(procedure: Procedure, shown: Demonstration) -> LessonDemonstration:
    timed = {segment.step for segment in shown.segments}
    return LessonDemonstration(
        id=shown.id,
        name=shown.name,
        origin=shown.origin,
        run=shown.run,
        duration=shown.duration,
        segments=times_in(procedure, shown),
        checked=shown.checked,
        untimed=[step.text for step in procedure.steps if _owed(step) and step.id not in timed],
        gone=not shown.file.is_file(),
    )


def _version(version: Version) -> LessonVersion:
    grades = [step["grade"] for step in version.coaching["steps"]]
    count = len(version.taught_from)
    return LessonVersion(version.number, version.made_at, count, grades.count("reliable"), len(grades))
