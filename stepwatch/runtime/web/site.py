"""What every page works on."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from stepwatch.protocols.errors import StationError
from stepwatch.runtime.web.link import StationLink
from stepwatch.runtime.web.tasks import Tasks
from stepwatch.storage import Store


@dataclass(frozen=True)
class Site:
    store: Store  # of its own, so that no page holds up the station's writes
    station: StationLink | None = None  # None under `stepwatch ui`
    vlm: bool | str = False
    tasks: Tasks = field(default_factory=Tasks)

    def running_station(self) -> StationLink:
        if self.station is None:
            raise StationError("these pages have no camera; `stepwatch serve` has the same pages, with its cameras")
        return self.station


async def _site(request: Request) -> Site:
    return request.app.state.site


TheSite = Annotated[Site, Depends(_site)]
