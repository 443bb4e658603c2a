"""The routes, and the boundary between a request and the operations."""

from __future__ import annotations

import itertools
import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from sapwood import errors
from sapwood.branches import current
from sapwood.model import iso_time, memory_id
from sapwood.recall.excerpt import highlighted
from sapwood.recall.quote import origin
from sapwood.runtime import error_log
from sapwood.store import branches
from sapwood.store.database import explain
from sapwood.text import age, local_time, one_line, plural, printable
from sapwood.web import actions, pages
from sapwood.web.forms import Fields, digest
from sapwood.workspace import Workspace, git_branch, open_workspace

T = TypeVar("T")

_REPORTS_KEPT = 20
_STATUSES = ((errors.InvalidInput, 400), (errors.NotFound, 404), (errors.Conflict, 409), (errors.SapwoodError, 503))


class _CheckoutMoved(errors.Conflict):
    """A form came from a page of the branch that was checked out before."""


class Site:
    """One project's pages. Each request opens the project afresh, so it follows git and other processes."""

    def __init__(self, folder: Path, branch: str | None, token: str) -> None:
        self._folder, self._branch, self._token = folder, branch, token
        self._notices: dict[str, list[str]] = {}
        self._done: dict[str, actions.Done] = {}
        self._acting = threading.Lock()
        self._numbers = itertools.count(1)
        self._templates = _templates()

    def app(self) -> Starlette:
        shown = [Route(path, self._endpoint(partial(self._show, page))) for path, page in pages.PAGES.items()]
        done = [
            Route(path, self._endpoint(partial(self._do, action)), methods=["POST"])
            for path, action in actions.ACTIONS.items()
        ]
        return Starlette(routes=[*shown, *done, Mount("/static", StaticFiles(packages=[("sapwood.web", "static")]))])

    def _endpoint(self, respond: Callable[[Fields], Response]) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            async with request.form(max_files=0) as form:
                fields = Fields({**request.query_params, **{name: str(value) for name, value in form.items()}})
            try:
                return await run_in_threadpool(respond, fields)
            except Exception as error:
                return self._failure(error, fields, request.url.path)

        return endpoint

    def _show(self, page: Callable[[Workspace, Fields], pages.Page], fields: Fields) -> Response:
        with self._open(fields) as ws:
            template, values = page(ws, fields)
            frame = {} if template.startswith("_") else self._frame(ws, fields)
        return HTMLResponse(self._render(template, fields["branch"], {**frame, **values}))

    def _do(self, action: Callable[[Workspace, Fields], actions.Done], fields: Fields) -> Response:
        """A form that is sent twice, as by a double click, acts once and gets the same report."""
        submission = memory_id(action.__name__, json.dumps(fields)) if fields["once"] else secrets.token_hex()
        with self._acting:
            if submission not in self._done:
                self._done = _with_latest(self._done, submission, self._act(action, fields))
            done, number = self._done[submission], str(next(self._numbers))
            self._notices = _with_latest(self._notices, number, done.notice)
        return RedirectResponse(self._url(fields["branch"], done.path, **done.query, notice=number), 303)

    def _act(self, action: Callable[[Workspace, Fields], actions.Done], fields: Fields) -> actions.Done:
        with self._open(fields) as ws:
            if fields["on"] not in ("", ws.memories.name):
                raise _CheckoutMoved(
                    f"That page showed {fields['on']}, and {ws.memories.name} is checked out now, so nothing was done."
                )
            return action(ws, fields)

    def _open(self, fields: Fields) -> Workspace:
        return open_workspace(self._folder, fields["branch"] or self._branch)

    def _frame(self, ws: Workspace, fields: Fields) -> dict[str, Any]:
        """What every full page shows."""
        checked_out = current.select(ws.db, ws.place, git_branch(ws.place), create=False).branch
        return {
            "action": partial(self._url, fields["branch"], on=ws.memories.name, once=secrets.token_hex(8)),
            "checked_out": branches.get(ws.db, checked_out).name,
            "is_chosen": bool(fields["branch"] or self._branch),
            "can_follow": self._branch is None,
            "project": ws.project.name,
            "is_on": ws.is_on,
            "viewed": ws.memories.name,
            "branch_names": [branch.name for branch in branches.every(ws.db)],
            "conflict_count": sum(map(len, pages.unsettled(ws).values())),
            "notice": self._notices.pop(fields["notice"], None),
        }

    def _failure(self, error: Exception, fields: Fields, path: str) -> Response:
        if not isinstance(error, errors.SapwoodError):
            error_log.record("ui", error)
            error = explain(error) if isinstance(error, sqlite3.Error) else error
        status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
        message = (
            str(error) if status != 500 else f"Unexpected {error_log.describe(error)}. `sapwood doctor` shows more."
        )
        branch = fields["branch"] if path in actions.ACTIONS else ""  # a page may have failed for its branch
        shown_on = fields["on"] if isinstance(error, _CheckoutMoved) else branch
        edited = self._url(shown_on, "/memory", id=fields["id"]) if path == "/edit" else ""
        values = {"message": message, "typed": fields["text"], "edited": edited}
        return HTMLResponse(self._render("error.html", branch, values), status)

    def _render(self, template: str, branch: str, values: dict[str, Any]) -> str:
        common = {"url": partial(self._url, branch), "token": self._token, "branch": branch, "now": time.time()}
        return self._templates.get_template(template).render(**common, **values)

    def _url(self, viewed: str, path: str, /, **query: object) -> str:
        wanted = {"branch": viewed, **query, "token": self._token}
        return f"{path}?{urlencode({name: value for name, value in wanted.items() if value})}"


def _with_latest(kept: dict[str, T], key: str, value: T) -> dict[str, T]:
    return dict([*kept.items(), (key, value)][-_REPORTS_KEPT:])


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("sapwood.web"),
        autoescape=True,
        finalize=lambda value: printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers: tuple[Callable[..., Any], ...] = (age, digest, highlighted, iso_time, local_time, one_line, origin, plural)
    templates.filters.update({helper.__name__: helper for helper in helpers})
    return templates
