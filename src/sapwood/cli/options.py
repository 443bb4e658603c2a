"""The options that most commands share."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from sapwood import projects
from sapwood.cli.output import warn
from sapwood.errors import InvalidInput, NotFound
from sapwood.model import KINDS
from sapwood.workspace import Workspace, open_personal, open_place

NO_GLOBAL_BRANCH = "Your own memory has no branches. Choose one of --global and --branch."

IdArgument = Annotated[str, typer.Argument(metavar="ID", help="Four or more characters of the id.")]
ProjectOption = Annotated[
    str | None, typer.Option("--project", metavar="PROJECT", help="A folder, or a name or id from `sapwood projects`.")
]
BranchOption = Annotated[
    str | None, typer.Option("--branch", metavar="BRANCH", help="A branch other than the one checked out.")
]
GlobalOption = Annotated[bool, typer.Option("--global", help="Your own memory, which all projects see.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
KindsOption = Annotated[
    list[str] | None,
    typer.Option("--kind", metavar="KIND", autocompletion=lambda: KINDS, help=f"Only these: {', '.join(KINDS)}."),
]


def project_folder(project: str | None) -> Path:
    """The folder that `--project` names, or else the current one."""
    if project is None:
        try:
            return Path.cwd()
        except FileNotFoundError:
            raise NotFound("The current folder no longer exists. Change to the project's folder.") from None
    return Path(project if os.path.isdir(project) else projects.named(project).path)


def workspace(project: str | None, branch: str | None = None, is_global: bool = False) -> Workspace:
    if is_global:
        return _personal(branch, create=True)
    return open_place(place_of(project), branch)


def workspace_to_read(project: str | None, branch: str | None = None, is_global: bool = False) -> Workspace:
    """For a command that only reads, and so does not make a project of the folder."""
    if is_global:
        return _personal(branch, create=False)
    return open_place(place_of(project, register=False), branch)


def _personal(branch: str | None, *, create: bool) -> Workspace:
    if branch:
        raise InvalidInput(NO_GLOBAL_BRANCH)
    return open_personal(create=create)


def place_of(project: str | None, *, register: bool = True) -> projects.Place:
    if project is None or os.path.isdir(project):
        folder = project_folder(project)
        found = projects.locate(folder) if register else projects.peek(folder)
    else:  # its folder may hold another repository by now
        named = projects.named(project)
        found = projects.place_of(named, Path(named.path))
    if notice := projects.take_notice(found.project):
        warn(notice)
    return found


def checked_kinds(kinds: Sequence[str] | None) -> tuple[str, ...]:
    """The kinds that `--kind` names, or all of them."""
    if unknown := [kind for kind in kinds or () if kind not in KINDS]:
        raise InvalidInput(f"{unknown[0]!r} is not a kind. Choose from {', '.join(KINDS)}.")
    return tuple(kinds or KINDS)
