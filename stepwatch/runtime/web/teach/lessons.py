"""The API of lessons and their steps."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from stepwatch.pipelines.lessons.steps import Row, edited, replace_steps, rows_of
from stepwatch.protocols.errors import ProcedureError
from stepwatch.protocols.procedure import MAX_STEPS, Procedure
from stepwatch.protocols.procedure.reader import MAX_FILE_BYTES, import_text
from stepwatch.runtime.web.teach.desk import Id, TheDesk
from stepwatch.runtime.web.teach.views import LessonStep, LessonView, lesson_view, steps_view
from stepwatch.storage import lessons

UNNAMED = "New procedure"

api = APIRouter()
Name = Annotated[str, Field(max_length=200)]


class PastedSteps(BaseModel):
    text: Annotated[str, Field(max_length=MAX_FILE_BYTES, description="A list, Markdown, cells, JSON or YAML")]
    name: Name = Field("", description="In place of the text's own")


class EditedSteps(BaseModel):
    name: Annotated[str, Field(max_length=MAX_FILE_BYTES)]
    steps: Annotated[list[Row], Field(max_length=MAX_STEPS)]
    stamp: Name | None = Field(None, description="The lesson's when it was read; another since then is refused")


@dataclass(frozen=True)
class UnderstoodSteps:
    name: str
    steps: list[LessonStep]
    remarks: list[str]  # what was left out, and what was proposed


@api.post("/steps")
def understand_steps(pasted: PastedSteps) -> UnderstoodSteps:
    """How a text would be understood; nothing is stored."""
    procedure, remarks = _read(pasted, UNNAMED)
    return UnderstoodSteps(procedure.name, steps_view(procedure), remarks)


@api.get("/lessons")
def list_lessons(desk: TheDesk) -> list[lessons.LessonSummary]:
    """Every lesson, newest first."""
    return lessons.summaries(desk.store)


@api.post("/lessons", status_code=201)
def start_lesson(desk: TheDesk, pasted: PastedSteps) -> LessonView:
    """Starts a lesson from the text of its steps."""
    taken = {each.name for each in lessons.summaries(desk.store)}  # a switch takes the place of one of the same name
    name = next(name for n in itertools.count(1) if (name := UNNAMED + f" {n}" * (n > 1)) not in taken)
    return lesson_view(desk, lessons.add_lesson(desk.store, _read(pasted, name)[0]).id)


@api.get("/lessons/{lesson}")
def get_lesson(desk: TheDesk, lesson: Id) -> LessonView:
    """A lesson with its steps, demonstrations, versions and switches."""
    return lesson_view(desk, lesson)


@api.put("/lessons/{lesson}/steps")
def edit_steps(desk: TheDesk, lesson: Id, edit: EditedSteps) -> LessonView:
    """Rewords, adds, removes and reorders steps; one that is given with its `id` keeps its other keys and its times."""
    with desk.store.database.transaction():
        if edit.stamp not in (None, (found := lessons.load_lesson(desk.store, lesson)).stamp):
            raise ProcedureError(
                "the steps were changed elsewhere meanwhile, so these were not saved; load the page again"
            )
        lessons.set_procedure(desk.store, lesson, edited(found.procedure, edit.name, edit.steps))
    return lesson_view(desk, lesson)


@api.put("/lessons/{lesson}/text")
def paste_steps(desk: TheDesk, lesson: Id, pasted: PastedSteps) -> LessonView:
    """Replaces the steps with those of a text."""
    replace_steps(desk.store, lesson, _read(pasted, lessons.load_lesson(desk.store, lesson).procedure.name)[0])
    return lesson_view(desk, lesson)


@api.delete("/lessons/{lesson}", status_code=204)
def delete_lesson(desk: TheDesk, lesson: Id) -> None:
    """Deletes a lesson with its demonstrations and versions, and switches it off; its runs stay."""
    desk.discard_recording(lesson)
    for task in desk.site.tasks.unfinished(str(lesson)):
        desk.site.tasks.cancel(task.id)
    lessons.delete_lesson(desk.store, lesson)
    if desk.site.station:
        desk.site.station.reload_procedures()


def _read(pasted: PastedSteps, default_name: str) -> tuple[Procedure, list[str]]:
    procedure, remarks = import_text("\n".join(pasted.text.splitlines()), default_name)  # clipboards have odd breaks
    if pasted.name.strip():
        procedure = edited(procedure, pasted.name, rows_of(procedure))
    return procedure, [f"Line {line}: {kind}{':' * (kind == 'note')} {text}" for line, kind, text in remarks]
