"""The API of demonstrations: from an upload, a camera or a reviewed run, and their step times."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool

from stepwatch.pipelines.lessons.footage import still_of
from stepwatch.pipelines.lessons.standing import refuse_if_gone
from stepwatch.pipelines.lessons.timing import check_times, video_demonstration
from stepwatch.protocols.display import printable
from stepwatch.protocols.report import Segment
from stepwatch.runtime.web.tasks import Task
from stepwatch.runtime.web.teach import work
from stepwatch.runtime.web.teach.aim import Moment
from stepwatch.runtime.web.teach.desk import Id, TheDesk
from stepwatch.runtime.web.teach.uploads import A_VIDEO, FileName, received
from stepwatch.storage import demonstrations
from stepwatch.storage.lessons import load_lesson

MOST_SEGMENTS = 2000

api = APIRouter()


class Jpeg(Response):
    media_type = "image/jpeg"


@api.post("/lessons/{lesson}/demonstrations/upload", status_code=202, openapi_extra=A_VIDEO)
async def upload_demonstration(desk: TheDesk, request: Request, lesson: Id, name: FileName = "video") -> Task:
    """Adds the video in the body as a demonstration, and proposes its step times."""
    await run_in_threadpool(lambda: demonstrations.refuse_if_full(desk.store, load_lesson(desk.store, lesson).id))
    scratch = await received(request, desk.store, printable(name))
    return await run_in_threadpool(desk.submit, lesson, work.add_video, scratch, name=printable(name))


@api.post("/lessons/{lesson}/recording", status_code=204)
def start_recording(desk: TheDesk, lesson: Id, camera: Annotated[str, Body(embed=True, max_length=1000)]) -> None:
    """Starts to record a demonstration; no run begins at that camera meanwhile."""
    desk.start_recording(lesson, camera)


@api.post("/lessons/{lesson}/recording/stop", status_code=202)
def keep_recording(desk: TheDesk, lesson: Id) -> Task:
    """Stops the recording, adds it as a demonstration, and proposes its step times."""
    return desk.keep_recording(lesson)


@api.delete("/lessons/{lesson}/recording", status_code=204)
def discard_recording(desk: TheDesk, lesson: Id) -> None:
    """Stops the recording, and keeps nothing of it."""
    desk.discard_recording(lesson)


@api.post("/runs/{run}/demonstration", status_code=202)
def use_as_demonstration(desk: TheDesk, run: str) -> Task:
    """Adds a reviewed run to the lesson that the task is `about`, and teaches a version, which is not switched on."""
    from stepwatch.pipelines.lessons.from_runs import add_run

    with desk.lock:
        return desk.submit(add_run(desk.store, run), work.teach)


@api.get("/demonstrations/{demonstration}/frame", response_class=Jpeg)
def get_demonstration_frame(desk: TheDesk, demonstration: Id, t: Moment = 0) -> Response:
    """The frame nearest to a moment; there are four a second."""
    return Jpeg(still_of(demonstrations.load_demonstration(desk.store, demonstration), t).read_bytes())


@api.get("/demonstrations/{demonstration}/video", response_class=FileResponse)
def get_demonstration_video(desk: TheDesk, demonstration: Id) -> Response:
    """The copy that was kept, as MP4."""
    refuse_if_gone([shown := video_demonstration(desk.store, demonstration)])
    return FileResponse(shown.file, media_type="video/mp4")


@api.put("/demonstrations/{demonstration}/segments", status_code=204)
def check_step_times(
    desk: TheDesk, demonstration: Id, segments: Annotated[list[Segment], Body(embed=True, max_length=MOST_SEGMENTS)]
) -> None:
    """Stores step times as checked by a person, so that teaching believes them."""
    check_times(desk.store, demonstration, segments)


@api.post("/demonstrations/{demonstration}/proposal", status_code=202)
def propose_step_times(desk: TheDesk, demonstration: Id) -> Task:
    """Proposes its step times anew, in place of any that were checked."""
    refuse_if_gone([shown := video_demonstration(desk.store, demonstration)])
    demonstrations.set_segments(desk.store, demonstration, shown.segments, checked=False)
    return desk.submit(shown.lesson, work.propose)


@api.post("/lessons/{lesson}/proposals", status_code=202)
def propose_unchecked_times(desk: TheDesk, lesson: Id) -> Task:
    """Proposes the step times of every video that nobody has checked, guided by those that are checked."""
    return desk.submit(load_lesson(desk.store, lesson).id, work.propose)


@api.delete("/demonstrations/{demonstration}", status_code=204)
def remove_demonstration(desk: TheDesk, demonstration: Id) -> None:
    """Removes it with its files; versions that were taught from it stay as they are."""
    demonstrations.remove_demonstration(desk.store, demonstration)
