"""`sapwood unshare`."""

from __future__ import annotations

from typing import Annotated

import typer

from sapwood.cli.options import BranchOption, JsonOption, ProjectOption, workspace
from sapwood.cli.output import print_json, say, warn
from sapwood.team import status
from sapwood.team.share import unshare


def command(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Shared memories, by id or a prefix of it.")],
    project: ProjectOption = None,
    branch: BranchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take shared memories back. Your own copy stays, and teammates' copies go when they pull."""
    with workspace(project, branch) as ws:
        files = [file.relative_to(ws.root).as_posix() for file in unshare(ws, ids)]
        if warning := status.wrong_checkout(ws):
            warn(warning)
    if as_json:
        print_json([{"path": file} for file in files])
        return
    for file in files:
        say(f"Removed {file}")
    say("Commit and push the removal. What was committed before stays in git's history.")
