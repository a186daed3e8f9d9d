"""The sending end."""

from __future__ import annotations

import errno
import socket
import threading
import time
from pathlib import Path

import zmq

from stepwatch.protocols.errors import WireError
from stepwatch.protocols.events import Event
from stepwatch.protocols.wire.endpoints import DEFAULT_ENDPOINT, full_endpoint, is_ipv6
from stepwatch.protocols.wire.framing import to_frames

BACKLOG_EVENTS = 10_000
LINGER_SECONDS = 1.0
JOIN_SECONDS = 0.4  # a waiting ZeroMQ subscriber tries to connect every 0.1 to 0.2 s
ADVICE = {
    errno.EADDRINUSE: "it is already in use; stop what holds it, or choose another",
    errno.ENODEV: "its host must be an IP address or a network interface of this machine",
}


class Publisher:
    """Publishes events, from any thread. A subscriber that is `backlog` events behind misses the next ones."""

    def __init__(self, endpoint: str | int = DEFAULT_ENDPOINT, *, backlog: int = BACKLOG_EVENTS) -> None:
        address = full_endpoint(endpoint)
        self._sending = threading.Lock()
        self._context = zmq.Context()  # its own, because only ending a context waits for queued events
        self._socket = self._context.socket(zmq.PUB)
        self._socket.sndhwm = backlog
        self._socket.linger = round(LINGER_SECONDS * 1000)
        self._socket.ipv6 = is_ipv6(address)
        try:
            if address.startswith("ipc://") and _is_taken(Path(address.removeprefix("ipc://"))):
                raise zmq.ZMQError(errno.EADDRINUSE)
            self._socket.bind(address)
            time.sleep(JOIN_SECONDS)
        except (zmq.ZMQError, OSError) as error:
            self.close()
            cause = ADVICE.get(error.errno or 0, error.strerror or str(error))
            raise WireError(f"cannot publish on {address}: {cause}") from error
        self.endpoint = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def send(self, event: Event) -> None:
        frames = to_frames(event)
        with self._sending:
            if self._socket.closed:
                raise WireError(f"the publisher on {self.endpoint} is closed")
            self._socket.send_multipart(frames, zmq.DONTWAIT)

    def close(self) -> None:
        """Waits up to LINGER_SECONDS for queued events to leave."""
        with self._sending:
            self._socket.close()
            self._context.term()

    def __enter__(self) -> Publisher:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _is_taken(path: Path) -> bool:
    """ZeroMQ deletes whatever lies at an ipc path. Only a socket that nobody listens on may go."""
    if not path.is_socket():
        return path.exists()
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        return probe.connect_ex(str(path)) != errno.ECONNREFUSED
