"""Filling a new database from a damaged one, and from the backup where that cannot be read."""

from __future__ import annotations

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from sapwood.store import branches, tables
from sapwood.store.database import columns, explain, set_meta, transaction

_PAGE_COUNT = slice(28, 32)  # in SQLite's header; zero makes it go by the size of the file
_LONGEST_SKIP = 1 << 24
# Every write to these moves the clock.
_CLOCKED = {"versions", "checkpoints", "rollbacks", "promotions"}
_UNREADABLE = (sqlite3.DatabaseError, MemoryError, UnicodeDecodeError)
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_ZEROS = "\0" * 16


class Salvaged(NamedTuple):
    memories: int
    lost: list[str]  # ids of memories of which a text is gone
    incomplete: list[str]  # tables that may lack rows which no backup has
    knows_forgotten: bool


def check_integrity(db: sqlite3.Connection) -> None:
    """Of the pages, the indexes and the stored text. It only reads."""
    try:
        if db.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError("its pages are malformed")
        for name in tables.stored():
            if any(map(_is_garbled, db.execute(f"SELECT * FROM {name}"))):
                raise sqlite3.DatabaseError("some text in it is corrupt")
    except sqlite3.DatabaseError as error:
        raise explain(error) from error


def check_keywords(db: sqlite3.Connection) -> None:
    """Only a recent SQLite looks inside the full-text indexes by itself. This takes the write lock."""
    try:
        for name in ("keywords", "turn_keywords"):
            db.execute(f"INSERT INTO {name} ({name}) VALUES ('integrity-check')")
    except sqlite3.DatabaseError as error:
        raise explain(error) from error


def open_damaged(copy: Path, fresh: Path) -> sqlite3.Connection:
    """If even the first page is lost, borrow that of a new database, which often leads to the same schema."""
    source = open_leniently(copy)
    if _table_names(source):
        return source
    source.close()
    with open(fresh, "rb") as model, open(copy, "r+b") as file:
        page = bytearray(model.read(4096))
        page[_PAGE_COUNT] = bytes(4)
        file.write(page)
    return open_leniently(copy)


def open_leniently(path: Path | str) -> sqlite3.Connection:
    source = sqlite3.connect(path)
    source.text_factory = lambda raw: raw.decode("utf-8", "surrogateescape")
    with suppress(sqlite3.DatabaseError):
        source.execute("PRAGMA writable_schema = ON")  # lets a truncated file open
    return source


def salvage(db: sqlite3.Connection, damaged: sqlite3.Connection, backup: sqlite3.Connection) -> Salvaged:
    """A table that can be read whole takes nothing from the backup, which would bring back its deleted rows."""
    db.execute("PRAGMA foreign_keys = OFF")
    unreadable = {name for name in tables.stored() if not _is_readable(damaged, name)}
    with transaction(db):
        for name in tables.stored():
            names = columns(db, name)
            for source in (backup, damaged) if name in unreadable else (damaged,):
                for row in filterfalse(_is_garbled, _rows(source, name)):
                    filled = ", ".join(names[: len(row)])  # a row of an earlier format may have fewer columns
                    values = ", ".join("?" * len(row))
                    with suppress(sqlite3.DatabaseError):
                        db.execute(f"INSERT OR REPLACE INTO {name} ({filled}) VALUES ({values})", row)
        lost = _drop_broken_versions(db)
        _mend(db, knows_branches="branches" not in unreadable)
    restored = {name for name in unreadable & _table_names(backup) if _is_readable(backup, name)}
    is_backup_current = _clock(damaged) == _clock(backup) is not None
    # A lost text shows in `lost`, and every `forget` renews the backup.
    whole = {"contents", "forgotten", *(restored & _CLOCKED if is_backup_current else ())}
    incomplete = [name for name in sorted(unreadable - whole) if tables.TABLES[name].export != "no"]
    (count,) = db.execute("SELECT count(DISTINCT id) FROM versions WHERE content IS NOT NULL").fetchone()
    forgot_nothing = "forgotten" not in unreadable and not db.execute("SELECT 1 FROM forgotten").fetchone()
    return Salvaged(count, lost, incomplete, forgot_nothing or not {"meta", "forgotten"} & (unreadable - restored))


