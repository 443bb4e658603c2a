"""Decides whether a prompt may hold something lasting that no pattern took, and so needs somebody's judgement."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable

from sapwood.learn import cues, repeats
from sapwood.model import Event


def unsettled_words(
    db: sqlite3.Connection | None, prompt: Event, saved: Iterable[str], needed: int = cues.ENOUGH
) -> str:
    """The user's words apart from the `saved` ones, if their cues have the `needed` points. Otherwise nothing."""
    text = cues.own_words(prompt.text)
    for sentence in saved:
        text = _without_sentence(text, sentence)
    points = cues.score(text)
    if points < needed and db is not None:
        points += repeats.score(db, prompt, text)
    return text.strip() if points >= needed else ""


def most_telling(words: str) -> str:
    """A short prompt whole, and of a longer one the line with the strongest cues."""
    return words if len(words) <= cues.SHORT_PROMPT else max(words.splitlines(), key=cues.score)


def _without_sentence(text: str, saved: str) -> str:
    """What led up to it goes too, such as "remember that"."""
    before, found, after = text.replace("’", "'").partition(saved)
    start = max(before.rfind(end) for end in (". ", "! ", "? ", "\n")) + 1
    return f"{before[:start]} {after}" if found else text
