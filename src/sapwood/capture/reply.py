"""Choosing what to say in answer to an event: the brief, a hint, or memories for a prompt."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from sapwood.branches import changes, current
from sapwood.capture.injected import Told
from sapwood.config import Config
from sapwood.errors import StoreError
from sapwood.model import FACT_KINDS, PROBE_SESSION, Event, Reply
from sapwood.projects import Place, personal
from sapwood.runtime import error_log
from sapwood.store import branches, versions
from sapwood.store.database import connect
from sapwood.workspace import Connections, Workspace, personal_workspace

if TYPE_CHECKING:
    from sapwood.recall.hybrid import Semantic

SemanticSource = Callable[[Workspace], "Semantic | None"]

_FRESH_CONTEXT = ("compact", "clear")


def workspace(place: Place, settings: Config, connections: Connections, event: Event) -> Workspace | None:
    """What the event's branch sees, through a connection that only reads.

    A project without a database has only the person's own memory, for its brief.
    """
    if not place.project.database.exists():
        if event.type == "start" and personal().database.exists():
            return personal_workspace(connections.get(personal()), settings)
        return None
    db = connections.get(place.project)
    ws = Workspace(place, settings, db, current.select(db, place, event.branch, create=False))
    if event.type != "start" or not _may_have_missed_a_merge(ws):
        return ws
    try:
        with closing(connect(place.project.database)) as writer:
            writer.execute("PRAGMA busy_timeout = 100")
            return Workspace(place, settings, db, current.select(writer, place, event.branch, create=True))
    except (StoreError, sqlite3.Error) as error:
        error_log.record("following git", error)
        return ws


def _may_have_missed_a_merge(ws: Workspace) -> bool:
    """Following git runs git, which is worth a session start's while only if other branches hold facts."""
    others = {branch.id for branch in branches.every(ws.db)} - ws.memories.view().names.keys()
    return bool(versions.ids_written(ws.db, others, FACT_KINDS, limit=1)) and changes.pending(ws.db, ws.place)


def is_possible(event: Event) -> bool:
    if event.session.startswith(PROBE_SESSION):
        return False
    return event.type in ("start", "prompt") or (event.type == "command" and bool(event.output or event.exit_code))


def needs_memory(event: Event) -> bool:
    """Most commands show no error, and so have no hint."""
    if event.type != "command":
        return True
    from sapwood.shell.outcome import judge

    return bool(judge(event).errors)


def once(ws: Workspace, event: Event, told: Told, semantic: SemanticSource | None) -> Reply:
    """The reply, less what this context was told before."""
    with told.in_turn():
        reply = _reply(ws, event, told, semantic)
        if reply.told:
            try:
                told.add(event.type, reply.told)
            except OSError as error:  # on a full disk, saying it twice is better than not at all
                error_log.record("told", error)
    return reply


def after_compaction(ws: Workspace, event: Event, told: Told, compaction: str) -> Reply:
    """The brief again, once, for a compaction that the host did not report."""
    if not compaction or compaction in told.ids("compaction"):
        return Reply()
    reply = once(ws, event._replace(type="start", text="compact"), told, None)
    told.add("compaction", (compaction,))
    return reply


def without_request(text: str) -> str:
    """Only the request to save names the tool this way, so that no stored text can pass for it."""
    return text.replace("`remember`", "'remember'")


def _reply(ws: Workspace, event: Event, told: Told, semantic: SemanticSource | None) -> Reply:
    """Each kind of reply is imported only for its event, since a hook without a worker pays for every module."""
    if event.type == "start":
        from sapwood.recall.brief import brief

        if event.text in _FRESH_CONTEXT:
            told.clear()
        if told.ids("start"):
            return Reply()
        return brief(ws, event.at, event.session, is_compacted=event.text == "compact", event=event)
    if event.type == "prompt":
        from sapwood.recall.prompt import recall

        if not ws.config.recall_prompts:
            return Reply()
        return recall(ws, event, told.ids("start", "prompt", "command"), semantic(ws) if semantic else None)
    from sapwood.recall.hint import hint

    return hint(ws, event, told.ids("command"))
