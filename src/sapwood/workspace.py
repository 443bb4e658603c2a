"""A project's memory as seen from one worktree and branch: what every operation is given."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sapwood import config, git, projects
from sapwood.branches import current
from sapwood.errors import ConfigError, StoreError, StoreUnwritable
from sapwood.model import Memory
from sapwood.runtime import error_log
from sapwood.store import branches, copying
from sapwood.store.branches import ROOT
from sapwood.store.database import connect, explain, is_provisional
from sapwood.store.fact_cache import facts_and_sessions
from sapwood.store.memories import Memories

MAX_OPEN_DATABASES = 6
GLOBAL = "(global)"  # the branch of the person's own memory


class Workspace:
    """It belongs to one thread at a time. Use it in a `with` block, unless its connection is borrowed."""

    def __init__(
        self, place: projects.Place, settings: config.Config, db: sqlite3.Connection, selection: current.Selection
    ) -> None:
        self.place = place
        self.project, self.root, self.checkout = place
        self.config = settings
        self.db = db
        self.memories = Memories(db, selection.branch)
        self.shared = Memories(db, selection.shared)
        self.reads_base = selection.is_base

    @property
    def is_on(self) -> bool:
        return self.config.enabled and not self.project.is_off

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def git_branch(place: projects.Place) -> str:
    return git.current_branch(place.checkout) if place.checkout else ""


def open_workspace(folder: Path, branch: str | None = None, *, strict: bool = True) -> Workspace:
    """Open the project that holds `folder`, on the named branch or else the one that is checked out.

    A bad setting is an error if `strict`; otherwise its default is used.
    """
    return open_place(projects.locate(folder), branch, strict=strict)


def open_place(place: projects.Place, branch: str | None = None, *, strict: bool = True) -> Workspace:
    """A project that is not registered is empty, and keeps nothing that is written to it."""
    settings, problems = config.load(place.root)
    if strict and problems:
        raise ConfigError("\n".join(problems))
    try:
        return _open(place, settings, branch, readonly=False)
    except StoreUnwritable:  # what only reads still works, and a write says what is wrong
        if not place.project.database.exists():
            raise
        return _open(place, settings, branch, readonly=True)


def _open(place: projects.Place, settings: config.Config, branch: str | None, *, readonly: bool) -> Workspace:
    db = connect(place.project.database, readonly=readonly) if place.project.is_registered else copying.empty()
    try:
        if branch is None:
            selection = current.select(db, place, git_branch(place), create=not readonly)
        elif readonly:
            named = current.named(db, branch).id
            selection = current.Selection(named, named)
        else:
            selection = current.select_named(db, place, branch)
        return Workspace(place, settings, db, selection)
    except BaseException as error:
        db.close()
        if isinstance(error, sqlite3.Error):
            raise explain(error, place.project.database) from error
        raise


def open_personal(*, create: bool = False) -> Workspace:
    """The person's own memory, which every project that is on sees. It has one branch, and is searched by keyword.

    Until something is saved with `create`, it is empty and keeps nothing.
    """
    database = projects.personal().database
    try:
        db = connect(database) if create or database.exists() else copying.empty()
    except StoreUnwritable:
        if not database.exists():
            raise
        db = connect(database, readonly=True)
    if Memories(db, ROOT).name != GLOBAL:
        branches.rename(db, ROOT, GLOBAL)
    return personal_workspace(db, config.load().config)


def personal_workspace(db: sqlite3.Connection, settings: config.Config) -> Workspace:
    project = projects.personal()
    place = projects.Place(project, project.folder, None)
    return Workspace(place, settings._replace(model_enabled=False), db, current.Selection(ROOT, ROOT))


@contextmanager
def reading_personal() -> Iterator[Workspace | None]:
    """For a hook. None if there is no such memory, or if it is damaged, which must not cost a project its own."""
    database, db = projects.personal().database, None
    try:
        db = connect(database, readonly=True) if database.exists() else None
    except StoreError as error:
        error_log.record("global memory", error)
    try:
        yield personal_workspace(db, config.Config()) if db else None
    finally:
        if db:
            db.close()


def personal_facts(ws: Workspace) -> list[Memory]:
    """What the person's own memory adds to this project's. It only reads, so a hook may call it."""
    if ws.project.is_personal or not ws.is_on:
        return []
    with reading_personal() as own:
        return facts_and_sessions(own.memories) if own else []


class Connections:
    """Open databases for one thread of a long-lived process, so that an event need not pay for opening one."""

    def __init__(self, *, readonly: bool = False) -> None:
        self._readonly = readonly
        self._open: dict[str, tuple[int, sqlite3.Connection]] = {}

    def get(self, project: projects.Project) -> sqlite3.Connection:
        """The project's database, opened again if a repair or a removal has replaced the file."""
        if known := self._open.pop(project.id, None):
            if known[0] == _inode(project.database) and not is_provisional(known[1]):
                self._open[project.id] = known
                return known[1]
            known[1].close()
        if len(self._open) >= MAX_OPEN_DATABASES:
            self._open.pop(next(iter(self._open)))[1].close()
        db = connect(project.database, readonly=self._readonly)
        db.execute("PRAGMA cache_size = -512")  # kilobytes; every thread has a cache of its own
        self._open[project.id] = (_inode(project.database), db)
        return db

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1][1].close()


def _inode(path: Path) -> int:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return 0
