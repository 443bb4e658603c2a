"""`sapwood edit`."""

from __future__ import annotations

import time
from typing import Annotated

import typer

from sapwood.cli.options import BranchOption, GlobalOption, IdArgument, JsonOption, ProjectOption, workspace
from sapwood.cli.output import print_json, say, warn
from sapwood.manage import authors
from sapwood.manage.edit import edit
from sapwood.manage.remarks import remarks


def command(
    id: IdArgument,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What it should say.")],
    is_global: GlobalOption = False,
    project: ProjectOption = None,
    branch: BranchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Correct a rule, fact or lesson where it lives: one of the whole project changes on every branch."""
    now = time.time()
    with workspace(project, branch, is_global) as ws:
        edited = edit(ws, id, text, now, authors.in_shell(ws, text, now))
        notes = remarks(ws, edited, text)
    if as_json:
        print_json(edited.to_json())
        return
    say(f"Corrected {edited.id[:8]} ({edited.kind}) on {edited.branch}.")
    for note in notes:
        warn(note)
