"""A request's body, streamed into a scratch folder."""

from __future__ import annotations

from typing import Annotated

import anyio
from fastapi import Query, Request
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from stepwatch.pipelines.lessons.footage import HEAD_BYTES, INCOMING, refuse_unless_room, refuse_unless_video
from stepwatch.pipelines.lessons.scratch import Scratch
from stepwatch.protocols.errors import SourceError
from stepwatch.storage import Store

A_VIDEO = {
    "requestBody": {"required": True, "content": {"video/*": {"schema": {"type": "string", "format": "binary"}}}}
}

FileName = Annotated[str, Query(min_length=1, max_length=255, description="What to call the video")]


async def received(request: Request, store: Store, name: str) -> Scratch:
    """A body that is no video is refused by its first bytes, and nothing of a refused one is left."""
    scratch = await run_in_threadpool(Scratch, store)
    try:
        await _write(request, scratch, name)
    except BaseException:
        scratch.close()
        raise
    return scratch


async def _write(request: Request, scratch: Scratch, name: str) -> None:
    head, path = b"", scratch.folder / INCOMING
    try:
        path.touch(mode=0o600)
        async with await anyio.open_file(path, "wb") as file:
            async for block in request.stream():
                if len(head) < HEAD_BYTES and len(head := head + block[:HEAD_BYTES]) >= HEAD_BYTES:
                    refuse_unless_video(name, head)
                refuse_unless_room(name, scratch.folder)
                await file.write(block)
    except ClientDisconnect as error:
        raise SourceError(f"{name}: the upload broke off") from error
    except OSError as error:
        raise SourceError(f"{name}: it cannot be stored: {error.strerror}") from error
    refuse_unless_video(name, head)
