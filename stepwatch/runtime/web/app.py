"""Puts the pages and their API together, behind the guard."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from stepwatch.protocols.errors import NotFoundError, StationError, StepwatchError
from stepwatch.runtime.http_server import HttpServer
from stepwatch.runtime.web import compare, debrief, general, history, live, teach
from stepwatch.runtime.web.guard import Guard
from stepwatch.runtime.web.link import StationLink
from stepwatch.runtime.web.pages import page
from stepwatch.runtime.web.site import Site
from stepwatch.storage import Store
from stepwatch.storage.database import may_pass

SECTIONS = live, debrief, history, compare, teach, general


class Refusal(BaseModel):
    error: str


@contextmanager
def serving(
    database: Path,
    listen: str | int,
    token: bytes | None,
    *,
    station: StationLink | None = None,
    vlm: bool | str = False,
) -> Iterator[HttpServer]:
    with Store(database) as store:
        site = Site(store, station, vlm)
        with closing(site.tasks), HttpServer(Guard(build_app(site, token), token), listen) as server:
            yield server


def build_app(site: Site, token: bytes | None) -> FastAPI:
    app = FastAPI(
        title="stepwatch",
        version=version("stepwatch"),
        description="Beyond this machine, or with keys, send the station's token as `Authorization: Bearer`.",
        openapi_url="/api/openapi.json",
        docs_url=None,  # both would load their scripts from the internet
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.site, app.state.token = site, token
    for section in SECTIONS:
        refused = {"model": Refusal, "description": "It was refused, and nothing was changed"}
        app.include_router(section.api, prefix="/api", responses={"4XX": refused})
        app.include_router(section.pages, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in StepwatchError, HTTPException, RequestValidationError:
        app.add_exception_handler(kind, _refusal)
    return app


def _refusal(request: Request, error: Exception) -> Response:
    status, sentence = _explained(error)
    sentence = sentence.removeprefix(f"{request.app.state.site.store.path}: ").encode(errors="replace").decode()
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": sentence}, status)
    return page(request.app.state.site, "error.html", status=status, sentence=sentence)


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return 422, f"{'.'.join(map(str, first['loc'][1:] or first['loc']))}: {first['msg']}"
    if isinstance(error, NotFoundError):
        return 404, str(error)
    return 503 if may_pass(error) else 409 if isinstance(error, StationError) else 400, str(error)
