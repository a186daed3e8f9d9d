"""Keeps other sites and other machines out, and limits what a request may bring."""

from __future__ import annotations

import hashlib
import hmac
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stepwatch.runtime.access import bears, names_this_machine

LARGEST_REQUEST, LARGEST_UPLOAD = 2 * 10**6, 4 * 10**9  # bytes
UPLOADS = "/upload"  # how the path of a request that streams a file ends
OPEN_PATHS = "/login", "/api/session"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def session_cookie(token: bytes) -> tuple[str, str]:
    """A name and a value. Browsers send cookies to every port of a host, so it is not the token itself."""
    name, value = (hmac.new(token, word, hashlib.sha256).hexdigest() for word in (b"name", b"session"))
    return f"stepwatch-{name[:8]}", value


class Guard:
    def __init__(self, app: ASGIApp, token: bytes | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                (headers := MutableHeaders(scope=message)).update(HEADERS)
                headers.setdefault("Cache-Control", "no-cache" if scope["path"].startswith("/static/") else "no-store")
            await send(message)

        limit = LARGEST_UPLOAD if scope["path"].endswith(UPLOADS) else LARGEST_REQUEST
        app = self._refusal(Request(scope), limit) or RequestBodyLimitMiddleware(self._app, limit)
        await app(scope, receive, with_headers)

    def _refusal(self, request: Request, limit: int) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host, is_page = headers.get("Host", ""), request.method == "GET" and not path.startswith("/api/")
        # Or a site could point a name of its own at this machine. With a token, that name has no cookie.
        if not self._token and not names_this_machine(host):
            return _error(403, "ask for localhost or a loopback address")
        followed_a_link = is_page and headers.get("Sec-Fetch-Dest") == "document"
        from_elsewhere = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not followed_a_link
        if from_elsewhere or headers.get("Origin") not in (None, f"http://{host}", f"https://{host}"):
            return _error(403, "a page of another site may not use this one")
        if not (path in OPEN_PATHS or path.startswith("/static/") or self._admits(request)):
            if is_page:
                wanted = f"{path}?{request.scope['query_string'].decode('latin-1')}".removesuffix("?")
                return RedirectResponse(f"/login?next={quote(wanted, safe='')}", 303)
            return _error(401, "sign in, or send the station's token as `Authorization: Bearer`")
        if int(headers.get("Content-Length", 0)) > limit:
            return _error(413, f"it is larger than the limit of {limit // 10**6:,} MB")
        return None

    def _admits(self, request: Request) -> bool:
        if not self._token:
            return True
        name, value = session_cookie(self._token)
        return hmac.compare_digest(request.cookies.get(name, "").encode(), value.encode()) or bears(
            request.headers.get("Authorization", ""), self._token
        )


def _error(status: int, sentence: str) -> Response:
    return JSONResponse({"error": sentence}, status)
