"""What was forgotten, kept as salted digests so that nothing automatic brings it back."""

from __future__ import annotations

import sqlite3

from sapwood.model import Memory
from sapwood.store.contents import digest
from sapwood.store.database import get_meta


def add(db: sqlite3.Connection, memory: Memory) -> None:
    db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", [(mark,) for mark in _marks(db, memory)])


def remove(db: sqlite3.Connection, memory: Memory) -> None:
    db.executemany("DELETE FROM forgotten WHERE digest = ?", [(mark,) for mark in _every_mark(db, memory)])


def holds(db: sqlite3.Connection, memory: Memory) -> bool:
    """Whether a memory with this id, or with this text, was forgotten."""
    if db.execute("SELECT 1 FROM forgotten LIMIT 1").fetchone() is None:
        return False
    query = "SELECT 1 FROM forgotten WHERE digest = ?"
    return any(db.execute(query, (mark,)).fetchone() for mark in _every_mark(db, memory))


def _every_mark(db: sqlite3.Connection, memory: Memory) -> list[bytes]:
    """Marks that came with an archive were made with another store's salt."""
    return [mark for salt in ("", *get_meta(db, "forgotten.salts", "").split()) for mark in _marks(db, memory, salt)]


def _marks(db: sqlite3.Connection, memory: Memory, salt: str = "") -> tuple[bytes, bytes]:
    return digest(db, "id", memory.id, salt=salt), digest(db, "text", " ".join(memory.text.lower().split()), salt=salt)
