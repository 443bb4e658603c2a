"""The full-text index over contents."""

from __future__ import annotations

import sqlite3


def add(db: sqlite3.Connection, content: int, heading: str, text: str) -> None:
    db.execute("INSERT INTO keywords (rowid, heading, text) VALUES (?, ?, ?)", (content, heading, text))


def remove(db: sqlite3.Connection, content: int, heading: str, text: str) -> None:
    db.execute(
        "INSERT INTO keywords (keywords, rowid, heading, text) VALUES ('delete', ?, ?, ?)", (content, heading, text)
    )
