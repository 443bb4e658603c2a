"""Where a session's work stands, for that session after compaction, or for the next one."""

from __future__ import annotations

import sqlite3
from functools import partial

from sapwood.recall.quote import escape
from sapwood.store import work_notes

LONGEST = 2000
_LONGEST_ITEM = 540  # a command is worth nothing unless it is whole
_MOST_FILES = 20
_MOST_OF_A_KIND = 12
_OTHER_PROMPTS = "Earlier prompts"


def is_unfinished(db: sqlite3.Connection, session: str) -> bool:
    """Whether a check still fails, a to-do is open, or the last prompt got no reply."""
    notes = partial(work_notes.of_kind, db, session)
    return bool(notes("failed") or notes("todo") or (notes("request") and not notes("reply")))


def describe(db: sqlite3.Connection, session: str, label: str, limit: int) -> str:
    """A list item of at most `limit` characters, or nothing. What does not fit is left out, least needed first."""
    heading = f"- [{label}] Where the work stands:"
    room = min(limit, LONGEST) - len(heading)
    parts = _parts(db, session, room)
    kept: dict[str, list[str]] = {name: [] for name in parts}
    for name, text in _most_needed_first(parts):
        item = escape(text, _LONGEST_ITEM)
        cost = len(f" | {item}" if kept[name] else f"\n  “{name}: {item}”")
        if item and cost <= room:
            kept[name].append(item)
            room -= cost
    lines = [f"  “{name}: {' | '.join(items)}”" for name, items in kept.items() if items]
    return "\n".join([heading, *lines]) if lines else ""


def _most_needed_first(parts: dict[str, list[str]]) -> list[tuple[str, str]]:
    """One of each kind in turn, so that none crowds the others out. Other prompts get only the room that is left."""
    items = [(place, name, text) for name, texts in parts.items() for place, text in enumerate(texts)]
    items.sort(key=lambda item: (item[1] == _OTHER_PROMPTS, item[0]))
    return [(name, text) for _, name, text in items]


def _parts(db: sqlite3.Connection, session: str, room: int) -> dict[str, list[str]]:
    def newest_first(kind: work_notes.Kind) -> list[str]:
        return list(reversed(work_notes.of_kind(db, session, kind).values()))

    request = [escape(text, room // 4) for text in newest_first("request")]
    latest = [escape(text, room // 6) for text in newest_first("latest")]
    shown = " ".join([*request, *latest])
    constraints = [text for text in (*newest_first("firm"), *newest_first("constraint")) if text not in shown]
    return {
        "Request": request,
        "Latest request": latest,
        "The user also said": constraints[:_MOST_OF_A_KIND],
        _OTHER_PROMPTS: [text for text in newest_first("remark") if text not in shown][:_MOST_OF_A_KIND],
        "Failing": newest_first("failed")[:3],
        "Passed": newest_first("passed")[:3],
        "To do": newest_first("todo")[::-1][:_MOST_OF_A_KIND],
        "Edited": _in_groups(newest_first("file")),
        "Last reply": [escape(text, room // 8) for text in newest_first("reply")],
    }


def _in_groups(files: list[str]) -> list[str]:
    """A path is much shorter than a sentence, so several count as one item."""
    groups = [", ".join(files[start : start + 4]) for start in range(0, min(len(files), _MOST_FILES), 4)]
    return [*groups, f"and {len(files) - _MOST_FILES} more"] if len(files) > _MOST_FILES else groups
