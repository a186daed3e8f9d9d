"""A template as a page of the site."""

from __future__ import annotations

from typing import Any

from fastapi.responses import HTMLResponse

from stepwatch.runtime.web.rendering import render
from stepwatch.runtime.web.site import Site


def page(site: Site, template: str, /, *, status: int = 200, **values: Any) -> HTMLResponse:
    text = render(template, has_station=site.station is not None, has_vlm=bool(site.vlm), **values)
    return HTMLResponse(text.encode(errors="replace"), status)
