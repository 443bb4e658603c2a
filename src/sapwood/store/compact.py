"""Frees the versions, text and vectors that no branch, snapshot or checkpoint can reach."""

from __future__ import annotations

import json
import sqlite3
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from sapwood.model import DAY, KINDS
from sapwood.store import branches, contents
from sapwood.store.branches import LATEST, ROOT, Span
from sapwood.store.database import transaction

UNDO_LIFETIME = 30 * DAY
VECTOR_GRACE = 7 * DAY
_UNREFERENCED = "NOT EXISTS (SELECT 1 FROM versions WHERE versions.content = {})"

# For one branch, the ways in which its own writes are read: now, at checkpoints and by snapshots.
Readings = list[list[Span]]


class Freed(NamedTuple):
    versions: int
    contents: int


def compact(db: sqlite3.Connection, now: float, grace: float = VECTOR_GRACE) -> Freed:
    """Change no view, and free all else. Text with a vector is kept until it has been unused for `grace` seconds."""
    with transaction(db):
        db.execute("DELETE FROM checkpoints WHERE automatic AND created < ?", (now - UNDO_LIFETIME,))
        readings = _readings(db)
        winners = {seq for branch, ways in readings.items() for seq in _winners(db, branch, ways)}
        dropped = _drop_versions(db, winners, _merge_bases(db, winners, readings))
        _drop_spent_rollbacks(db)
        freed = Freed(dropped, drop_unused(db, now, grace))
    if not db.in_transaction:
        db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE);")
    return freed


def drop_unused(db: sqlite3.Connection, now: float = 0.0, grace: float = 0.0) -> int:
    """Delete the contents that no version uses, inside a transaction. Returns how many."""
    db.execute(f"DELETE FROM unused WHERE NOT {_UNREFERENCED.format('unused.content')}")
    db.execute(
        f"INSERT OR IGNORE INTO unused SELECT id, ? FROM contents WHERE {_UNREFERENCED.format('contents.id')}", (now,)
    )
    # The absolute value lets go of what was marked while the clock was far ahead.
    due = db.execute(
        "SELECT content FROM unused WHERE abs(? - since) >= ? OR content NOT IN (SELECT content FROM vectors)",
        (now, grace),
    ).fetchall()
    contents.delete(db, [content for (content,) in due])
    return len(due)


def _readings(db: sqlite3.Connection) -> dict[int, Readings]:
    every = {branch.id: branch for branch in branches.every(db)}
    times: dict[int, set[int]] = {id: set() for id in every}
    for branch in every.values():
        at = LATEST
        while at not in times[branch.id]:
            times[branch.id].add(at)
            if branch.parent is not None:
                branch, at = every[branch.parent], branches.parent_time(branch, at)
    for owner, seq in db.execute("SELECT branch, seq FROM checkpoints"):
        times[owner].add(seq)
    return {id: [branches.own_spans(db, id, at) for at in sorted(ats, reverse=True)] for id, ats in times.items()}


def _winners(db: sqlite3.Connection, branch: int, readings: Readings) -> set[int]:
    histories: dict[str, list[int]] = {}
    for id, seq in db.execute("SELECT id, seq FROM versions WHERE branch = ? ORDER BY seq", (branch,)):
        histories.setdefault(id, []).append(seq)
    return {seq for history in histories.values() for seq in _read(history, readings)}


def _read(history: Sequence[int], readings: Readings) -> set[int]:
    """Of these ascending numbers, those that are the newest in some reading."""
    found: set[int] = set()
    for spans in readings:
        for span in spans:
            position = bisect_right(history, span.until)
            if position and history[position - 1] > span.after:
                found.add(history[position - 1])
                break
        if len(found) == len(history):
            break
    return found


def _merge_bases(db: sqlite3.Connection, winners: set[int], readings: dict[int, Readings]) -> set[int]:
    """The versions that a later diff or promotion compares with. Promotions that none will consult are deleted."""
    inherited = db.execute("SELECT seq, base FROM versions WHERE base IS NOT NULL")
    bases = {base for seq, base in inherited if seq in winners}
    histories: dict[tuple[int, int, str], dict[int, int]] = {}
    for source, target, id, seq, version in db.execute(
        "SELECT branch, target, id, promotions.seq, version FROM promotions JOIN versions ON version = versions.seq"
    ).fetchall():
        histories.setdefault((source, target, id), {})[seq] = version
    for (_, target, _), taken in histories.items():
        consulted = _read(sorted(taken), readings[target])
        bases |= {taken[seq] for seq in consulted}
        stale = [(version, target, seq) for seq, version in taken.items() if seq not in consulted]
        db.executemany("DELETE FROM promotions WHERE version = ? AND target = ? AND seq = ?", stale)
    return bases


def _drop_versions(db: sqlite3.Connection, winners: set[int], bases: set[int]) -> int:
    """A record that is deleted wherever it is read goes altogether, tombstones included.

    The exception is the Python API's promise that a branch's tombstone also hides what its parent may write later.
    """
    needed = {
        id
        for seq, id, branch, kind, living in db.execute("SELECT seq, id, branch, kind, content NOT NULL FROM versions")
        if (seq in winners and living) or (branch != ROOT and kind not in KINDS)
    }
    rows = db.execute("SELECT seq, id FROM versions")
    doomed = [seq for seq, id in rows if not (id in needed and (seq in winners or seq in bases))]
    return db.execute(
        "DELETE FROM versions WHERE seq IN (SELECT value FROM json_each(?))", (json.dumps(doomed),)
    ).rowcount


def _drop_spent_rollbacks(db: sqlite3.Connection) -> None:
    """A rollback that no longer hides anything would only lengthen every view of its branch."""
    for branch, target, seq in db.execute("SELECT branch, target, seq FROM rollbacks ORDER BY seq").fetchall():
        hides = db.execute(
            "SELECT 1 FROM versions WHERE +branch = :branch AND seq > :target AND seq < :seq"
            " UNION ALL SELECT 1 FROM rollbacks WHERE branch = :branch AND seq > :target AND seq < :seq"
            " UNION ALL SELECT 1 FROM promotions WHERE target = :branch AND seq > :target AND seq < :seq LIMIT 1",
            {"branch": branch, "target": target, "seq": seq},
        ).fetchone()
        if not hides:
            db.execute("DELETE FROM rollbacks WHERE branch = ? AND seq = ?", (branch, seq))
