"""The list of lessons, and a lesson's page at each of its stages."""

from __future__ import annotations

from dataclasses import asdict
from typing import Literal

from fastapi import APIRouter, Response

from stepwatch.pipelines.lessons.footage import LONGEST_SECONDS
from stepwatch.runtime.web.guard import LARGEST_UPLOAD
from stepwatch.runtime.web.pages import page
from stepwatch.runtime.web.tasks import Task
from stepwatch.runtime.web.teach.desk import Id, TheDesk
from stepwatch.runtime.web.teach.lessons import get_lesson, list_lessons
from stepwatch.runtime.web.teach.versions import Number, get_version
from stepwatch.runtime.web.teach.views import LessonView

Stage = Literal["steps", "aim", "demonstrations", "teach", "use"]
STAGES_OF_TASK: dict[str, list[Stage]] = {
    "add_video": ["demonstrations", "aim"],
    "propose": ["demonstrations"],
    "follow": ["use"],
}

pages = APIRouter()


@pages.get("/teach")
def lessons_page(desk: TheDesk) -> Response:
    desk.sweep()
    return page(desk.site, "teach/lessons.html", lessons=list_lessons(desk))


@pages.get("/teach/{lesson}")
def lesson_page(
    desk: TheDesk, lesson: Id, stage: Stage | None = None, version: Number = None, demonstration: Number = None
) -> Response:
    view = get_lesson(desk, lesson)
    stage, version = stage or _stage_reached(view), version or (view.versions[-1].number if view.versions else None)
    videos = [each for each in view.demonstrations if each.origin == "video" and not each.gone]
    asked, unchecked = [one for one in videos if one.id == demonstration], [one for one in videos if not one.checked]
    return page(
        desk.site,
        f"teach/{stage}.html",
        lesson=view,
        data=asdict(view),
        stage=stage,
        failure=view.task.error if view.task and stage in _stages_of(view.task) else None,
        videos=videos,
        opened=next(iter(asked or unchecked), None),
        version=get_version(desk, lesson, version) if version and stage in ("aim", "teach", "use") else None,
        longest_minutes=LONGEST_SECONDS // 60,
        largest_upload=LARGEST_UPLOAD,
    )


def _stage_reached(lesson: LessonView) -> Stage:
    if lesson.recording:
        return "demonstrations"
    if lesson.task and (lesson.task.error or not lesson.task.over):
        return _stages_of(lesson.task)[0]
    return "teach" if lesson.versions else "demonstrations" if lesson.demonstrations else "steps"


def _stages_of(task: Task) -> list[Stage]:
    """Those that start it, and tell of its failure."""
    return STAGES_OF_TASK.get(task.kind, ["teach"])
