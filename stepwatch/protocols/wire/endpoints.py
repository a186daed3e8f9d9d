"""Endpoints as people write them, and as ZeroMQ wants them."""

from __future__ import annotations

import re

from stepwatch.protocols.errors import WireError

LOOPBACK = "127.0.0.1"
DEFAULT_ENDPOINT = f"tcp://{LOOPBACK}:5590"
TCP = re.compile(r"(?:tcp://)?(?:(?P<host>\[[0-9A-Fa-f:.]+\]|[\w.-]*|\*):)?(?P<port>[0-9]{1,5}|\*)", re.ASCII)


def full_endpoint(endpoint: str | int) -> str:
    """Completes a bare port or `host:port`. With no host, it is loopback."""
    text = str(endpoint)
    if text.startswith("ipc://") and text != "ipc://":
        return text
    parts = TCP.fullmatch(text)
    # ZeroMQ itself would take port 70000 for 4464.
    if not parts or (parts["port"] != "*" and int(parts["port"]) > 65535):
        raise WireError(f"bad endpoint {text!r}: give PORT (up to 65535), HOST:PORT, tcp://HOST:PORT or ipc://PATH")
    host = LOOPBACK if parts["host"] in (None, "", "localhost") else parts["host"]  # ZeroMQ binds no host names
    return f"tcp://{host}:{parts['port']}"


def is_ipv6(endpoint: str) -> bool:
    return endpoint.startswith("tcp://[")
