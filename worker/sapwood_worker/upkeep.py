"""Keeping a project's memory in step with its checkout, and keeping it small."""

from __future__ import annotations

from sapwood.branches import follow
from sapwood.capture import injected
from sapwood.docs import sync as docs
from sapwood.erase import forget
from sapwood.learn import apply, lessons, repeats, turns
from sapwood.manage.consolidate import consolidate
from sapwood.model import DAY
from sapwood.runtime import asked_turns, queue, running_tasks
from sapwood.stops import cues, runs
from sapwood.store import compact
from sapwood.store.database import clock, get_meta, set_meta, transaction
from sapwood.team import sync as team
from sapwood.workspace import Workspace

# Superseded versions take about 4 KB each, and slow every read of a branch a little.
WRITES_BETWEEN_COMPACTIONS = 1000


def reconcile(ws: Workspace, now: float) -> None:
    """Catch up with git, the docs and the team's files. Next to free when nothing has changed."""
    forget.finish(ws)
    follow.reconcile(ws.db, ws.place, now)
    if ws.is_on:
        team.reconcile(ws)
        docs.reconcile(ws)


def tidy_if_due(ws: Workspace, now: float) -> None:
    """Once a day, let old facts fade. Then, and after many writes, free what nothing needs any more."""
    is_new_day = abs(now - get_meta(ws.db, "tidied", 0.0)) >= DAY
    if is_new_day:
        _expire(ws, now)
    if is_new_day or clock(ws.db) - get_meta(ws.db, "compacted", 0) > WRITES_BETWEEN_COMPACTIONS:
        set_meta(ws.db, "compacted", clock(ws.db))
        compact.compact(ws.db, now)


def _expire(ws: Workspace, now: float) -> None:
    consolidate(ws, now)
    with transaction(ws.db):
        lessons.expire(ws.db, now)
        turns.expire(ws.db, ws.config, now)
        apply.expire(ws.db, now)
        repeats.expire(ws.db)
        set_meta(ws.db, "tidied", now)
    injected.expire(now)
    running_tasks.expire(now)
    runs.expire(now)
    cues.drop_all()
    asked_turns.expire(now)
    queue.sweep(older_than=3600)
