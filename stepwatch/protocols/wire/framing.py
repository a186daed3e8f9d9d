"""An event as two ZeroMQ frames: its topic, then a msgpack map."""

from __future__ import annotations

import msgpack

from stepwatch.protocols.errors import WireError
from stepwatch.protocols.events import Event, event_from_dict


def topic_prefix(event_type: str) -> bytes:
    """With its dot, so that `view` does not also select a later `view_changed`."""
    return f"{event_type}.".encode()


def to_frames(event: Event) -> list[bytes]:
    topic = topic_prefix(event.type) + f"{event.station}.{event.camera}".encode(errors="replace")
    return [topic, msgpack.packb(event.to_dict(), unicode_errors="replace")]  # a file's name need not be UTF-8


def from_frames(frames: list[bytes]) -> Event:
    try:
        _topic, body = frames
        message = msgpack.unpackb(body)
    except ValueError as error:
        raise WireError("not a stepwatch event: expected two frames, a topic and msgpack") from error
    if not isinstance(message, dict):
        raise WireError("not a stepwatch event: its second frame is not a map")
    return event_from_dict(message)
