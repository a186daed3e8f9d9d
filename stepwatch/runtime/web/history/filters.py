"""A selection of runs, to and from an address."""

from __future__ import annotations

from dataclasses import asdict
from datetime import date
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Query
from pydantic import BeforeValidator

from stepwatch.protocols.report import Verdict
from stepwatch.storage.history.selection import Selection

MAY_BE_BLANK = BeforeValidator(lambda text: text or None)  # a form sends its empty fields too


async def _selection(
    station: str = "",
    camera: str = "",
    procedure: Annotated[str, Query(description="Its name")] = "",
    label: Annotated[str, Query(description="A label's name. Alone, the runs that have that label")] = "",
    value: Annotated[str, Query(description="A label's value. Alone, of any label")] = "",
    verdict: Annotated[Verdict | None, MAY_BE_BLANK, Query(description="The debrief's, before any review")] = None,
    since: Annotated[date | None, MAY_BE_BLANK, Query(description="The first day")] = None,
    until: Annotated[date | None, MAY_BE_BLANK, Query(description="The last day")] = None,
    zone: Annotated[str, Query(description="Whose days they are, such as Europe/Berlin", max_length=100)] = "UTC",
) -> Selection:
    return Selection(
        station=station,
        camera=camera,
        procedure=procedure,
        label=label,
        value=value,
        verdict=verdict,
        since=since,
        until=until,
        zone=zone or "UTC",
    )


TheSelection = Annotated[Selection, Depends(_selection)]


def query_of(selection: Selection, **changes: object) -> str:
    return urlencode({name: value for name, value in (asdict(selection) | changes).items() if value})
