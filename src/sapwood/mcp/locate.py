"""Finding the project when a host starts the server somewhere else, such as in the plugin's folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from sapwood import git, projects
from sapwood.errors import InvalidInput, NotFound
from sapwood.runtime import active_worktree

_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR", "CURSOR_PROJECT_DIR")
_MANIFESTS = ("plugin.json", "gemini-extension.json", ".*-plugin/plugin.json")
_ANCESTORS = 4


def named_folder(project: str) -> Path:
    folder = Path(project)
    if not (folder.is_absolute() and os.path.isdir(folder)):
        raise InvalidInput("`project` must be the absolute path of the folder you work in.")
    return folder


def started_in_project() -> Path | None:
    """The current folder, if it is plainly a project."""
    here = _usable_cwd()
    return here if here and (git.find_checkout(here) or _is_known(here)) else None


def find_folder(roots: Sequence[Path]) -> Path:
    """The likeliest project, given the client's roots. It is asked at each call: a host may move on."""
    for folder in _candidates(roots):
        if folder and os.path.isdir(folder) and not _is_our_plugin(folder):
            return folder
    raise NotFound("The project is not known. Pass `project`: the absolute path of the folder you work in.")


def _candidates(roots: Sequence[Path]) -> Iterator[Path | None]:
    yield started_in_project()
    yield from roots
    yield from (Path(os.environ[name]) for name in _PROJECT_VARIABLES if os.environ.get(name))
    here = _usable_cwd()
    if here and os.listdir(here):
        yield here
    yield from filter(_is_known, _folders_of_ancestors())
    yield active_worktree.last()
    yield here


def _usable_cwd() -> Path | None:
    with suppress(FileNotFoundError):
        here = Path.cwd()
        if not _is_too_wide(here) and not _is_our_plugin(here):
            return here
    return None


def _is_too_wide(folder: Path) -> bool:
    return folder in (Path("/"), Path.home().resolve())


def _is_our_plugin(folder: Path) -> bool:
    manifests = (file for pattern in _MANIFESTS for file in folder.glob(pattern))
    return any(re.search(r'"name"\s*:\s*"sapwood"', git.read_file(file)) for file in manifests)


def _is_known(folder: Path) -> bool:
    """Whether Sapwood has been used there."""
    project = projects.find(folder)
    return project is not None and not _is_too_wide(Path(project.path))


def _folders_of_ancestors() -> Iterator[Path]:
    """Where the host itself runs."""
    with suppress(psutil.Error, OSError):
        for process in psutil.Process().parents()[:_ANCESTORS]:
            yield Path(process.cwd())
