"""Which learned facts are worth a line of the brief now."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sapwood.model import FAILURE_MODE, SET_UP_KEY, WORKFLOW_SUCCESS, Memory
from sapwood.store import sessions

if TYPE_CHECKING:
    from sapwood.workspace import Workspace

_FIRST_CHANCES = 4  # sessions in which an error that was seen once may come back
_MOST_QUIET_SESSIONS = 25


def timely(ws: Workspace, facts: Sequence[Memory]) -> list[Memory]:
    """Without the errors that are unlikely to recur, and without the set-up if this checkout has had it."""
    starts = sessions.begun_since(ws.db, _MOST_QUIET_SESSIONS)
    return [fact for fact in facts if _is_timely(ws, fact, starts)]


def _is_timely(ws: Workspace, fact: Memory, starts: list[float]) -> bool:
    if fact.kind == WORKFLOW_SUCCESS and fact.key == SET_UP_KEY and "evidence" in fact.data:
        from sapwood.learn.worktrees import is_fresh

        return is_fresh(ws.db, ws.place)
    if fact.kind != FAILURE_MODE or fact.source != "auto":
        return True
    chances = min(_FIRST_CHANCES * fact.hits, _MOST_QUIET_SESSIONS)
    return chances > 0 and (len(starts) < chances or starts[chances - 1] <= fact.last_seen)
