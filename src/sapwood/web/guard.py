"""Keeping the page to the person who launched it, and stored text from running in it."""

from __future__ import annotations

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_FORM_BYTES = 64 * 1024
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with "no-referrer", browsers send our own forms with `Origin: null`
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token travels in every address. A cookie would also be sent to every other server on this machine."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        self._hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> PlainTextResponse | None:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        reads = request.method in ("GET", "HEAD")
        if host not in self._hosts:  # another site's name, pointed at this machine
            return PlainTextResponse("This page answers only at 127.0.0.1 and localhost.", 403)
        if origin != f"http://{host}" and not (reads and origin is None):
            return PlainTextResponse("This request did not come from the page itself.", 403)
        if not secrets.compare_digest(request.query_params.get("token", "").encode(), self._token.encode()):
            return PlainTextResponse("Open the whole address that `sapwood ui` printed. Each launch has its own.", 403)
        length = request.headers.get("content-length", "")
        if not reads and not (length.isdecimal() and int(length) <= MAX_FORM_BYTES):
            return PlainTextResponse(f"A form must state its length, of at most {MAX_FORM_BYTES:,} bytes.", 413)
        return None
