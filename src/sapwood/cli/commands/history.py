"""`sapwood history`."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from sapwood.cli import lookups
from sapwood.cli.options import BranchOption, JsonOption, ProjectOption, workspace_to_read
from sapwood.cli.output import warn
from sapwood.history.ask import Question


def command(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[QUERY]", help="A question or some words. Leave out for a timeline.")
    ] = None,
    limit: Annotated[int | None, typer.Option("-n", "--limit", min=1, help="At most this many. Default: 10.")] = None,
    since: Annotated[str, typer.Option(metavar="WHEN", help='A date, or words such as "last week".')] = "",
    file: Annotated[str, typer.Option(metavar="PATH", help="Only turns that edited this file, folder or glob.")] = "",
    session: Annotated[str, typer.Option(metavar="ID", help="Read this session through, or search only it.")] = "",
    all_projects: Annotated[bool, typer.Option("--all-projects", help="Look in every project that is on.")] = False,
    project: ProjectOption = None,
    branch: BranchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask what was said and done in past sessions, of any agent and on any branch."""
    file = lookups.edited_file(file, os.curdir, project)
    question = Question(" ".join(words or ()), since, file, session, all_projects)
    with workspace_to_read(project, branch) as ws:
        text, warnings = lookups.history(ws, question, limit, as_json)
    print(text)
    for warning in warnings:
        warn(warning)
