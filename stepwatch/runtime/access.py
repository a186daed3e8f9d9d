"""Who may reach what is served over HTTP."""

from __future__ import annotations

import hmac
from pathlib import Path

from stepwatch.protocols.errors import StationError
from stepwatch.protocols.wire.endpoints import full_endpoint, is_local

SHORTEST_TOKEN = 16


def token_for(listen: str | int, keys: Path | None, *, here_too: bool = False) -> bytes | None:
    """What clients must send, if anything. With `here_too`, keys keep this machine's other users out as well."""
    if not (endpoint := full_endpoint(listen)).startswith("tcp://"):
        raise StationError(f"HTTP is served on a port, and not on {endpoint}")
    if is_local(endpoint) and not (keys and here_too):
        return None
    if keys is None:
        raise StationError(f"{endpoint} is open to other machines, and needs a token; `stepwatch keys DIR` makes one")
    try:
        token = (file := keys / "token").read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise StationError(f"{file}: cannot read the token: {error.strerror}") from error
    if len(token) < SHORTEST_TOKEN:
        raise StationError(f"{file}: a token has at least {SHORTEST_TOKEN} characters")
    return token.encode()


def bears(authorization: str, token: bytes) -> bool:
    """Of an Authorization header."""
    return hmac.compare_digest(authorization.encode(), b"Bearer " + token)


def names_this_machine(host: str) -> bool:
    """Of a Host header."""
    name = host if host.endswith("]") else host.rpartition(":")[0] or host
    return name.lower() in ("", "localhost") or is_local(f"tcp://{name}:0")
