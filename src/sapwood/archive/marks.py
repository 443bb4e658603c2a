"""Carrying what was forgotten into another store. Its digests are salted, so their salts go along."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator

from sapwood.archive.native import Entry, Forgotten, Salt
from sapwood.store.database import get_meta, set_meta

MAX_SALTS = 16
_ADOPTED_SALTS = "forgotten.salts"


def dump(db: sqlite3.Connection) -> Iterator[Entry]:
    if digests := [Forgotten(digest.hex()) for (digest,) in db.execute("SELECT digest FROM forgotten")]:
        yield from map(Salt, [*get_meta(db, _ADOPTED_SALTS, "").split(), get_meta(db, "salt")])
        yield from digests


def adopt(db: sqlite3.Connection, entries: list[Entry]) -> bool:
    """Whether there was anything to adopt. Each salt slows every write a little, so only the newest are kept."""
    digests = [(bytes.fromhex(entry.digest),) for entry in entries if isinstance(entry, Forgotten)]
    salts = [*get_meta(db, _ADOPTED_SALTS, "").split(), *(entry.salt for entry in entries if isinstance(entry, Salt))]
    if digests:
        db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", digests)
        set_meta(db, _ADOPTED_SALTS, " ".join(list(dict.fromkeys(salts))[-MAX_SALTS:]))
    return bool(digests)
