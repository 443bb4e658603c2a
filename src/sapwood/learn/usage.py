"""Counting hints: how many were given, how many followed, and how many followed by a pass."""

from __future__ import annotations

import sqlite3
from typing import NamedTuple

from sapwood.model import iso_time


class Usage(NamedTuple):
    given: int = 0
    followed: int = 0
    passed: int = 0


def add(db: sqlite3.Connection, given_at: float, usage: Usage) -> None:
    """What follows a hint counts on the day of the hint, so no day has more followed than given."""
    db.execute(
        "INSERT INTO hint_days VALUES (?1, ?2, ?3, ?4) ON CONFLICT (day) DO UPDATE"
        " SET given = given + ?2, followed = followed + ?3, passed = passed + ?4",
        (iso_time(given_at)[:10], *usage),
    )


def totals(db: sqlite3.Connection) -> Usage:
    return Usage(*map(int, db.execute("SELECT total(given), total(followed), total(passed) FROM hint_days").fetchone()))


def by_day(db: sqlite3.Connection) -> dict[str, Usage]:
    """The days (YYYY-MM-DD, in UTC) on which a hint was given, oldest first."""
    return {day: Usage(*counts) for day, *counts in db.execute("SELECT * FROM hint_days ORDER BY day")}
