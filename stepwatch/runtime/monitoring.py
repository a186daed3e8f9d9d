"""/health and /metrics, as an ASGI application."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import request_response
from starlette.types import ASGIApp

from stepwatch.runtime.access import bears, names_this_machine
from stepwatch.runtime.metrics import StationMetrics


def monitor(status: Callable[[], dict[str, Any]], token: bytes | None) -> ASGIApp:
    registry = CollectorRegistry()
    registry.register(StationMetrics(status))
    ProcessCollector(registry=registry)

    def answer(request: Request) -> Response:
        if token and not bears(request.headers.get("Authorization", ""), token):
            return PlainTextResponse("Send the station's token as `Authorization: Bearer`.\n", 401)
        # Or a web page could point a name of its own at this machine, and read the answer.
        if not token and not names_this_machine(request.headers.get("Host", "")):
            return PlainTextResponse("Ask for localhost or a loopback address.\n", 403)
        if request.scope["path"] == "/metrics":
            return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
        if request.scope["path"] == "/health":
            now = status()
            return Response(json.dumps(now) + "\n", 200 if now["healthy"] else 503, media_type="application/json")
        return PlainTextResponse("There are /health and /metrics.\n", 404)

    return request_response(answer)
