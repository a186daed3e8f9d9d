"""The receiving end."""

from __future__ import annotations

import math
import time
from collections.abc import Generator, Iterable
from typing import cast

import zmq

from stepwatch.protocols.errors import WireError
from stepwatch.protocols.events import Event
from stepwatch.protocols.wire.endpoints import DEFAULT_ENDPOINT, full_endpoint, is_ipv6
from stepwatch.protocols.wire.framing import from_frames, topic_prefix

POLL_SECONDS = 0.2


def subscribe(
    endpoint: str | int = DEFAULT_ENDPOINT, types: Iterable[str] | str = (), timeout: float | None = None
) -> Generator[Event, None, None]:
    """Yields the events of these `types`, or all of them, until none has come for `timeout` seconds.

    It connects at once, waits for a publisher that is not there yet, and outlasts its restarts.
    """
    address = full_endpoint(endpoint)
    if address.startswith("tcp://") and ("*" in address or address.endswith(":0")):
        raise WireError(f"cannot subscribe to {address}: name the publisher's host and port")
    if timeout is not None and not timeout >= 0:
        raise WireError(f"the timeout must be 0 or more seconds, not {timeout}")
    prefixes = [topic_prefix(name) for name in ([types] if isinstance(types, str) else types)]
    events = _receive(address, prefixes or [b""], timeout)
    next(events)  # connects now, so that events sent before the caller's loop begins are kept
    return cast("Generator[Event, None, None]", events)


def _receive(address: str, prefixes: list[bytes], timeout: float | None) -> Generator[Event | None, None, None]:
    """Yields None once connected, then events."""
    context: zmq.Context[zmq.Socket[bytes]] = zmq.Context.instance()
    with context.socket(zmq.SUB) as socket:
        socket.linger = 0
        socket.ipv6 = is_ipv6(address)
        for prefix in prefixes:
            socket.subscribe(prefix)
        try:
            socket.connect(address)
        except zmq.ZMQError as error:
            raise WireError(f"cannot subscribe to {address}: {error.strerror}") from error
        yield None
        while _message_comes(socket, timeout):
            yield from_frames(socket.recv_multipart())


def _message_comes(socket: zmq.Socket[bytes], timeout: float | None) -> bool:
    """Waits in slices: a Ctrl-C that lands just before ZeroMQ begins to wait is only seen once it returns."""
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while not socket.poll(math.ceil(1000 * min(max(deadline - time.monotonic(), 0), POLL_SECONDS))):
        if time.monotonic() >= deadline:
            return False
    return True
