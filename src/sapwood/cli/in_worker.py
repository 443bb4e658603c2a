"""`search` and `history`, run in the worker for `sapwood_hooks.command`.

It answers only where the command would print results and nothing else. The rest, errors too, is left to the command.
"""

from __future__ import annotations

import os
from pathlib import Path

from sapwood import projects
from sapwood.cli import lookups
from sapwood.cli.output import colouring
from sapwood.embed import model
from sapwood.errors import InvalidInput, SapwoodError
from sapwood.history.ask import DEFAULT_LIMIT, Question
from sapwood.model import KINDS
from sapwood.workspace import Workspace, open_personal, open_place

OPTIONS = {
    "search": ("--limit", "--project", "--branch", "--kind", "--path"),
    "history": ("--limit", "--project", "--branch", "--since", "--file", "--session"),
}
FLAGS = {"search": ("--json", "--global"), "history": ("--json", "--all-projects")}


class _Arguments:
    """Raises `InvalidInput` for whatever only the command line can read or explain."""

    def __init__(self, command: str, arguments: list[str]) -> None:
        self.words: list[str] = []
        self.flags: set[str] = set()
        self._values: dict[str, list[str]] = {option: [] for option in OPTIONS[command]}
        if not all(map(str.isprintable, arguments)):
            raise InvalidInput("An argument is not plain text.")
        rest = iter(arguments)
        for argument in rest:
            option, joined, value = ("--limit" if argument == "-n" else argument).partition("=")
            if argument == "--":
                self.words += rest
            elif argument in FLAGS[command]:
                self.flags.add(argument)
            elif option in self._values and (given := value if joined else next(rest, "")):
                self._values[option].append(given)
            elif argument.startswith("-"):
                raise InvalidInput("An option is unknown, or has no value.")
            else:
                self.words.append(argument)

    def last(self, option: str) -> str:
        return self._values[option][-1] if self._values[option] else ""

    def limit(self) -> int | None:
        number = self.last("--limit")
        if number and not (number.isdecimal() and len(number) <= 3 and int(number) >= 1):
            raise InvalidInput("The limit is unusual.")
        return int(number) if number else None

    def kinds(self) -> tuple[str, ...]:
        if not set(self._values["--kind"]) <= set(KINDS):
            raise InvalidInput("A kind is unknown.")
        return tuple(self._values["--kind"]) or KINDS


def output_of(command: str, arguments: list[str], here: str, colour: bool) -> str | None:
    try:
        given = _Arguments(command, arguments)
        ws = _workspace(given, here)
        if ws is None:
            return None
        with ws, colouring(colour):
            if ws.config.model_enabled and model.problem(ws.config):
                return None
            text, warnings = {"search": _search, "history": _history}[command](ws, given, here)
    except SapwoodError:
        return None
    return None if warnings else text + "\n"


def _workspace(given: _Arguments, here: str) -> Workspace | None:
    project, branch = given.last("--project"), given.last("--branch")
    if "--global" in given.flags:
        return None if branch else open_personal()
    folder = Path(here, project)
    named = projects.named(project) if project and not os.path.isdir(folder) else None
    folder = Path(named.path) if named else folder
    place = projects.unchanged(folder) if os.path.isdir(folder) else None
    if not place or (named and named.id != place.project.id) or projects.has_notice(place.project):
        return None
    return open_place(place, branch or None)


def _search(ws: Workspace, given: _Arguments, here: str) -> lookups.Printout:
    path = lookups.path_from_root(given.last("--path"), here, ws.root)
    limit = given.limit() or DEFAULT_LIMIT
    return lookups.search(ws, " ".join(given.words), limit, given.kinds(), path, "--json" in given.flags)


def _history(ws: Workspace, given: _Arguments, here: str) -> lookups.Printout:
    file = lookups.edited_file(given.last("--file"), here, given.last("--project") or None)
    everywhere = "--all-projects" in given.flags
    question = Question(" ".join(given.words), given.last("--since"), file, given.last("--session"), everywhere)
    return lookups.history(ws, question, given.limit(), "--json" in given.flags)
