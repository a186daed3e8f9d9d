"""What every page works on."""

from __future__ import annotations

from contextlib import suppress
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
    site: Site = request.app.state.site
    # `restore` knows of a station and refuses, but not of `ui`, whose reviews would go to the file that was set aside.
    if site.station is None and inode_of(site.store) != request.app.state.inode:
        raise StationError("the database has been restored, moved or deleted; start `stepwatch ui` again")
    return site


def inode_of(store: Store) -> int | None:
    with suppress(OSError):
        return store.database.file.stat().st_ino
    return None


TheSite = Annotated[Site, Depends(_site)]
