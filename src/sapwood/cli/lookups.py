"""What `search` and `history` print. It is apart from their options, so that the worker can run it without typer."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sapwood.cli.results import hits_json, hits_text, turns_text, whole_turns
from sapwood.embed import model
from sapwood.errors import InvalidInput
from sapwood.history.ask import Question, ask, why_empty
from sapwood.recall.search import find_with_personal
from sapwood.text import printable
from sapwood.workspace import Workspace


class Printout(NamedTuple):
    text: str
    warnings: list[str]


def search(ws: Workspace, query: str, limit: int, kinds: Sequence[str], path: str | None, as_json: bool) -> Printout:
    hits = find_with_personal(ws, query, limit, kinds, path)
    if as_json:
        return Printout(json.dumps(hits_json(hits), indent=2), [])
    return Printout(hits_text(hits, query), _only_keywords(ws))


def history(ws: Workspace, question: Question, limit: int | None, as_json: bool) -> Printout:
    results, problems = ask(ws, question, limit, time.time())
    if as_json:
        return Printout(json.dumps([result.to_json() for result in results], indent=2), problems)
    if not results:
        text = printable(why_empty(ws, question))
    elif question.reads_a_session:
        text = whole_turns(results[::-1])
    else:
        text = turns_text(results, question)
    return Printout(text, problems + _only_keywords(ws) if question.query else problems)


def path_from_root(path: str | None, here: str, root: Path) -> str | None:
    """A path that exists from `here` is taken from there; any other is from the project's root."""
    if path and (os.path.isabs(path) or os.path.lexists(os.path.join(here, path))):
        full = Path(os.path.realpath(os.path.join(here, path)))
        if full.is_relative_to(root):
            return full.relative_to(root).as_posix()
        if os.path.isabs(path) or path.startswith(".."):
            raise InvalidInput(f"{path} is outside the project. Give a path inside {root}.")
    return path or None


def edited_file(file: str, here: str, project: str | None) -> str:
    """A file that exists from `here` is taken from there, unless a project is named."""
    full = os.path.join(here, file)
    return os.path.abspath(full) if file and project is None and os.path.lexists(full) else file


def _only_keywords(ws: Workspace) -> list[str]:
    problem = ws.config.model_enabled and model.problem(ws.config)
    return [f"Only keywords were searched. {problem}"] if problem else []
