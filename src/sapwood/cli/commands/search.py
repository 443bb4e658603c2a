"""`sapwood search`."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from sapwood.cli import lookups
from sapwood.cli.options import (
    BranchOption,
    GlobalOption,
    JsonOption,
    KindsOption,
    ProjectOption,
    checked_kinds,
    workspace_to_read,
)
from sapwood.cli.output import warn


def command(
    words: Annotated[
        list[str],
        typer.Argument(metavar="QUERY", help="A question, an identifier or an error. Put -- before `--flag`."),
    ],
    limit: Annotated[int, typer.Option("-n", "--limit", min=1, help="At most this many.")] = 10,
    kinds: KindsOption = None,
    path: Annotated[str | None, typer.Option("--path", metavar="PATH", help="Only this file, folder or glob.")] = None,
    is_global: GlobalOption = False,
    project: ProjectOption = None,
    branch: BranchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search lessons, notes and docs, by keyword and by meaning."""
    with workspace_to_read(project, branch, is_global) as ws:
        path = lookups.path_from_root(path, os.curdir, ws.root)
        text, warnings = lookups.search(ws, " ".join(words), limit, checked_kinds(kinds), path, as_json)
    print(text)
    for warning in warnings:
        warn(warning)
