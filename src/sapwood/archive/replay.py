"""Write an archive's whole history into a store, after whatever the store holds. Call it inside a transaction."""

from __future__ import annotations

import sqlite3
import time

from sapwood.archive import native
from sapwood.archive.native import Archive, Entry
from sapwood.store import branches, memories
from sapwood.store.database import tick

_MOMENTS = ("seq", "base", "target", "version")


def replay(db: sqlite3.Connection, archive: Archive, ids: dict[str, int], shaped: set[str], barred: set[str]) -> None:
    """`ids` gives each branch's place here. Those in `shaped` take the archive's parent and branch point too."""
    clock = _renumber(db, archive)
    for branch in archive.branches.values():
        if branch.name in shaped:
            _shape(db, ids[branch.name], ids[branch.parent], branch, clock[branch.seq])
    for version in archive.versions.values():
        memory = version.memory
        if memory.id not in barred:
            content, data = (None, "") if version.deleted else memories.encode(db, memory)
            base = clock[version.base] if version.base else None
            db.execute(
                "INSERT INTO versions (seq, branch, id, kind, path, content, data, base)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (clock[version.seq], ids[version.branch], memory.id, memory.kind, memory.path, content, data, base),
            )
    for entry in archive.others:
        _write_history(db, entry, ids, clock)


def _renumber(db: sqlite3.Connection, archive: Archive) -> dict[int, int]:
    """A fresh reading of this store's clock for each of the archive's, in the same order."""
    entries = [*archive.branches.values(), *archive.versions.values(), *archive.others]
    moments = sorted({getattr(entry, name) for entry in entries for name in _MOMENTS if hasattr(entry, name)})
    first = tick(db, len(moments)) - len(moments) + 1
    return {moment: first + place for place, moment in enumerate(moments)}


def _shape(db: sqlite3.Connection, id: int, parent: int, branch: native.Branch, born: int) -> None:
    if id not in (above.id for above in branches.lineage(db, parent)):
        db.execute(
            "UPDATE branches SET parent = ?, snapshot = ?, born = ?, created = ? WHERE id = ?",
            (parent, branch.snapshot, born, int(branch.created or time.time()), id),
        )


def _write_history(db: sqlite3.Connection, entry: Entry, ids: dict[str, int], clock: dict[int, int]) -> None:
    if isinstance(entry, native.Checkpoint):
        row = (ids[entry.branch], entry.name, clock[entry.seq], int(entry.created), entry.automatic)
        db.execute("INSERT OR IGNORE INTO checkpoints VALUES (?, ?, ?, ?, ?)", row)
    elif isinstance(entry, native.Rollback):
        db.execute(
            "INSERT OR IGNORE INTO rollbacks VALUES (?, ?, ?)",
            (ids[entry.branch], clock[entry.seq], clock[entry.target]),
        )
    elif isinstance(entry, native.Promotion):
        db.execute(
            "INSERT OR IGNORE INTO promotions SELECT seq, ?, ? FROM versions WHERE seq = ?",
            (ids[entry.branch], clock[entry.seq], clock[entry.version]),
        )
