"""`sapwood off`."""

from __future__ import annotations

from sapwood import projects
from sapwood.cli.options import ProjectOption, project_folder
from sapwood.cli.output import say


def command(project: ProjectOption = None) -> None:
    """Stop capture and injection in this project. Its memory is kept."""
    found = projects.locate(project_folder(project)).project
    projects.switch(found, on=False)
    say(f"Sapwood is off for {found.path}: nothing is captured or injected. `sapwood on` resumes.")
