"""Where a recent session's work stands. Call what changes it inside a transaction."""

import sqlite3
from typing import Literal

from sapwood.model import DAY

Kind = Literal["request", "latest", "firm", "constraint", "remark", "file", "passed", "failed", "todo", "reply"]

_SECONDS = 30 * DAY  # as long as a session's summary
_MOST_NOTES = 10_000


def put(db: sqlite3.Connection, session: str, kind: Kind, key: str, text: str, at: float) -> None:
    db.execute("INSERT OR REPLACE INTO work_notes VALUES (?, ?, ?, ?, ?)", (session, kind, key, text, at))


def of_kind(db: sqlite3.Connection, session: str, kind: Kind) -> dict[str, str]:
    """The texts by key, oldest first."""
    query = "SELECT key, text FROM work_notes WHERE session = ? AND kind = ? ORDER BY at"
    return dict(db.execute(query, (session, kind)))


def remove(db: sqlite3.Connection, session: str, kind: Kind, key: str | None = None) -> None:
    """One note, or all of the kind."""
    statement = "DELETE FROM work_notes WHERE session = ? AND kind = ? AND key = coalesce(?, key)"
    db.execute(statement, (session, kind, key))


def remove_session(db: sqlite3.Connection, session: str) -> None:
    db.execute("DELETE FROM work_notes WHERE session = ?", (session,))


def is_recent(at: float, now: float) -> bool:
    return at > now - _SECONDS


def expire(db: sqlite3.Connection, now: float) -> None:
    """A session's notes go together, so that a long one keeps its request."""
    kept = 0
    sessions = db.execute("SELECT session, max(at), count(*) FROM work_notes GROUP BY 1 ORDER BY 2 DESC").fetchall()
    for session, at, count in sessions:
        if kept > _MOST_NOTES or not is_recent(at, now):
            remove_session(db, session)
        kept += count