def _table_names(source: sqlite3.Connection) -> set[str]:
    try:
        return {name for (name,) in source.execute("SELECT name FROM sqlite_master")}
    except _UNREADABLE:
        return set()


def _is_readable(source: sqlite3.Connection, table: str) -> bool:
    """A table that an earlier format lacks counts as read."""
    names = _table_names(source)
    if names and table not in names:
        return True
    try:
        return not any(map(_is_garbled, source.execute(f"SELECT * FROM {table} NOT INDEXED")))
    except _UNREADABLE:
        return False


def _is_garbled(row: tuple[object, ...]) -> bool:
    """SQLite keeps no checksums, so overwritten text shows only as a run of zeros or as bytes that are no UTF-8."""
    texts = (value for value in row if isinstance(value, str))
    return any(_ZEROS in text or (not text.isascii() and _NOT_UTF8.search(text)) for text in texts)


def _clock(source: sqlite3.Connection) -> int | None:
    return next((value for key, value in _rows(source, "meta") if key == "clock"), None)


def _rows(source: sqlite3.Connection, table: str) -> Iterator[Any]:
    """Read in the order of row ids, and step over the pages that fail. Without row ids, read up to the first."""
    after, skip = -(2**63), 1
    while skip < _LONGEST_SKIP:
        try:
            row = source.execute(f"SELECT rowid, * FROM {table} WHERE rowid > ? LIMIT 1", (after,)).fetchone()
        except sqlite3.OperationalError:
            with suppress(*_UNREADABLE):
                yield from source.execute(f"SELECT * FROM {table} NOT INDEXED")
            return
        except _UNREADABLE:
            after, skip = max(after, 0) + 1 + skip // 64, skip + 1 + skip // 64
            continue
        if row is None:
            return
        after, skip = max(row[0], after + 1), 1
        yield row[1:]


def _drop_broken_versions(db: sqlite3.Connection) -> list[str]:
    broken = "content IS NOT NULL AND (content NOT IN (SELECT id FROM contents) OR NOT json_valid(data))"
    lost = db.execute(f"SELECT DISTINCT id FROM versions WHERE {broken}").fetchall()
    db.execute(f"DELETE FROM versions WHERE {broken}")
    return [str(id) for (id,) in lost]


def _mend(db: sqlite3.Connection, *, knows_branches: bool) -> None:
    """Drop what refers to rows that were lost, and rebuild what can be derived."""
    if knows_branches:  # the backup may hold versions of a branch that was deleted since
        db.execute("DELETE FROM versions WHERE branch NOT IN (SELECT id FROM branches)")
    db.execute("UPDATE branches SET parent = ? WHERE parent NOT IN (SELECT id FROM branches)", (branches.ROOT,))
    for (lost,) in db.execute("SELECT DISTINCT branch FROM versions EXCEPT SELECT id FROM branches").fetchall():
        db.execute(
            "INSERT INTO branches (id, name, parent, snapshot, born, created) VALUES (?, ?, ?, 0, 0, ?)",
            (lost, f"recovered-{lost}", branches.ROOT, int(time.time())),
        )
    for table, row, _, _ in db.execute("PRAGMA foreign_key_check").fetchall():
        if row is not None:
            db.execute(f'DELETE FROM "{table}" WHERE rowid = ?', (row,))
    tables.rebuild(db)
    latest = db.execute(
        "SELECT max(value) FROM (SELECT value FROM meta WHERE key = 'clock' UNION SELECT max(seq) FROM versions"
        " UNION SELECT max(born) FROM branches UNION SELECT max(seq) FROM rollbacks"
        " UNION SELECT max(seq) FROM checkpoints UNION SELECT max(seq) FROM promotions)"
    ).fetchone()[0]
    set_meta(db, "clock", latest)
