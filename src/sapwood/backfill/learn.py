"""Feeding transcripts through the same redaction and learning as hooks."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sapwood.backfill import results
from sapwood.backfill.find import Transcript
from sapwood.backfill.progress import Progress
from sapwood.backfill.reading import Batch, batches
from sapwood.backfill.turns import TurnBackfill
from sapwood.erase.turns import without_matched
from sapwood.errors import SapwoodError
from sapwood.facts.standing import LONGEST_EVIDENCE
from sapwood.learn import lessons
from sapwood.learn.apply import apply_batch
from sapwood.learn.asking import most_telling, unsettled_words
from sapwood.learn.instructions import standing_instructions
from sapwood.model import Event
from sapwood.runtime import error_log
from sapwood.store import log, suggestions, turns
from sapwood.store.database import clock
from sapwood.text import one_line
from sapwood.workspace import Workspace

# A lesson is derived from all its episodes, and asks git, so doing it for each batch would repeat much work.
_EVENTS_BETWEEN_LESSONS = 3000


@dataclass
class Report:
    sessions: set[str] = field(default_factory=set)
    already_seen: set[str] = field(default_factory=set)
    branches: set[str] = field(default_factory=set)  # of the sessions that were read, new or not
    events: Counter[str] = field(default_factory=Counter)  # by host
    memories: Counter[str] = field(default_factory=Counter)  # the new ones, by kind
    suggestions: int = 0
    turns: int = 0  # new in history
    too_old: set[str] = field(default_factory=set)  # sessions, some or all of which history would not keep
    unknown_lines: int = 0
    failed_events: int = 0
    skipped_files: list[str] = field(default_factory=list)

    def add(self, batch: Batch, learned: list[Event]) -> None:
        self.sessions.update(event.session for event in learned)
        self.events.update(event.host for event in learned)
        self.already_seen |= batch.already_seen
        self.branches |= batch.branches
        self.too_old |= batch.too_old
        self.unknown_lines += batch.unknown_lines
        if batch.problem:
            self.skipped_files.append(batch.problem)


def backfill(
    ws: Workspace,
    transcripts: Sequence[Transcript],
    *,
    dry_run: bool = False,
    on_read: Callable[[int], None] | None = None,
) -> Report:
    """Learn what is new in the transcripts. It is safe to interrupt. `on_read` gets the bytes read so far."""
    if not ws.is_on:
        raise SapwoodError("Sapwood is off for this project. Run `sapwood on` first.")
    report, progress, history = Report(), Progress(ws.db, ws.project.id), TurnBackfill(ws, time.time())
    before, suggested, turns_before = log.learned(ws.db), set(suggestions.waiting(ws.db)), turns.count(ws.db)
    began, weighed_at = clock(ws.db), 0
    try:
        for batch in batches(ws, transcripts):
            new = list(filter(progress.new_filter(), batch.events))  # the others only add to history
            if batch.events and not dry_run:
                new = _learn(ws, without_matched(ws.db, map(history.with_masked_text, new)), progress, report)
                _note_failures(history.add(batch.events), report)
            report.add(batch, new)
            if not dry_run and report.events.total() - weighed_at >= _EVENTS_BETWEEN_LESSONS:
                began, weighed_at = _draw_lessons(ws, began), report.events.total()
            if on_read:
                on_read(batch.bytes_read)
    finally:
        if not dry_run:
            _draw_lessons(ws, began)
    if not dry_run:
        results.share_lessons_of_lost_branches(ws.db, report.branches)
    report.turns = max(turns.count(ws.db) - turns_before, 0)
    report.already_seen -= report.sessions
    report.memories.update(kind for _, kind in log.learned(ws.db) - before)
    report.suggestions = len(set(suggestions.waiting(ws.db)) - suggested)
    return report


def _learn(ws: Workspace, batch: list[Event], progress: Progress, report: Report) -> list[Event]:
    """Returns the events that took effect."""
    learned, failed = apply_batch(
        ws.db, ws.project, batch, lambda: _suggesting(ws, progress.take(batch)), is_live=False, is_last=False
    )
    _note_failures(list(failed.values()), report)
    return learned


def _draw_lessons(ws: Workspace, since: int) -> int:
    """Returns the store's clock, from which the next call goes on."""
    lessons.learn(ws.db, ws.project)
    results.stamp_facts(ws.db, since=since, now=time.time())
    return clock(ws.db)


def _note_failures(failures: list[Exception], report: Report) -> None:
    for error in failures:
        error_log.record("backfill", error)
    report.failed_events += len(failures)


def _suggesting(ws: Workspace, batch: list[Event]) -> list[Event]:
    """There is no agent to ask about an old prompt that may state a rule, so it is kept for the user to judge."""
    for event in batch if ws.config.capture_sessions else ():
        if event.type == "prompt" and not event.agent:
            saved = (instruction.text for instruction in standing_instructions(event.text))
            if words := unsettled_words(ws.db, event, saved):
                suggestions.add(
                    ws.db, one_line(most_telling(words), LONGEST_EVIDENCE), event.host, event.at, event.session
                )
    return batch
