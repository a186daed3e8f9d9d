"""The API of a lesson's versions: teaching one, judging it, trying it and switching it on."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from stepwatch.pipelines.lessons.reliability import Reliability, reliability
from stepwatch.pipelines.lessons.standing import refuse_unless_teachable
from stepwatch.protocols.display import printable
from stepwatch.protocols.errors import NotFoundError, StationError
from stepwatch.protocols.procedure.writer import to_yaml
from stepwatch.runtime.web.tasks import Task
from stepwatch.runtime.web.teach import work
from stepwatch.runtime.web.teach.demonstrations import Jpeg
from stepwatch.runtime.web.teach.desk import LARGEST_ID, Desk, Id, TheDesk
from stepwatch.runtime.web.teach.uploads import A_VIDEO, FileName, received
from stepwatch.storage import Store, switches, versions
from stepwatch.storage.lessons import load_lesson

if TYPE_CHECKING:
    from stepwatch.engines.model import Pictures

VERSION = "/lessons/{lesson}/versions/{version}"

api = APIRouter()
Number = Annotated[int | None, Query(ge=1, le=LARGEST_ID)]


class Switching(BaseModel):
    version: Annotated[int, Field(ge=1, le=LARGEST_ID)]
    camera: Annotated[str | None, Field(min_length=1, max_length=1000)] = None


@dataclass(frozen=True)
class VersionView:
    reliability: Reliability
    rehearsal: dict[str, Any] | None  # as `stepwatch rehearse --json`
    area: list[float]
    pictured: list[str]  # the steps that have a picture
    has_view: bool


@api.post("/lessons/{lesson}/versions", status_code=202)
def teach_lesson(desk: TheDesk, lesson: Id) -> Task:
    """Teaches a new version, unless nothing has changed since the newest; it is not switched on."""
    refuse_unless_teachable(desk.store, load_lesson(desk.store, lesson))
    return desk.submit(lesson, work.teach)


@api.get(VERSION)
def get_version(desk: TheDesk, lesson: Id, version: Id, against: Number = None) -> VersionView:
    """How reliable each step is, beside the earlier version that is switched on, or else the one before."""
    store = desk.store
    found = versions.load_version(store, lesson, version)
    before = [number for number in versions.numbers_of(store, lesson) if number < version]
    in_use = [place.version for place in switches.places_of(store, lesson) if place.version < version]
    against = against or max(in_use or before, default=None)
    earlier, pictures = versions.load_version(store, lesson, against) if against else None, _pictures_of(store, found)
    return VersionView(
        reliability(found, earlier), found.rehearsal, found.area, list(pictures.steps), bool(pictures.view)
    )


@api.delete(VERSION, status_code=204)
def delete_version(desk: TheDesk, lesson: Id, version: Id) -> None:
    """Deletes a version that is not switched on."""
    versions.delete_version(desk.store, lesson, version)


@api.get(f"{VERSION}/picture", response_class=Jpeg)
def get_taught_picture(desk: TheDesk, lesson: Id, version: Id, step: str | None = None) -> Response:
    """A step's picture from the demonstrations, or with no step the whole view."""
    pictures = _pictures_of(desk.store, versions.load_version(desk.store, lesson, version))
    if jpeg := pictures.view if step is None else pictures.steps.get(step):
        return Jpeg(jpeg)
    raise NotFoundError(f"version {version} has no such picture")


@api.get(f"{VERSION}/model", response_class=Response)
def download_model(desk: TheDesk, lesson: Id, version: Id) -> Response:
    """The model file, for `--model`."""
    content = versions.model_of(desk.store, lesson, version)
    return _download(content, "application/octet-stream", f"lesson-{lesson}-v{version}.model")


@api.get(f"{VERSION}/procedure", response_class=Response)
def download_procedure(desk: TheDesk, lesson: Id, version: Id) -> Response:
    """The procedure that it was taught for, as YAML."""
    text = to_yaml(versions.load_version(desk.store, lesson, version).procedure)
    return _download(text.encode(), "application/yaml", f"lesson-{lesson}-v{version}.yaml")


@api.post(f"{VERSION}/rehearsal", status_code=202)
def rehearse_version(desk: TheDesk, lesson: Id, version: Id) -> Task:
    """Finds out which mistakes it would catch, and keeps that with the version."""
    versions.load_version(desk.store, lesson, version)
    return desk.submit(lesson, work.rehearse, version=version)


@api.post(f"{VERSION}/runs/upload", status_code=202, openapi_extra=A_VIDEO)
async def try_on_video(desk: TheDesk, request: Request, lesson: Id, version: Id, name: FileName = "video") -> Task:
    """Follows the video in the body as a stored run, which is the task's result."""
    await run_in_threadpool(versions.load_version, desk.store, lesson, version)
    scratch = await received(request, desk.store, printable(name))
    return await run_in_threadpool(desk.submit, lesson, work.follow, scratch, version=version, name=printable(name))


@api.put("/lessons/{lesson}/switch")
def switch_on(desk: TheDesk, lesson: Id, switching: Switching) -> list[switches.Place]:
    """Switches a version on at a camera, or restores an earlier one; a run under way keeps its model."""
    cameras = desk.site.station.status()["cameras"] if desk.site.station else None
    if cameras is not None and switching.camera not in (None, *cameras):
        raise StationError(f"there is no camera {switching.camera!r}; the cameras are {', '.join(cameras)}")
    switches.switch_on(desk.store, lesson, switching.version, switching.camera)
    return _switched(desk, lesson)


@api.delete("/lessons/{lesson}/switch")
def switch_off(desk: TheDesk, lesson: Id, camera: str | None = None) -> list[switches.Place]:
    """Switches the lesson off at a camera, which goes back to what its configuration names."""
    switches.switch_off(desk.store, load_lesson(desk.store, lesson).id, camera)
    return _switched(desk, lesson)


def _switched(desk: Desk, lesson: int) -> list[switches.Place]:
    if desk.site.station:
        desk.site.station.reload_procedures()
    return switches.places_of(desk.store, lesson)


def _pictures_of(store: Store, version: versions.Version) -> Pictures:
    return _pictures(store, version.lesson, version.number, version.model_hash)


@lru_cache(4)
def _pictures(store: Store, lesson: int, number: int, _model_hash: str) -> Pictures:
    """Kept, since a page asks for each step's, and a model is large."""
    from stepwatch.engines.model_file import pictures_from_bytes

    return pictures_from_bytes(versions.model_of(store, lesson, number))


def _download(content: bytes, media_type: str, name: str) -> Response:
    return Response(content, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'})
