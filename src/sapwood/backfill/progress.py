"""Knowing which events were learned from before, or are in history, through hooks or an earlier backfill."""

from __future__ import annotations

import math
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from sapwood.config import Config
from sapwood.errors import SapwoodError
from sapwood.model import DAY, SESSION, Event, Memory, memory_id
from sapwood.runtime import queue
from sapwood.store import forgotten, turn_starts

IsNew = Callable[[Event], bool]


class Progress:
    """A session that hooks have seen any part of is theirs. In any other, backfill goes on from where it stopped."""

    def __init__(self, db: sqlite3.Connection, project: str) -> None:
        self._db = db
        self._queued = _queued_sessions(project)

    def is_new(self, event: Event) -> bool:
        return event.at > self._through(event.session, event.agent)

    def new_filter(self) -> IsNew:
        """As `is_new`, but it asks the store only once for each session."""
        return _later_than(self._through)

    def take(self, events: list[Event]) -> list[Event]:
        """Those that are still new, noted as done. Call it in the transaction that applies them."""
        taken = list(filter(self.new_filter(), events))
        self._db.executemany("INSERT OR REPLACE INTO backfilled VALUES (?, ?, ?)", ends(taken))
        return taken

    def _through(self, session: str, agent: str) -> float:
        seen, backfilled, through = self._db.execute(
            """SELECT (SELECT last_seen FROM sessions WHERE id = ?1),
                      (SELECT max(through) FROM backfilled WHERE session = ?1),
                      (SELECT through FROM backfilled WHERE session = ?1 AND agent = ?2)""",
            (session, agent),
        ).fetchone()
        is_hooked = session in self._queued or (seen is not None and seen > (backfilled or 0))
        return math.inf if is_hooked else through or 0.0


class TurnProgress:
    """History also takes the turns of sessions whose lessons were learned before."""

    def __init__(self, db: sqlite3.Connection, config: Config, now: float) -> None:
        self._db = db
        self._is_on = config.capture_sessions
        self._oldest = now - config.history_days * DAY

    def is_too_old(self, event: Event) -> bool:
        return self._is_on and event.at < self._oldest

    def new_filter(self) -> IsNew:
        """Tells the events that history still wants. It asks the store once for each session."""
        return _later_than(self._through)

    def _through(self, session: str, agent: str) -> float:
        # Before there was history, a session was forgotten by forgetting its summary.
        if not self._is_on or forgotten.holds(self._db, Memory(memory_id(SESSION, session), SESSION, "")):
            return math.inf
        return max(turn_starts.backfilled_through(self._db, session, agent), self._oldest)


def ends(events: Iterable[Event]) -> list[tuple[str, str, float]]:
    """Each session and agent, with the time of its last event."""
    last = {(event.session, event.agent): event.at for event in events}
    return [(session, agent, at) for (session, agent), at in last.items()]


def _later_than(through: Callable[[str, str], float]) -> IsNew:
    cached = cache(through)
    return lambda event: event.at > cached(event.session, event.agent)


def _queued_sessions(project: str) -> set[str]:
    sessions = set()
    for file in queue.waiting():
        # One that has just left the queue is in the database by now, and a damaged one will never be.
        with suppress(OSError, ValueError, SapwoodError):
            if queue.project_of(file) == project:
                sessions.add(queue.read(file).session)
    return sessions
