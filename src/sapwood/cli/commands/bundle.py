"""`sapwood bundle`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from sapwood.cli.options import JsonOption
from sapwood.cli.output import print_json, say
from sapwood.hosts.registry import HOSTS
from sapwood.install.bundle import write_bundle


def command(
    host: Annotated[str, typer.Argument(autocompletion=lambda: HOSTS, help=f"One of {', '.join(HOSTS)}.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the plugin.")],
    json: JsonOption = False,
) -> None:
    """Write a host's plugin folder, ready to load, without registering it."""
    files = write_bundle(host, folder)
    if json:
        print_json({"host": host, "folder": str(folder.absolute()), "files": files})
    else:
        say(f"Wrote the {host} plugin to {folder}.")
