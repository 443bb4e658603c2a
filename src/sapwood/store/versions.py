"""Writing versions of records, and finding the ones that a view sees."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sapwood.store.branches import View
from sapwood.store.database import tick

_COLUMNS = "seq, branch, id, kind, path, content, data"


class Version(NamedTuple):
    seq: int
    branch: int
    id: str
    kind: str
    path: str
    content: int | None  # None for a tombstone
    data: str


def write(db: sqlite3.Connection, branch: int, id: str, kind: str, path: str, content: int | None, data: str) -> int:
    """Append a version, inside a transaction. Returns its number."""
    seq = tick(db)
    db.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)", (seq, branch, id, kind, path, content, data))
    return seq


def lookup(db: sqlite3.Connection, view: View, ids: Iterable[str]) -> dict[str, Version]:
    """The visible version of each of these ids that has one."""
    rows = db.execute(
        f"SELECT {_COLUMNS} FROM versions WHERE seq IN (SELECT (SELECT max(seq) FROM versions"
        " WHERE id = wanted.value AND branch = json_extract(span.value, '$[0]')"
        " AND seq > json_extract(span.value, '$[1]') AND seq <= json_extract(span.value, '$[2]'))"
        " FROM json_each(?) AS wanted, json_each(?) AS span)",
        (json.dumps(list(ids)), json.dumps(view.spans)),
    )
    order = {branch: depth for depth, branch in enumerate(view.names)}
    newest_last = sorted((Version(*row) for row in rows), key=lambda version: (-order[version.branch], version.seq))
    winners = {version.id: version for version in newest_last}
    return {id: version for id, version in winners.items() if version.content is not None}


def visible(db: sqlite3.Connection, view: View, kinds: Sequence[str], path: str | None = None) -> list[Version]:
    """The visible versions of these kinds, and if `path` is given, of that file alone."""
    ids = db.execute(
        "SELECT DISTINCT id FROM versions WHERE branch IN (SELECT value FROM json_each(?))"
        " AND kind IN (SELECT value FROM json_each(?))" + ("" if path is None else " AND path = ?"),
        (json.dumps(list(view.names)), json.dumps(list(kinds)), *([] if path is None else [path])),
    )
    found = lookup(db, view, [id for (id,) in ids]).values()
    return [version for version in found if version.kind in kinds and path in (None, version.path)]


def with_contents(db: sqlite3.Connection, view: View, contents: Iterable[int]) -> list[Version]:
    """The visible versions that use these contents."""
    wanted = set(contents)
    ids = db.execute(
        "SELECT DISTINCT id FROM versions WHERE content IN (SELECT value FROM json_each(?))", (json.dumps([*wanted]),)
    )
    return [version for version in lookup(db, view, [id for (id,) in ids]).values() if version.content in wanted]


def with_prefix(db: sqlite3.Connection, view: View, prefix: str) -> list[Version]:
    ids = db.execute("SELECT DISTINCT id FROM versions WHERE id >= ? AND id < ?", (prefix, prefix + "\U0010ffff"))
    return list(lookup(db, view, [id for (id,) in ids]).values())
