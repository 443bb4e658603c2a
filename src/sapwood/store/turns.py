"""The stored turns, with their keywords. Call what changes them inside a transaction."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sapwood.model import was_dated_ahead
from sapwood.model.turn import Turn
from sapwood.store import keywords
from sapwood.store.terms import function_terms, terms

NO_KEYWORDS, NO_VECTOR, INDEXED = range(3)
_COLUMNS = ", ".join(Turn._fields)
_TEXT_BYTES = "length(CAST(prompt || reply || files || commands || commits AS BLOB))"
# What a turn takes on disk, as measured: its text, half as much again in keywords and slack, and its vector twice.
_DISK_BYTES = f"1.5 * {_TEXT_BYTES} + 2800"


class Filter(NamedTuple):
    """Which turns are wanted. `file` is a file, a folder or a glob, from the project's root."""

    since: float = 0.0
    file: str = ""
    session: str = ""

    def condition(self) -> str:
        """SQL, for which the fields are the parameters."""
        has_file = (
            "EXISTS (SELECT 1 FROM json_each(files) WHERE instr('/' || value || '/', '/' || :file || '/')"
            " OR value GLOB :file OR value GLOB replace(:file, '**/', ''))"
        )
        tests = {"at >= :since": self.since, has_file: self.file, "session = :session": self.session}
        return " AND ".join(test for test, given in tests.items() if given) or "1"


def get(db: sqlite3.Connection, id: str) -> Turn | None:
    row = db.execute(f"SELECT {_COLUMNS} FROM turns WHERE id = ?", (id,)).fetchone()
    return _turn(row) if row else None


def numbered(db: sqlite3.Connection, numbers: Iterable[int]) -> dict[int, Turn]:
    query = f"SELECT number, {_COLUMNS} FROM turns WHERE number IN (SELECT value FROM json_each(?))"
    return {row[0]: _turn(row[1:]) for row in db.execute(query, (json.dumps(list(numbers)),))}


def select(db: sqlite3.Connection, ids: Iterable[str], sessions: Iterable[str]) -> list[Turn]:
    """Those with these ids, and all of these sessions."""
    among = "IN (SELECT value FROM json_each(?))"
    query = f"SELECT {_COLUMNS} FROM turns WHERE id {among} OR session {among}"
    return list(map(_turn, db.execute(query, (json.dumps(list(ids)), json.dumps(list(sessions))))))


def every(db: sqlite3.Connection) -> Iterator[Turn]:
    return map(_turn, db.execute(f"SELECT {_COLUMNS} FROM turns"))


def newest(db: sqlite3.Connection, wanted: Filter, limit: int) -> list[Turn]:
    """After the clock was put back, only the order of arrival tells which are."""
    (latest,) = db.execute("SELECT max(at) FROM turns").fetchone()
    order = "number" if latest and was_dated_ahead(latest, 0.0) else "at"
    query = f"SELECT {_COLUMNS} FROM turns WHERE {wanted.condition()} ORDER BY {order} DESC LIMIT :limit"
    return list(map(_turn, db.execute(query, {**wanted._asdict(), "limit": limit})))


def numbers(db: sqlite3.Connection, wanted: Filter) -> set[int]:
    return {n for (n,) in db.execute(f"SELECT number FROM turns WHERE {wanted.condition()}", wanted._asdict())}


def around(db: sqlite3.Connection, turn: Turn, reach: int) -> list[int]:
    """The numbers of the turn and of its session's nearest ones, up to `reach` on each side."""
    rows = db.execute(
        "SELECT * FROM (SELECT number FROM turns WHERE session = ?1 AND at <= ?2 ORDER BY at DESC LIMIT ?3 + 1)"
        " UNION ALL SELECT * FROM (SELECT number FROM turns WHERE session = ?1 AND at > ?2 ORDER BY at LIMIT ?3)",
        (turn.session, turn.at, reach),
    )
    return [number for (number,) in rows]


def ids_with_prefix(db: sqlite3.Connection, prefix: str) -> list[str]:
    return _starting_with(db, "id", prefix)


def sessions_with_prefix(db: sqlite3.Connection, prefix: str) -> list[str]:
    found = _starting_with(db, "session", prefix)
    return [prefix] if prefix in found else found


