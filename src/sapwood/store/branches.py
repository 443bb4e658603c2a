"""Branches, and what each one sees."""

from __future__ import annotations

import sqlite3
import time
from typing import NamedTuple

from sapwood.errors import Conflict, NotFound
from sapwood.store.database import tick, transaction

ROOT = 1
LATEST = 2**62
_COLUMNS = "id, name, parent, snapshot, born, created"


class Branch(NamedTuple):
    id: int
    name: str
    parent: int | None
    snapshot: bool
    born: int
    created: float


class Span(NamedTuple):
    """The versions that one branch wrote with `after < seq <= until`."""

    branch: int
    after: int
    until: int


class View(NamedTuple):
    """What a branch sees: of each id, the newest version in the first span that has one."""

    spans: tuple[Span, ...]
    names: dict[int, str]


def find(db: sqlite3.Connection, name: str) -> Branch | None:
    row = db.execute(f"SELECT {_COLUMNS} FROM branches WHERE name = ?", (name,)).fetchone()
    return Branch(*row) if row else None


def get(db: sqlite3.Connection, branch: int) -> Branch:
    row = db.execute(f"SELECT {_COLUMNS} FROM branches WHERE id = ?", (branch,)).fetchone()
    if row is None:
        raise NotFound("That branch no longer exists.")
    return Branch(*row)


def every(db: sqlite3.Connection) -> list[Branch]:
    return [Branch(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM branches ORDER BY id")]


def create(db: sqlite3.Connection, name: str, parent: int, *, snapshot: bool = False) -> Branch:
    with transaction(db):
        if find(db, name):
            raise Conflict(f"A branch named {name!r} exists already. Choose another name.")
        row = (name, parent, snapshot, tick(db), int(time.time()))
        cursor = db.execute("INSERT INTO branches (name, parent, snapshot, born, created) VALUES (?, ?, ?, ?, ?)", row)
        return Branch(cursor.lastrowid or 0, *row)


def rename(db: sqlite3.Connection, branch: int, name: str) -> None:
    with transaction(db):
        tick(db)
        db.execute("UPDATE branches SET name = ? WHERE id = ?", (name, branch))


def view_of(db: sqlite3.Connection, branch: int, at: int = LATEST) -> View:
    """What the branch sees now, or saw when the clock read `at`."""
    spans: list[Span] = []
    names = {}
    current: int | None = branch
    while current is not None:
        layer = get(db, current)
        names[layer.id] = layer.name
        until = at
        for seq, target in db.execute(
            "SELECT seq, target FROM rollbacks WHERE branch = ? ORDER BY seq DESC", (current,)
        ):
            if seq <= until:
                spans.append(Span(layer.id, seq, until))
                until = target
        spans.append(Span(layer.id, 0, until))
        current, at = layer.parent, min(at, layer.born) if layer.snapshot else at
    return View(tuple(spans), names)
