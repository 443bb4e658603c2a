"""Taking turns from transcripts, also from those of sessions whose lessons were learned before."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence

from sapwood.backfill.progress import TurnProgress, ends
from sapwood.erase.turns import masker
from sapwood.learn import turns as learn_turns
from sapwood.model import Event
from sapwood.store import forgotten, turn_starts, turns
from sapwood.store.database import get_meta, transaction
from sapwood.store.forgotten import LAST_FORGET
from sapwood.workspace import Workspace


class TurnBackfill:
    """One run's additions to history."""

    def __init__(self, ws: Workspace, now: float) -> None:
        self._db, self._progress = ws.db, TurnProgress(ws.db, ws.config, now)
        self._last_forget = get_meta(ws.db, LAST_FORGET, 0.0)
        self._mask = masker(ws.db)

    def add(self, events: Sequence[Event]) -> list[Exception]:
        """Add what is still new, in one transaction. Returns what went wrong with single events."""
        failures = []
        with transaction(self._db):
            if (last_forget := get_meta(self._db, LAST_FORGET, 0.0)) != self._last_forget:
                self._last_forget, self._mask = last_forget, masker(self._db)
            new = list(filter(self._progress.new_filter(), events))
            for event in new if forgotten.is_empty(self._db) else map(self._masked, new):
                try:
                    learn_turns.observe(self._db, event, "backfill")
                except sqlite3.Error:
                    raise
                except Exception as error:  # one event's boundary
                    failures.append(error)
            for session, agent, at in ends(new):
                turn_starts.note_backfilled(self._db, session, agent, at)
            turns.index_keywords(self._db)
        return failures

    def with_masked_text(self, event: Event) -> Event:
        """A summary quotes prompts and replies too. A masked command would teach a garbled lesson."""
        return event._replace(text=self._mask(event.text)) if event.text else event

    def _masked(self, event: Event) -> Event:
        edits = tuple(edit._replace(path=self._mask(edit.path)) for edit in event.edits)
        output = self._mask(event.output)
        return self.with_masked_text(event)._replace(command=self._mask(event.command), output=output, edits=edits)
