"""`sapwood ui`."""

from __future__ import annotations

import os
import sys
import threading
import webbrowser
from typing import Annotated

import typer

from sapwood.cli.options import BranchOption, ProjectOption, workspace
from sapwood.cli.output import warn


def command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any free one.", show_default=False)] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", "--no-browser", help="Only print the address.")] = False,
    project: ProjectOption = None,
    branch: BranchOption = None,
) -> None:
    """Open a local page to see, search and curate this project's memory."""
    from sapwood.web.server import serve  # the framework is slow to import, and `--help` loads every command

    with workspace(project, branch) as ws:
        folder = ws.root

    def announce(address: str) -> None:
        print(address, flush=True)
        warn("Anyone on this machine who has that address can read and change this memory. Ctrl-C stops the page.")
        if not no_open and _has_desktop():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(folder, branch, port, announce)


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser over this terminal."""
    return sys.platform == "darwin" or any(os.environ.get(name) for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))