def count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM turns").fetchone()[0])


def add(db: sqlite3.Connection, turn: Turn) -> None:
    """Keywords find it after the next `index_keywords`."""
    db.execute(
        f"INSERT OR IGNORE INTO turns ({_COLUMNS}) VALUES ({', '.join('?' * len(turn))})", list(map(_stored, turn))
    )


def replace(db: sqlite3.Connection, old: Turn, new: Turn) -> None:
    number = _without_keywords(db, old)
    if (old.prompt, old.reply) != (new.prompt, new.reply):
        db.execute("DELETE FROM turn_vectors WHERE content = ?", (number,))
    changed = {name: _stored(value) for name, value in new._asdict().items() if value != getattr(old, name)}
    changes = ", ".join(f"{name} = ?" for name in changed)
    db.execute(f"UPDATE turns SET stage = {NO_KEYWORDS}, {changes} WHERE number = ?", (*changed.values(), number))


def delete(db: sqlite3.Connection, turn: Turn) -> None:
    db.execute("DELETE FROM turns WHERE number = ?", (_without_keywords(db, turn),))


def delete_all(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM turns")
    rebuild_keywords(db)


def index_keywords(db: sqlite3.Connection) -> None:
    """Index the turns that are new or have changed: once for a batch of events, however many of them added to one."""
    waiting = f"stage < {INDEXED} AND stage = {NO_KEYWORDS}"  # the first half lets SQLite use the partial index
    for row in db.execute(f"SELECT number, {_COLUMNS} FROM turns WHERE {waiting}"):
        db.execute("INSERT INTO turn_keywords (rowid, words, work) VALUES (?, ?, ?)", (row[0], *_terms(_turn(row[1:]))))
    has_vector = "EXISTS (SELECT 1 FROM turn_vectors WHERE content = number)"
    db.execute(f"UPDATE turns SET stage = CASE WHEN {has_vector} THEN {INDEXED} ELSE {NO_VECTOR} END WHERE {waiting}")


def rebuild_keywords(db: sqlite3.Connection) -> None:
    keywords.clear(db, keywords.TURNS)
    db.execute(f"UPDATE turns SET stage = {NO_KEYWORDS}")
    index_keywords(db)


def expire(db: sqlite3.Connection, before: float, most_bytes: int) -> None:
    """Drop the turns that are too old, and then the oldest until the rest fit."""
    surplus, size = [], 0
    for id, at, cost in db.execute(f"SELECT id, at, {_DISK_BYTES} FROM turns ORDER BY at DESC"):
        size += cost
        if at < before or size > most_bytes:
            surplus.append(id)
    for id in surplus:
        if turn := get(db, id):
            delete(db, turn)
    db.execute("DELETE FROM turn_starts WHERE turn IN (SELECT value FROM json_each(?))", (json.dumps(surplus),))


def _starting_with(db: sqlite3.Connection, column: str, prefix: str) -> list[str]:
    query = f"SELECT DISTINCT {column} FROM turns WHERE {column} BETWEEN ? AND ? ORDER BY 1 LIMIT 10"
    return [value for (value,) in db.execute(query, (prefix, prefix + "\U0010ffff"))]


def _without_keywords(db: sqlite3.Connection, turn: Turn) -> int:
    """Take a stored turn out of the keyword index, and return its number."""
    number, stage = db.execute("SELECT number, stage FROM turns WHERE id = ?", (turn.id,)).fetchone()
    if stage != NO_KEYWORDS:
        statement = "INSERT INTO turn_keywords (turn_keywords, rowid, words, work) VALUES ('delete', ?, ?, ?)"
        db.execute(statement, (number, *_terms(turn)))
    return int(number)


def _terms(turn: Turn) -> tuple[str, str]:
    def indexed(*texts: str) -> str:
        return " ".join([term for term in terms("\n".join(texts)) if term not in skipped])

    skipped = function_terms()
    return indexed(turn.prompt, turn.reply, *turn.commits), indexed(*turn.files, *turn.commands)


def _turn(row: Sequence[Any]) -> Turn:
    return Turn._make([*row[:-3], *(tuple(json.loads(texts)) for texts in row[-3:])])


def _stored(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, tuple) else value
