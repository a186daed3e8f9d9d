"""A run's pictures and its video."""

from __future__ import annotations

from contextlib import ExitStack
from mimetypes import guess_type
from typing import Annotated, Any

from fastapi import APIRouter, Path, Response
from fastapi.responses import FileResponse
from starlette.types import Receive, Scope, Send

from stepwatch.pipelines.usual import usual_of
from stepwatch.protocols.errors import NotFoundError
from stepwatch.runtime.web.site import TheSite
from stepwatch.storage import Store
from stepwatch.storage.footage import opened_footage

JPEG, VIDEO = "image/jpeg", "video/mp4"

api = APIRouter()


def _bytes_of(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


class FootageResponse(FileResponse):
    """Holds the file open from its check until it is sent, so that no other can take its place."""

    def __init__(self, store: Store, run: str) -> None:
        self._open = ExitStack()
        footage = self._open.enter_context(opened_footage(store, run))
        guessed = guess_type(footage.name)[0] or ""  # never a page or a script, whatever the file is called
        super().__init__(footage.opened, media_type=guessed if guessed.startswith("video/") else VIDEO)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._open:
            await super().__call__(scope, receive, send)


@api.get("/keyframes/{id}", **_bytes_of(JPEG))
def get_keyframe(site: TheSite, id: Annotated[int, Path(ge=0, lt=2**63)]) -> Response:
    """The picture that a finding names as its `keyframe`."""
    return Response(site.store.keyframe(id), media_type=JPEG)


@api.get("/runs/{run}/usual-picture", **_bytes_of(JPEG))
def get_usual_picture(site: TheSite, run: str, step: str) -> Response:
    """How a step ended in a demonstration that the run's model was taught from."""
    if picture := usual_of(site.store, site.store.resolve_run(run)).pictures.get(step):
        return Response(picture, media_type=JPEG)
    raise NotFoundError(f"the run's model has no picture of step {step[:200]!r}")


@api.get("/runs/{run}/video", **_bytes_of(VIDEO))
def get_run_video(site: TheSite, run: str) -> Response:
    """The run's kept video, or the file that it followed if that is unchanged, with range requests."""
    return FootageResponse(site.store, site.store.resolve_run(run))
