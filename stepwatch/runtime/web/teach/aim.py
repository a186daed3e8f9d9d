"""The API of the work area, and of what the encoder sees."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Body, Query, Response

from stepwatch.pipelines.lessons.footage import LONGEST_SECONDS, still_of
from stepwatch.pipelines.lessons.standing import change_area
from stepwatch.protocols.errors import NotFoundError, StationError
from stepwatch.runtime.web.teach.desk import LARGEST_ID, Id, TheDesk
from stepwatch.runtime.web.teach.views import LessonView, lesson_view
from stepwatch.storage.demonstrations import demonstrations_of, load_demonstration
from stepwatch.storage.lessons import load_lesson

api = APIRouter()
Moment = Annotated[float, Query(ge=0, le=2 * LONGEST_SECONDS, description="Seconds into the demonstration")]
SHARES = "Left, top, right and bottom, as shares of the picture"


class Png(Response):
    media_type = "image/png"


@api.put("/lessons/{lesson}/area")
def set_work_area(
    desk: TheDesk, lesson: Id, area: Annotated[list[float], Body(embed=True, max_length=4, description=SHARES)]
) -> LessonView:
    """Sets the part of the picture that the next version looks at."""
    from stepwatch.pipelines.lessons.aiming import checked_area

    change_area(desk.store, lesson, checked_area(area))
    return lesson_view(desk, lesson)


@api.get("/lessons/{lesson}/preview", response_class=Png)
def preview_input(
    desk: TheDesk,
    lesson: Id,
    camera: str | None = None,
    demonstration: Annotated[int | None, Query(ge=1, le=LARGEST_ID)] = None,
    t: Moment = 0,
    area: Annotated[list[float] | None, Query(max_length=4, description=SHARES)] = None,
) -> Response:
    """The encoder's input at its true size, from a camera or from a demonstration's frame."""
    from stepwatch.pipelines.keyframes import from_jpeg
    from stepwatch.pipelines.lessons.aiming import checked_area, encoder_for, preview

    found = load_lesson(desk.store, lesson)
    if demonstration:
        pixels = from_jpeg(still_of(load_demonstration(desk.store, demonstration), t).read_bytes())
    elif camera is None:
        raise NotFoundError("name a camera or a demonstration")
    elif (newest := desk.site.running_station().picture(camera)) is not None:
        pixels = newest
    else:
        raise StationError("the camera gives no picture just now")
    return Png(preview(pixels, encoder_for(demonstrations_of(desk.store, found)), checked_area(area or found.area)))
