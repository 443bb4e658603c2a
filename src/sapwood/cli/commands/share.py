"""`sapwood share`."""

from __future__ import annotations

import time
from typing import Annotated

import typer

from sapwood.cli.options import BranchOption, JsonOption, ProjectOption, workspace
from sapwood.cli.output import print_json, say, warn
from sapwood.team import folder, status
from sapwood.team.share import share


def command(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Facts or lessons, by id or a prefix of it.")],
    project: ProjectOption = None,
    branch: BranchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write memories to `.sapwood/team/`, for teammates to get through git. Sharing one again updates its file."""
    with workspace(project, branch) as ws:
        files = [file.relative_to(ws.root).as_posix() for file in share(ws, ids, time.time())]
        for warning in filter(None, (status.wrong_checkout(ws), status.obstacle(ws))):
            warn(warning)
    if as_json:
        print_json([{"path": file} for file in files])
        return
    for file in files:
        say(f"Shared as {file}")
    say(f"Read it over, then commit and push {folder.FOLDER}.")
