"""The compare page."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Body, Query, Response

from stepwatch.engines.comparing import MOST_RUNS
from stepwatch.engines.comparing.results import Comparison
from stepwatch.pipelines.comparing import compare_stored, words_task
from stepwatch.protocols.errors import ComparisonError, StationError
from stepwatch.runtime.web.history import PageNumber, get_history_choices, list_runs
from stepwatch.runtime.web.pages import page as html_page
from stepwatch.runtime.web.site import Site, TheSite
from stepwatch.runtime.web.tasks import Task
from stepwatch.storage.history.selection import Selection

NO_VLM = "these pages have no VLM; start `stepwatch ui` with --vlm, or give the station the key `vlm`"

Runs = Annotated[list[str], Query(default_factory=list, description=f"An id, from 2 to {MOST_RUNS} times")]

api, pages = APIRouter(tags=["Compare"]), APIRouter()


@api.get("/compare")
def compare_runs(site: TheSite, run: Runs) -> Comparison:
    """Runs of one procedure, aligned step by step: what they share, how each differs, and the odd one out."""
    return compare_stored(site.store, run)


@api.post("/compare/words", status_code=202)
def put_comparison_into_words(
    site: TheSite, runs: Annotated[list[str], Body(embed=True, max_length=MOST_RUNS)]
) -> Task:
    """Has the VLM put the differences of look into words, as a task whose result is a comparison's `vlm`."""
    if not site.vlm:
        raise StationError(NO_VLM)
    ids = [each.run for each in compare_stored(site.store, runs).runs]
    return site.tasks.submit("compare", " ".join(ids), words_task, db=str(site.store.path), runs=ids, vlm=site.vlm)


@pages.get("/compare")
def compare_page(site: TheSite, run: Runs, procedure: str = "", page: PageNumber = 1) -> Response:
    if not run:
        return _choice(site, procedure, page)
    try:
        comparison = compare_runs(site, run)
    except ComparisonError as error:
        return _choice(site, procedure, page, refusal=str(error))
    return html_page(site, "compare/compare.html", comparison=comparison)


def _choice(site: Site, procedure: str, page: int, refusal: str | None = None) -> Response:
    """Among the runs of one procedure, at first that of the newest run."""
    procedure = procedure or next((run.procedure for run in list_runs(site, Selection(), size=1).runs), "")
    return html_page(
        site,
        "compare/choice.html",
        status=400 if refusal else 200,
        refusal=refusal,
        procedure=procedure,
        procedures=get_history_choices(site).procedures,
        listed=list_runs(site, Selection(procedure=procedure), page),
        most_compared=MOST_RUNS,
    )
