"""`sapwood resolve`."""

from __future__ import annotations

import time
from typing import Annotated

import typer

from sapwood.cli.options import BranchOption, GlobalOption, JsonOption, ProjectOption, workspace
from sapwood.cli.output import print_json, say, warn
from sapwood.hosts.agent_shell import is_agent_shell
from sapwood.manage.conflicts import resolve
from sapwood.manage.remarks import outdated_files
from sapwood.text import one_line


def command(
    id: Annotated[str, typer.Argument(metavar="ID", help="The side to keep, from `sapwood conflicts`.")],
    both: Annotated[bool, typer.Option("--both", help="They do not disagree: keep every side.")] = False,
    is_global: GlobalOption = False,
    project: ProjectOption = None,
    branch: BranchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Settle a conflict by keeping one side. The others go to its history."""
    with workspace(project, branch, is_global) as ws:
        kept = resolve(ws, id, time.time(), both, by_user=not is_agent_shell())
        for note in outdated_files(ws, kept):
            warn(note)
    if as_json:
        print_json(kept.to_json())
    else:
        say("Kept every side as a fact of its own." if both else f"Kept {kept.id[:8]}: {one_line(kept.text, 200)}")
