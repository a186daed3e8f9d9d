"""Server-sent events. A station's threads only ever leave word here, so no client can hold them up."""

from __future__ import annotations

import asyncio
import json
from collections import deque
from collections.abc import AsyncGenerator, Collection
from contextlib import aclosing, suppress
from dataclasses import asdict
from typing import Any

from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from stepwatch.protocols.events import UNNUMBERED
from stepwatch.runtime.web.link import StationLink
from stepwatch.runtime.web.live.view import LiveView, live_views

MOST_WAITING = 1000  # events, for one client
REST_SECONDS = 0.02  # between two views, however fast the events come
LOOK_SECONDS = 1.0  # at the longest


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, messages: AsyncGenerator[str, None], status_code: int = 200) -> None:
        super().__init__(messages, status_code, {"X-Accel-Buffering": "no"})  # or nginx would hold them back
        self._messages = messages

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._messages):  # so that it stops listening as soon as its client has gone
            await super().__call__(scope, receive, send)


class Bell:
    """Any thread rings it, and the event loop's waits for it."""

    def __init__(self) -> None:
        self._loop, self._event, self._rung = asyncio.get_running_loop(), asyncio.Event(), False

    def ring(self, *_: object) -> None:
        if not self._rung:
            self._rung = True
            self._loop.call_soon_threadsafe(self._event.set)

    async def wait(self) -> None:
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._event.wait(), LOOK_SECONDS)
        self._event.clear()
        self._rung = False


async def event_messages(station: StationLink, types: Collection[str]) -> AsyncGenerator[str, None]:
    """A snapshot, then what follows it. A client that falls too far behind gets a new snapshot for what it missed."""
    bell, waiting = Bell(), deque[dict[str, Any]]()
    behind = True

    def hear(event: dict[str, Any]) -> None:
        nonlocal behind
        if types and event["type"] not in (*types, "heartbeat"):
            return
        if len(waiting) < MOST_WAITING:
            waiting.append(event)
        else:
            behind = True
        bell.ring()

    with station.listening(hear):
        while True:
            if behind:
                behind = False
                waiting.clear()
                snapshot = station.snapshot().to_dict()
                yield _message(snapshot)
            elif not waiting:
                await bell.wait()
            elif (event := waiting.popleft())["number"] + (event["type"] in UNNUMBERED) > snapshot["number"]:
                yield _message(event)
                await asyncio.sleep(0)  # the other clients' turn


async def view_messages(station: StationLink) -> AsyncGenerator[str, None]:
    """Nothing is queued: whenever the client can take more, it gets the views that have changed."""
    bell, sent = Bell(), dict[str, LiveView]()
    with station.listening(bell.ring):
        while True:
            changed = [view for view in live_views(station) if sent.get(view.camera) != view]
            sent |= {view.camera: view for view in changed}
            yield _message([asdict(view) for view in changed])
            await asyncio.sleep(REST_SECONDS)
            await bell.wait()


def _message(content: object) -> str:
    return f"data: {json.dumps(content)}\n\n"
