"""The `session` memory: what was asked, what was edited, what still failed and how the agent left it."""

from __future__ import annotations

import sqlite3

from sapwood.facts import retention
from sapwood.learn import lessons
from sapwood.model import DAY, SESSION, Data, Event, Memory, memory_id
from sapwood.shell.outcome import does_work, judge
from sapwood.store import episodes, memories, sessions, versions, work_notes
from sapwood.text import one_line
from sapwood.workspace import Workspace

LONGEST_REQUEST = 300
LONGEST_REPLY = 500
MOST_FILES = 12
MOST_FAILURES = 3
REQUEST_DAYS = 7


def note_request(ws: Workspace, event: Event) -> None:
    """Keep the first request, and the latest one that says more than "yes" or "go on"."""
    request = one_line(event.text[: 10 * LONGEST_REQUEST], LONGEST_REQUEST)
    if request:
        ws.db.execute(
            "INSERT INTO requests VALUES (?1, ?2, ?2, ?3) ON CONFLICT (session) DO UPDATE"
            " SET latest = CASE WHEN ?4 THEN ?2 ELSE latest END, at = ?3",
            (event.session, request, event.at, len(request.encode()) > 20),
        )


def drop_request(db: sqlite3.Connection, session: str) -> None:
    db.execute("DELETE FROM requests WHERE session = ?", (session,))


def summarise(ws: Workspace, event: Event) -> None:
    """Write the summary as of this edit or stop. Edits count because an interrupted session has no stop."""
    id = memory_id(SESSION, event.session)
    earlier = ws.memories.get(id)
    text = _summary(ws, event)
    if earlier and not text and event.type == "command":  # all that it told of was a failure, which passes now
        ws.memories.delete(earlier)
    if not text or (earlier and earlier.text == text and event.type != "stop"):
        return
    data: Data = {"session": event.session, "host": event.host}
    first_seen = earlier.first_seen if earlier else event.at
    ws.memories.put(Memory(id, SESSION, text, first_seen=first_seen, last_seen=event.at, data=data))
    if earlier is None:
        _make_room(ws, id)


def ensure_if_unfinished(ws: Workspace, event: Event) -> None:
    """The next session finds this one by its summary, and one that is cut short may have had no edit and no stop."""
    if event.type == "command" and not judge(event).errors:
        _drop_what_passes_now(ws, event)
        return
    has_work_left = any(work_notes.of_kind(ws.db, event.session, kind) for kind in ("failed", "todo"))
    if has_work_left and ws.memories.get(memory_id(SESSION, event.session)) is None:
        summarise(ws, event)


def _drop_what_passes_now(ws: Workspace, event: Event) -> None:
    if not any(map(does_work, judge(event).calls)) or not episodes.any_open(ws.db, event.session, event.agent):
        return
    earlier = ws.memories.get(memory_id(SESSION, event.session))
    if earlier and "Still failing: " in earlier.text:
        summarise(ws, event)


def _make_room(ws: Workspace, id: str) -> None:
    """The session in hand stays even if it is the oldest, as in a backfill, or each edit would begin it anew."""
    view = ws.memories.view()
    own = [each for each in versions.visible(ws.db, view, [SESSION]) if each.branch == ws.memories.branch]
    for old in retention.surplus_sessions(memories.load(ws.db, view.names, own)):
        if old.id != id:
            ws.memories.delete(old)


def expire(ws: Workspace, now: float) -> None:
    ws.db.execute("DELETE FROM requests WHERE at < ?", (now - REQUEST_DAYS * DAY,))


def _summary(ws: Workspace, event: Event) -> str:
    asked = ws.db.execute("SELECT first, latest FROM requests WHERE session = ?", (event.session,)).fetchone()
    first, latest = asked or ("", "")
    edited, failing = sessions.edited(ws.db, event.session), lessons.unresolved(ws.db, event.session)
    if not (first or edited or failing):
        return ""
    more = f" and {len(edited) - MOST_FILES} more" if len(edited) > MOST_FILES else ""
    parts = {
        "Request": first,
        "Latest request": "" if latest == first else latest,
        "Edited": one_line(", ".join(edited[:MOST_FILES]) + more),
        "Still failing": "; ".join(one_line(failure, 200) for failure in failing[-MOST_FAILURES:]),
        "Last reply": one_line(event.text[: 10 * LONGEST_REPLY], LONGEST_REPLY) if event.type == "stop" else "",
    }
    return "\n".join(f"{label}: {part}" for label, part in parts.items() if part)
