"""The addresses of the live page and its API."""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from stepwatch.protocols.commands import FIELDS, read_command, shown
from stepwatch.protocols.errors import NotFoundError, StationError
from stepwatch.runtime.web.live.pictures import Pictures
from stepwatch.runtime.web.live.streams import EventStream, event_messages, view_messages
from stepwatch.runtime.web.live.view import LiveView, live_views
from stepwatch.runtime.web.pages import page
from stepwatch.runtime.web.site import TheSite

MOST_TYPES = 64

api, pages = APIRouter(tags=["Live"]), APIRouter()
_pictures = Pictures()


class CommandRequest(BaseModel):
    """A command's name, with the fields that it takes on the control socket."""

    model_config = ConfigDict(extra="forbid")

    command: str = Field(examples=list(FIELDS))
    camera: str | None = None
    procedure: str | None = None
    step: str | None = None
    run: str | None = None
    by: str | None = None
    labels: dict[str, str] | None = None
    on: StrictBool | None = None


@api.get("/status")
def get_status(site: TheSite) -> dict[str, Any]:
    """The station's status, as `stepwatch ctl status --json` prints it."""
    return site.running_station().status()


@api.post("/commands")
def send_command(site: TheSite, request: CommandRequest) -> dict[str, Any]:
    """Carries out a command, such as `start`, `stop`, `confirm` or `undo`."""
    station, command = site.running_station(), read_command(request.command, request.model_dump(exclude={"command"}))
    return station.status() if command.name == "status" else station.command(command)


@api.get("/events", response_class=EventStream)
async def stream_events(
    site: TheSite, types: Annotated[list[str] | None, Query(alias="type", max_length=MOST_TYPES)] = None
) -> Response:
    """Server-sent events: a `snapshot`, then heartbeats and each event, or those of the types given."""
    return EventStream(event_messages(site.running_station(), types or ()))


@api.get("/live")
def get_live_views(site: TheSite) -> list[LiveView]:
    """What the live page shows of each camera."""
    return live_views(site.running_station())


@api.get("/live/stream", response_class=EventStream)
async def stream_live_views(site: TheSite) -> Response:
    """Server-sent events, at least one a second: the list of /api/live, and then of the views that have changed."""
    return EventStream(view_messages(site.running_station()))


@api.get("/picture", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def get_picture(
    site: TheSite, camera: str | None = None, if_none_match: Annotated[str | None, Header()] = None
) -> Response:
    """A camera's newest whole frame, as JPEG; without a name, the first camera's."""
    station = site.running_station()
    camera = next(iter(station.status()["cameras"])) if camera is None else camera
    if (pixels := station.picture(camera)) is None:
        raise StationError(f"camera {camera} gives no pictures")
    picture = _pictures.of(camera, pixels)
    if picture.tag == if_none_match:
        return Response(status_code=304, headers={"ETag": picture.tag})
    return Response(picture.jpeg, media_type="image/jpeg", headers={"ETag": picture.tag})


@pages.get("/live")
def live_page(site: TheSite, camera: str | None = None) -> Response:
    if site.station is None:
        return page(site, "live/absent.html")
    views = get_live_views(site)
    names = [view.camera for view in views]
    if (view := next((view for view in views if camera in (None, view.camera)), None)) is None:
        raise NotFoundError(f"there is no camera {shown(camera)}; there are {', '.join(names)}")
    return page(site, "live/live.html", view=asdict(view), cameras=names)
