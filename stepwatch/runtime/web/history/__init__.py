"""The history page."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from stepwatch.engines.comparing import MOST_RUNS
from stepwatch.pipelines.exporting import runs_csv
from stepwatch.protocols.errors import StorageError
from stepwatch.runtime.web.history.filters import TheSelection, query_of
from stepwatch.runtime.web.pages import page as html_page
from stepwatch.runtime.web.site import TheSite
from stepwatch.storage.history.calendar import zone_named
from stepwatch.storage.history.figures import Figures, figures
from stepwatch.storage.history.listing import PAGE_RUNS, RunPage, page_of_runs
from stepwatch.storage.history.selection import Choices, Selection, choices, selected_runs

LARGEST_PAGE = 500
LATEST_DAYS = {"Today": 1, "7 days": 7, "30 days": 30}

PageNumber = Annotated[int, Query(ge=1)]

api, pages = APIRouter(tags=["History"]), APIRouter()


@api.get("/runs")
def list_runs(
    site: TheSite,
    selection: TheSelection,
    page: PageNumber = 1,
    size: Annotated[int, Query(ge=1, le=LARGEST_PAGE)] = PAGE_RUNS,
) -> RunPage:
    """A page of the selected runs, newest first."""
    return page_of_runs(site.store.database, selection, page, size)


@api.get("/history")
def get_history(site: TheSite, selection: TheSelection) -> Figures:
    """The selected runs' share right first time and its trend, cycle times, missed steps and false alarms."""
    return figures(site.store.database, selection)


@api.get("/history/choices")
def get_history_choices(site: TheSite, label: str = "") -> Choices:
    """The stations, cameras, procedures and labels that runs can be selected by, and the values of one label."""
    return choices(site.store.database, label)


@api.get("/history/csv", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
def export_history(site: TheSite, selection: TheSelection) -> Response:
    """The selected runs and their findings, for a spreadsheet."""
    pieces = runs_csv(site.store, selected_runs(site.store.database, selection))
    return StreamingResponse(
        pieces, media_type="text/csv", headers={"Content-Disposition": 'attachment; filename="runs.csv"'}
    )


@pages.get("/history")
def history_page(site: TheSite, selection: TheSelection, page: PageNumber = 1) -> Response:
    try:
        zone = zone_named(selection.zone)
    except StorageError:  # the browser chose it, and the page names the zone that it used instead
        selection, zone = replace(selection, zone="UTC"), zone_named("UTC")
    today = datetime.now(zone).date()
    return html_page(
        site,
        "history/history.html",
        selection=selection,
        narrowed=selection != Selection(zone=selection.zone),
        query=partial(query_of, selection),
        first_days={name: today - timedelta(days - 1) for name, days in LATEST_DAYS.items()},
        choices=get_history_choices(site, selection.label),
        figures=get_history(site, selection),
        listed=list_runs(site, selection, page),
        most_compared=MOST_RUNS,
        parse_time=datetime.fromisoformat,
    )
