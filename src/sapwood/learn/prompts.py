"""Takes the user's rules and the session's summary from the stream of events."""

from __future__ import annotations

from sapwood.facts import placing
from sapwood.facts.standing import scope_of
from sapwood.learn import repeats, summary, turns
from sapwood.learn.hearing import Statement, hear
from sapwood.model import Event, Memory
from sapwood.store.database import transaction
from sapwood.workspace import GLOBAL, Workspace, open_personal


def observe(ws: Workspace, event: Event) -> None:
    """Call it after `tool_calls.observe`, in the same transaction."""
    if event.type == "prompt" and not event.agent:  # a subagent's prompt is the model's writing
        heard = hear(ws, event)
        for fact in heard.withdrawn:
            _withdraw(ws, fact)
        saved = [not statement.is_barred and _save(ws, statement) for statement in heard.statements]
        if not all(saved) or (not saved and turns.without_forgotten(ws.db, event) != event.text):
            summary.drop_request(ws.db, event.session)  # or the summary would quote what was forgotten
        elif ws.config.capture_sessions:
            summary.note_request(ws, event)
            repeats.note(ws.db, event)
    elif ws.config.capture_sessions and (event.type == "edit" or (event.type == "stop" and not event.agent)):
        summary.summarise(ws, event)


def _save(ws: Workspace, statement: Statement) -> bool:
    fact, revive = statement.fact, statement.is_on_purpose
    if statement.scope == "global":
        with open_personal(create=True) as own, transaction(own.db):
            return placing.save(own.memories, fact, revive=revive, spread=False) is not None
    is_rule = statement.scope == "project"
    home = ws.shared if is_rule else ws.memories
    return placing.save(home, placing.with_named_file(fact, ws.root), revive=revive, spread=is_rule) is not None


def _withdraw(ws: Workspace, fact: Memory) -> None:
    """History keeps it, and saying it again brings it back."""
    if fact.branch == GLOBAL:
        with open_personal() as own:
            own.memories.delete(fact)
        return
    is_project_wide = scope_of(fact) == "project" and ws.shared.get(fact.id) is not None
    for branch in [ws.shared, *placing.holders(ws.shared, fact.id)] if is_project_wide else [ws.memories]:
        branch.delete(fact)
