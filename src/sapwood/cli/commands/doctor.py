"""`sapwood doctor`."""

from __future__ import annotations

from typing import Annotated

import typer

from sapwood import projects
from sapwood.cli.options import JsonOption, ProjectOption, project_folder
from sapwood.cli.output import print_json, say, styled, warn
from sapwood.health.doctor import examine
from sapwood.health.repair import has_memory, repair
from sapwood.text import plural

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


def command(
    should_repair: Annotated[bool, typer.Option("--repair", help="First recover a damaged database.")] = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check everything from the hooks to the index. Exits 1 for a real fault, or if a repair lost something."""
    folder = project_folder(project)
    losses: list[str] = []
    if should_repair:
        owners = [projects.locate(folder).project]
        if has_memory(projects.personal()):
            owners.append(projects.personal())
        repairs = list(filter(None, map(repair, owners)))
        for done in repairs:
            kept = f" The damaged file is kept in {done.kept}." if done.kept else ""
            warn(f"Recovered {plural(done.memories, 'memory', 'memories')}.{kept}")
            losses += done.losses
            warn("\n".join(done.losses) or "Nothing was lost.")
        if not repairs:
            warn("The database is sound, and was left as it is.")
    checks = examine(folder)
    if as_json:
        print_json([check._asdict() for check in checks])
    else:
        for check in checks:
            print(styled(f"{check.state:<6}", _COLOURS[check.state]), end="")
            say(f"{check.name}: {check.detail}" + (f"\n      {check.remedy}" if check.remedy else ""))
    raise typer.Exit(bool(losses) or any(check.state == "fault" for check in checks))
