"""What was forgotten, kept as salted digests so that nothing automatic brings it back."""

from __future__ import annotations

import sqlite3

from sapwood.model import Memory
from sapwood.store.contents import digest


def add(db: sqlite3.Connection, memory: Memory) -> None:
    db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", [(mark,) for mark in _marks(db, memory)])


def remove(db: sqlite3.Connection, memory: Memory) -> None:
    db.execute("DELETE FROM forgotten WHERE digest IN (?, ?)", _marks(db, memory))


def holds(db: sqlite3.Connection, memory: Memory) -> bool:
    """Whether a memory with this id, or with this text, was forgotten."""
    if db.execute("SELECT 1 FROM forgotten LIMIT 1").fetchone() is None:
        return False
    return db.execute("SELECT 1 FROM forgotten WHERE digest IN (?, ?)", _marks(db, memory)).fetchone() is not None


def _marks(db: sqlite3.Connection, memory: Memory) -> tuple[bytes, bytes]:
    return digest(db, "id", memory.id), digest(db, "text", " ".join(memory.text.lower().split()))
