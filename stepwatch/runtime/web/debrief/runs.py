"""One run: as JSON, as a page and as a file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from stepwatch.pipelines.account import Account, account_of
from stepwatch.protocols.errors import StorageError
from stepwatch.runtime.web.debrief.offers import Offers, offers_for
from stepwatch.runtime.web.pages import page
from stepwatch.runtime.web.report_file import run_html
from stepwatch.runtime.web.site import TheSite
from stepwatch.runtime.web.task_worker import Progress
from stepwatch.runtime.web.tasks import Task
from stepwatch.runtime.web.timeline import Timeline
from stepwatch.storage import Store

DEBRIEFING = "debrief"

WantedRevision = Annotated[int | None, Query(ge=1, lt=2**31, description="The latest, if left out")]

api, pages = APIRouter(), APIRouter()


@dataclass(frozen=True, kw_only=True)
class RunDebrief(Account):
    offers: Offers


@api.get("/runs/{run}")
def get_run(site: TheSite, run: str, revision: WantedRevision = None) -> RunDebrief:
    """A run's report, steps and review, by its id, a unique beginning of it, or `last`."""
    account = account_of(site.store, site.store.report(site.store.resolve_run(run), revision))
    return RunDebrief(**vars(account), offers=offers_for(site.store, account))


@api.get("/runs/{run}/report.html", response_class=HTMLResponse)
def get_run_as_file(site: TheSite, run: str, revision: WantedRevision = None) -> Response:
    """The debrief as one self-contained file, as from `stepwatch report RUN --html`."""
    report = site.store.report(site.store.resolve_run(run), revision)
    saved = {"Content-Disposition": f'attachment; filename="run-{quote(report.run, safe="")}.html"'}
    return HTMLResponse("".join(run_html(site.store, report)).encode(errors="replace"), headers=saved)


@api.post("/runs/{run}/debrief", status_code=202)
def debrief_run(site: TheSite, run: str) -> Task:
    """Makes the first report of a run that has ended without one."""
    run = site.store.resolve_run(run)
    if site.store.report(run).status == "running":
        raise StorageError(f"run {run!r} is still under way, and is debriefed when it ends")
    begun = (task for task in site.tasks.unfinished(run) if task.kind == DEBRIEFING)
    database = str(site.store.database.file)
    return next(begun, None) or site.tasks.submit(DEBRIEFING, run, make_debrief, database=database, run=run)


def make_debrief(progress: Progress, database: str, run: str) -> int:
    from stepwatch.pipelines.debriefing import debrief_once

    progress("Debriefing", None)
    with Store(database, create=False) as store:
        return debrief_once(store, run).revision


@pages.get("/runs/{run}")
def debrief_page(site: TheSite, run: str, revision: WantedRevision = None) -> Response:
    whole = site.store.resolve_run(run)
    address = f"/runs/{quote(whole, safe='')}"
    if whole != run:  # so that a reload, or a link that is passed on, still shows this run
        return RedirectResponse(address + f"?revision={revision}" * bool(revision), 303)
    debrief = get_run(site, run, revision)
    return page(
        site,
        "debrief/page.html",
        account=debrief,
        timeline=Timeline(debrief),
        offers=debrief.offers,
        prefix="",
        keyframe_address=lambda keyframe: f"/api/keyframes/{keyframe}",
        demonstration_address=lambda step: f"/api{address}/usual-picture?step={quote(step, safe='')}",
    )
