"""Serving the page on the loopback interface."""

from __future__ import annotations

import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn

from sapwood.errors import InUse
from sapwood.web.app import Site
from sapwood.web.guard import Guard

_LOOPBACK = "127.0.0.1"


def serve(folder: Path, branch: str | None, port: int, on_ready: Callable[[str], None]) -> None:
    """Run until interrupted. Port 0 takes any free one; `on_ready` is given the address to open."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InUse(f"Cannot listen on port {port}: {error.strerror}. Leave out --port to take a free one.") from error
    with listener, suppress(KeyboardInterrupt):
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        settings = uvicorn.Config(
            Guard(Site(folder, branch, token).app(), token, port),
            log_level="error",
            access_log=False,  # addresses hold the token, and what was searched for
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        on_ready(f"http://{_LOOPBACK}:{port}/?token={token}")
        uvicorn.Server(settings).run([listener])
