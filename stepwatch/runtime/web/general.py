"""What belongs to no one page: the front door, signing in, tasks, and the API's own description."""

from __future__ import annotations

import hmac
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from stepwatch.runtime.web.guard import session_cookie
from stepwatch.runtime.web.pages import page
from stepwatch.runtime.web.site import TheSite
from stepwatch.runtime.web.tasks import Task

SESSION_SECONDS = 400 * 86400  # the longest that browsers allow; a wall tablet should not ask again

api, pages = APIRouter(tags=["General"]), APIRouter()


@pages.get("/")
def front_door(site: TheSite) -> Response:
    if site.station:
        return RedirectResponse("/live", 303)
    return RedirectResponse("/history" if site.store.database.rows("SELECT 1 FROM runs LIMIT 1") else "/teach", 303)


@pages.get("/login")
def login_page(site: TheSite) -> Response:
    return page(site, "login.html")


@pages.get("/reference")
def reference_page(site: TheSite, request: Request) -> Response:
    sections: dict[str, list[object]] = {}
    for path, methods in request.app.openapi()["paths"].items():
        for method, operation in methods.items():
            sections.setdefault(operation["tags"][0], []).append({"method": method, "path": path, **operation})
    return page(site, "reference.html", sections=sections)


@api.post("/session", status_code=204, openapi_extra={"security": [{}]})
def sign_in(request: Request, response: Response, token: Annotated[str, Body(embed=True)]) -> None:
    """Gives a browser a cookie for the station's token."""
    if wanted := request.app.state.token:
        if not hmac.compare_digest(token.strip().encode(errors="replace"), wanted):
            raise HTTPException(401, "that is not this station's token")
        response.set_cookie(*session_cookie(wanted), max_age=SESSION_SECONDS, httponly=True, samesite="lax")


@api.get("/tasks")
def list_tasks(site: TheSite, about: str | None = None) -> list[Task]:
    """The tasks that are waiting or running."""
    return site.tasks.unfinished(about)


@api.get("/tasks/{task}")
def get_task(site: TheSite, task: str) -> Task:
    """How a task is getting on, and then its `result` or its `error`."""
    return site.tasks.get(task)


@api.delete("/tasks/{task}")
def cancel_task(site: TheSite, task: str) -> Task:
    """Stops a task."""
    return site.tasks.cancel(task)
