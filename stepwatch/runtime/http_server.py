"""Serves an ASGI application from a thread."""

from __future__ import annotations

import asyncio
import socket
import threading

import uvicorn
from starlette.types import ASGIApp

from stepwatch.protocols.errors import StationError
from stepwatch.protocols.wire.endpoints import full_endpoint, is_ipv6

MOST_CLIENTS = 256
LAST_SECONDS = 0.5  # for answers under way when it stops; a live stream never ends by itself
STUCK_SECONDS = 10  # after which a request that is still being worked on is cancelled
DEAF_MILLISECONDS = 120_000  # for which a client may take nothing of what it is sent, such as a tablet that is gone


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Hanging up ends a stream as if its client had left. Cancelling it would log a traceback."""
        asyncio.get_running_loop().call_later(LAST_SECONDS, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()


class HttpServer:
    """A context manager. Within it, `port` and `address` say where it listens."""

    def __init__(self, app: ASGIApp, listen: str | int) -> None:
        self._endpoint = full_endpoint(listen)
        config = uvicorn.Config(
            app,
            log_config=None,
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            limit_concurrency=MOST_CLIENTS,
            timeout_graceful_shutdown=STUCK_SECONDS,
        )
        self._server = _Server(config)

    def __enter__(self) -> HttpServer:
        host, _, port = self._endpoint.removeprefix("tcp://").rpartition(":")
        family = socket.AF_INET6 if is_ipv6(self._endpoint) else socket.AF_INET
        try:
            listener = socket.create_server((host.strip("[]*"), int(port.replace("*", "0"))), family=family)
        except OSError as error:
            raise StationError(f"cannot serve on {self._endpoint}: {error.strerror}") from error
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio sets it only on sockets of its own
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, DEAF_MILLISECONDS)
        self.port: int = listener.getsockname()[1]
        self.address = f"http://{socket.gethostname() if host in ('*', '0.0.0.0', '[::]') else host}:{self.port}/"
        self._thread = threading.Thread(target=self._server.run, args=([listener],), name="http", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.should_exit = True
        self._thread.join()
