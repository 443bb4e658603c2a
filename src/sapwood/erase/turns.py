"""Erasing turns, and taking forgotten words out of those that stay or that arrive later."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache, partial
from itertools import chain, islice

from sapwood.erase.words import Words, telling_words, used_in
from sapwood.learn.summary import LONGEST_REPLY, LONGEST_REQUEST
from sapwood.model import Event
from sapwood.model.turn import Turn
from sapwood.store import forgotten, turn_starts, turns, work_notes
from sapwood.text import one_line

_TURNS_AT_ONCE = 200


def text_of(turn: Turn) -> str:
    return "\n".join(turn.texts)


def quotations(turn: Turn) -> set[str]:
    """What a session's summary may hold of it."""
    quoted = (one_line(turn.prompt, LONGEST_REQUEST), one_line(turn.reply, LONGEST_REPLY))
    return {text.strip(".!。… ").lower() for text in quoted if text}


def unused(
    db: sqlite3.Connection, words: set[str], phrases: set[str], besides: Collection[str]
) -> tuple[set[str], set[str]]:
    """Those of the words and phrases that no turn has, besides the turns with these ids."""
    staying = (text_of(turn) for turn in turns.every(db) if turn.id not in besides)
    while (words or phrases) and (some := list(islice(staying, _TURNS_AT_ONCE))):
        flat = " ".join(" ".join(some).lower().split())
        words = words.difference(used_in(flat, words))
        phrases = {phrase for phrase in phrases if phrase not in flat}
    return words, phrases


def remove(db: sqlite3.Connection, to_delete: Collection[Turn], words: Words) -> set[str]:
    """Inside a transaction. Returns the ids of the turns that stay, but had to give up some words and their vectors."""
    for turn in to_delete:
        turns.delete(db, turn)
        work_notes.remove_session(db, turn.session)
    trimmed = set()
    for turn in [turn for turn in turns.every(db) if words.found_in(text_of(turn))]:
        if (masked := _masked(turn, words)) != turn:
            turns.replace(db, turn, masked)
            trimmed.add(turn.id)
    return trimmed


def remove_all(db: sqlite3.Connection) -> None:
    bar(db, [session for (session,) in db.execute("SELECT id FROM sessions")], ())
    turns.delete_all(db)


def bar(db: sqlite3.Connection, sessions: Iterable[str], words: Iterable[str]) -> None:
    """Keep backfill from bringing in what these sessions have said until now, and these words from any session."""
    for session in sessions:
        turn_starts.note_backfilled(db, session, "", time.time())
    forgotten.add_words(db, words)


def finder(db: sqlite3.Connection, bar: forgotten.Bar = "word") -> Callable[[Iterable[str]], list[str]]:
    """Gives the words of some texts that have been forgotten."""
    if forgotten.is_empty(db):
        return lambda _: []
    is_forgotten = lru_cache(maxsize=50_000)(partial(forgotten.holds_word, db, bar=bar))
    return lambda texts: list(filter(is_forgotten, telling_words(texts)))


def masker(db: sqlite3.Connection) -> Callable[[str], str]:
    """For text from before a forget, such as an old transcript's: takes out the words that were forgotten since."""
    forgotten_in = finder(db)
    return lambda text: Words(words, ()).mask(text) if text and (words := forgotten_in([text])) else text


def without_matched(db: sqlite3.Connection, events: Iterable[Event]) -> list[Event]:
    """Old events, but no command or edit with a word of a `forget --matching`, since a lesson would quote it."""
    matched_in = finder(db, "matched")
    return [event for event in events if not matched_in([event.command, event.output, *chain(*event.edits)])]


def _masked(turn: Turn, words: Words) -> Turn:
    def each(texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(words.mask, texts))

    prompt, reply = each((turn.prompt, turn.reply))
    return turn._replace(
        prompt=prompt, reply=reply, files=each(turn.files), commands=each(turn.commands), commits=each(turn.commits)
    )
