"""The operation behind `sapwood history`, its MCP tool and its page."""

from __future__ import annotations

import posixpath
import shlex
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sapwood import projects
from sapwood.errors import InvalidInput, NotFound, SapwoodError
from sapwood.history import search, since
from sapwood.history.excerpts import gist
from sapwood.history.search import Scored
from sapwood.model.turn import Turn
from sapwood.recall.search import MAX_QUERY_CHARS
from sapwood.store import turns, versions
from sapwood.store.database import explain
from sapwood.store.memories import MIN_PREFIX
from sapwood.store.turns import Filter
from sapwood.text import one_line
from sapwood.workspace import Workspace, open_place

DEFAULT_LIMIT = 10
MOST_RESULTS = 100_000
# Cursor's and Antigravity's sessions are resumed from their own windows.
_RESUME = {
    "claude": "claude --resume {}",
    "codex": "codex resume {}",
    "gemini": "gemini --resume {}",
    "copilot": "copilot --resume={}",
    "opencode": "opencode --session {}",
}


class Question(NamedTuple):
    """As the user typed it. Every part may be empty."""

    query: str = ""
    since: str = ""
    file: str = ""
    session: str = ""
    all_projects: bool = False

    @property
    def reads_a_session(self) -> bool:
        return bool(self.session.strip()) and not self.query.strip()


class Result(NamedTuple):
    turn: Turn
    excerpt: str
    score: float  # 0 in a timeline
    project: projects.Project
    resume: str  # the command that resumes its session, if the host has one

    def to_json(self) -> dict[str, Any]:
        found = {"excerpt": self.excerpt, "score": self.score, "project": self.project.path, "resume": self.resume}
        return {**self.turn.to_json(), **found}


class Answer(NamedTuple):
    results: list[Result]  # best or newest first
    problems: list[str]  # other projects that could not be read


def ask(ws: Workspace, question: Question, limit: int | None, now: float) -> Answer:
    """With no `limit`, a session is read whole."""
    if limit is None:
        limit = MOST_RESULTS if question.reads_a_session else DEFAULT_LIMIT
    limit = min(limit, MOST_RESULTS)
    query = one_line(question.query[:MAX_QUERY_CHARS])
    if question.query and not query:
        raise InvalidInput("The query is blank. Give some words, or leave it out for a timeline.")
    start = since.parse(question.since, now) if question.since else 0.0
    wanted = Filter(start, _from_root(question.file, ws.root), one_line(question.session))
    problems: list[str] = []
    found = [_in_project(ws, query, wanted, limit, is_here=True)] if ws.is_on or not question.all_projects else []
    if question.all_projects:
        found += _in_other_projects(ws, query, wanted, limit, problems)
    if wanted.session and all(results is None for results in found):
        raise NotFound(f"History has no session {wanted.session[:80]!r}. `sapwood history` shows their ids.")
    results = [result for each in found for result in each or ()]
    if len(found) > 1:
        results.sort(key=lambda result: (-result.score, -result.turn.at))
    return Answer(results[:limit], problems)


def turn_named(ws: Workspace, prefix: str) -> Result | None:
    """The turn whose id starts so, unless a memory's does too."""
    prefix = one_line(prefix).lower()
    ids = turns.ids_with_prefix(ws.db, prefix) if len(prefix) >= MIN_PREFIX else []
    turn = turns.get(ws.db, ids[0]) if len(ids) == 1 and not versions.ids_with_prefix(ws.db, prefix) else None
    return Result(turn, gist(turn), 0.0, ws.project, _resume(turn, "")) if turn else None


def session_named(db: sqlite3.Connection, prefix: str) -> str | None:
    found = turns.sessions_with_prefix(db, prefix)
    if len(found) > 1:
        raise NotFound(f"Several sessions start with {prefix!r}, such as {found[0]} and {found[1]}. Give more of it.")
    return found[0] if found else None


def why_empty(ws: Workspace, question: Question) -> str:
    """What to say when there are no results."""
    if not (question.all_projects or turns.count(ws.db)):
        if not ws.config.capture_sessions:
            return "No history is kept here, because of `capture.sessions = false`."
        return "History is empty. It fills as your agents work, and `sapwood backfill` adds their past sessions."
    return "No turn is a good match." if question.query else "No turn matches."


def _in_project(ws: Workspace, query: str, wanted: Filter, limit: int, *, is_here: bool) -> list[Result] | None:
    """None if it does not have the session that is wanted."""
    if wanted.session:
        session = session_named(ws.db, wanted.session)
        if session is None:
            return None
        wanted = wanted._replace(session=session)
    if query:
        found = search.find(ws, query, wanted, limit)
    else:
        found = [Scored(turn, gist(turn), 0.0) for turn in turns.newest(ws.db, wanted, limit)]
    go_there = "" if is_here else f"cd {shlex.quote(ws.project.path)} && "
    return [Result(*each, ws.project, _resume(each.turn, go_there)) for each in found]


def _in_other_projects(
    ws: Workspace, query: str, wanted: Filter, limit: int, problems: list[str]
) -> Iterator[list[Result] | None]:
    for project in projects.registered():
        if project.id == ws.project.id or project.is_off or not project.database.exists():
            continue
        try:
            with open_place(projects.place_of(project, Path(project.path)), strict=False) as other:
                if other.is_on:
                    yield _in_project(other, query, wanted, limit, is_here=False)
        except (SapwoodError, sqlite3.Error) as error:
            cause = explain(error) if isinstance(error, sqlite3.Error) else error
            problems.append(f"{project.name} was left out. {cause}")


def _resume(turn: Turn, go_there: str) -> str:
    form = _RESUME.get(turn.host)
    return go_there + form.format(shlex.quote(turn.session)) if form else ""


def _from_root(file: str, root: Path) -> str:
    """Turns name a file from the project's root, unless it lies outside."""
    path = posixpath.normpath(one_line(file[:MAX_QUERY_CHARS]) or ".")
    if path.startswith("/") and Path(path).resolve().is_relative_to(root):
        path = Path(path).resolve().relative_to(root).as_posix()
    return "*" if file and path == "." else path.removeprefix("/") if file else ""
