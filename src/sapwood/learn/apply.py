"""Applying events to a project's memory, each exactly once. The worker and backfill both come through here."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from sapwood import config, projects
from sapwood.branches import current
from sapwood.errors import StoreError
from sapwood.learn import lessons, summary, tool_calls, turns
from sapwood.learn import prompts as facts
from sapwood.model import DAY, PROBE_SESSION, Event, memory_id
from sapwood.store.database import set_meta, transaction
from sapwood.store.turns import index_keywords
from sapwood.workspace import Workspace

# A repeat comes from a retry or a restart, so it is soon or never. The count guards against a clock that jumps.
APPLIED_SECONDS = 7 * DAY
APPLIED_ALWAYS_KEPT = 5000
_STORE_FAILURES = ("locked", "full", "I/O", "readonly", "unable to open")


class Batch(NamedTuple):
    """What came of some events. A repeat is in neither."""

    learned: list[Event]
    failed: dict[int, Exception]  # by the event's position


def apply_batch(
    db: sqlite3.Connection,
    project: projects.Project,
    expected: Collection[Event],
    take: Callable[[], Sequence[Event]],
    *,
    is_live: bool = True,
    is_last: bool = True,
) -> Batch:
    """Apply events in one transaction. One that fails is left out; if the store fails, that is raised and none counts.

    Git is asked about the branches of the `expected` events before the write lock is taken. `take` runs under the lock
    and gives the events as they stand then, since `forget` or another backfill may have come in between.
    Lessons are drawn after the last batch of a backlog. Backfill, whose events are not live, keeps the turns itself.
    """
    worktrees = _Worktrees(db, project)
    worktrees.follow_git(expected)
    batch = Batch([], {})
    with transaction(db):
        events = take()
        superseded = _superseded(events)
        for position, event in enumerate(events):
            try:
                if _apply_with_retry(worktrees, event, is_superseded=position in superseded, is_live=is_live):
                    batch.learned.append(event)
            except Exception as error:  # one event's boundary
                if _is_store_failure(error) or not db.in_transaction:
                    raise
                batch.failed[position] = error
        index_keywords(db)
    if is_last:
        lessons.learn(db, project)
    return batch


def apply(ws: Workspace, event: Event, *, is_superseded: bool = False, is_live: bool = True) -> bool:
    """Learn from a cleaned event, in the transaction that records it as applied. False if it is a repeat.

    An edit or stop `is_superseded` if a later one of its session is in hand, which will write the session's summary.
    """
    with transaction(ws.db):
        if event.session.startswith(PROBE_SESSION):
            set_meta(ws.db, "probe", event.session)
            return True
        digest = int(memory_id(event.host, event.session, event.type, event.id)[:15], 16)
        if not ws.db.execute("INSERT OR IGNORE INTO applied VALUES (?, ?)", (digest, int(time.time()))).rowcount:
            return False
        ws.db.execute(
            "INSERT INTO sessions VALUES (?1, ?2, ?3, ?3)"
            " ON CONFLICT (id) DO UPDATE SET last_seen = max(last_seen, ?3)",
            (event.session, event.host, event.at),
        )
        tool_calls.observe(ws, event)
        if not is_superseded:
            facts.observe(ws, event)
        if is_live and ws.config.capture_sessions:
            turns.observe(ws.db, event, "hook")
            summary.ensure_if_unfinished(ws, event)
    return True


class _Worktrees:
    """Where the events of one batch happened."""

    def __init__(self, db: sqlite3.Connection, project: projects.Project) -> None:
        self.db, self._project = db, project
        self._known: dict[str, tuple[projects.Place, config.Config]] = {}

    def follow_git(self, events: Collection[Event]) -> None:
        for root in {event.root for event in events}:
            moments = [(event.branch, event.at) for event in events if event.root == root]
            current.prepare(self.db, self._find(root)[0], moments)

    def workspace(self, event: Event) -> Workspace:
        """The event's branch. Ask inside a transaction, where git is not run."""
        place, settings = self._find(event.root)
        selection = current.select(self.db, place, event.branch, create=True, at=event.at, number=event.number)
        return Workspace(place, settings, self.db, selection)

    def _find(self, root: str) -> tuple[projects.Place, config.Config]:
        if root not in self._known:
            place = projects.place_of(self._project, Path(root))
            self._known[root] = place, config.load(place.root).config
        return self._known[root]


def _apply_with_retry(worktrees: _Worktrees, event: Event, *, is_superseded: bool, is_live: bool) -> bool:
    try:
        return apply(worktrees.workspace(event), event, is_superseded=is_superseded, is_live=is_live)
    except Exception as error:
        if _is_store_failure(error) or not worktrees.db.in_transaction:
            raise
    return apply(worktrees.workspace(event), event, is_superseded=is_superseded, is_live=is_live)


def _is_store_failure(error: Exception) -> bool:
    """Whether the database is at fault rather than the event."""
    if isinstance(error, sqlite3.OperationalError):
        return any(sign in str(error) for sign in _STORE_FAILURES)
    return isinstance(error, StoreError) or type(error) is sqlite3.DatabaseError


def _superseded(events: Sequence[Event]) -> set[int]:
    """The positions of the edits and stops that a later edit or stop of their session follows."""
    summarising = {
        place: (event.session, event.branch)
        for place, event in enumerate(events)
        if event.type == "edit" or (event.type == "stop" and not event.agent)
    }
    last = {summary: place for place, summary in summarising.items()}
    return summarising.keys() - last.values()


def expire(db: sqlite3.Connection, now: float) -> None:
    db.execute(
        "DELETE FROM applied WHERE at < min(?, (SELECT at FROM applied ORDER BY at DESC LIMIT 1 OFFSET ?))",
        (now - APPLIED_SECONDS, APPLIED_ALWAYS_KEPT),
    )
