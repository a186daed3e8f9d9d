"""Puts the pages and their API together, behind the guard."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from stepwatch.protocols.errors import NotFoundError, StationError, StepwatchError
from stepwatch.runtime.http_server import HttpServer
from stepwatch.runtime.web import compare, debrief, general, history, live, teach
from stepwatch.runtime.web.guard import Guard
from stepwatch.runtime.web.link import StationLink
from stepwatch.runtime.web.pages import page
from stepwatch.runtime.web.site import Site, inode_of
from stepwatch.storage import Store
from stepwatch.storage.database import may_pass

SECTIONS = live, debrief, history, compare, teach, general
# Spelled out, since FastAPI would give a model the media type of each route's own answer, such as a picture's.
REFUSAL = {
    "application/json": {
        "schema": {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
    }
}
REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "It was refused, and nothing was changed", "content": REFUSAL},
    503: {"description": "The database is locked or read-only, or its disk is full", "content": REFUSAL},
}


@contextmanager
def serving(
    database: Path,
    listen: str | int,
    token: bytes | None,
    *,
    station: StationLink | None = None,
    vlm: bool | str = False,
) -> Iterator[HttpServer]:
    # One that is there may be a backup or a read-only archive, and is opened as `stepwatch report` would.
    with Store(database, create=not (database.is_file() and database.stat().st_size)) as store:
        site = Site(store, station, vlm)
        app = build_app(site, token)
        app.openapi()  # now, and not in a request while cameras run: it holds the interpreter's lock for long
        with closing(site.tasks), HttpServer(Guard(app, token), listen) as server:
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
    app.state.site, app.state.token, app.state.inode = site, token, inode_of(site.store)
    described = [Depends(HTTPBearer(auto_error=False))] if token else []  # it is the guard that asks for it
    for section in SECTIONS:
        app.include_router(section.api, prefix="/api", responses=REFUSALS, dependencies=described)
        app.include_router(section.pages, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in StepwatchError, HTTPException, RequestValidationError:
        app.add_exception_handler(kind, _refusal)
    return app


def _refusal(request: Request, error: Exception) -> Response:
    status, sentence = _explained(error)
    sentence = sentence.removeprefix(f"{request.app.state.site.store.path}: ").encode(errors="replace").decode()
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": sentence}, status, getattr(error, "headers", None))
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
