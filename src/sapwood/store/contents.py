"""Text, stored once by its digest and kept in step with the full-text index."""

import json
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from sapwood.store import keywords
from sapwood.store.database import get_meta


class Content(NamedTuple):
    heading: str
    text: str


def digest(db: sqlite3.Connection, *parts: str, salt: str = "") -> bytes:
    """A digest salted for this database, so that it cannot be looked up or compared elsewhere."""
    from hashlib import blake2b  # loads OpenSSL, which a session start does not need

    return blake2b("\0".join(parts).encode(), digest_size=16, key=(salt or get_meta(db, "salt")).encode()).digest()


def intern(db: sqlite3.Connection, heading: str, text: str) -> int:
    """The id of this text, which is stored if it is new. Call it inside a transaction."""
    key = digest(db, heading, text)
    if row := db.execute("SELECT id FROM contents WHERE digest = ?", (key,)).fetchone():
        return int(row[0])
    cursor = db.execute("INSERT INTO contents (digest, heading, text) VALUES (?, ?, ?)", (key, heading, text))
    content = cursor.lastrowid or 0
    keywords.add(db, content, heading, text)
    return content


def load(db: sqlite3.Connection, ids: Iterable[int]) -> dict[int, Content]:
    rows = db.execute(
        "SELECT id, heading, text FROM contents WHERE id IN (SELECT value FROM json_each(?))", (json.dumps(list(ids)),)
    )
    return {id: Content(heading, text) for id, heading, text in rows}


def delete(db: sqlite3.Connection, ids: Iterable[int]) -> None:
    """Remove contents that no version uses, with their keywords and vectors. Call it inside a transaction."""
    for id in ids:
        row = db.execute("SELECT digest, heading, text FROM contents WHERE id = ?", (id,)).fetchone()
        if row and row[0] is not None:
            keywords.remove(db, id, row[1], row[2])
        db.execute("DELETE FROM contents WHERE id = ?", (id,))
