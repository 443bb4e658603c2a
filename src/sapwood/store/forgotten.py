"""What was forgotten, kept as salted digests so that nothing automatic brings it back."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable
from typing import Literal

from sapwood.model import FAILURE_MODE, WORKFLOW_SUCCESS, Memory
from sapwood.store.contents import digest
from sapwood.store.database import get_meta, set_meta

LAST_FORGET = "last_forget"  # in `meta`: the time of the latest
_ADOPTED_SALTS = "forgotten.salts"
_MAX_SALTS = 16

Trait = tuple[str, str]
# An old transcript must not bring a "word" into history, nor a word that the user "matched" into a lesson either.
Bar = Literal["word", "matched"]


def add(db: sqlite3.Connection, memory: Memory) -> None:
    traits = _traits(memory)
    if _is_learned(memory) and memory.kind == WORKFLOW_SUCCESS:
        traits += [("command", command) for command in re.findall("`([^`]+)`", memory.text)]
    db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", [(digest(db, *trait),) for trait in traits])


def remove(db: sqlite3.Connection, memory: Memory) -> None:
    db.executemany("DELETE FROM forgotten WHERE digest = ?", [(each,) for each in _digests(db, _traits(memory))])


def holds(db: sqlite3.Connection, memory: Memory) -> bool:
    """Whether its text was forgotten, or its id, unless it is a lesson or the usual commands."""
    return _holds_any(db, _traits(memory))


def holds_command(db: sqlite3.Connection, command: str) -> bool:
    """Whether this was one of the usual commands when they were forgotten."""
    return _holds_any(db, [("command", command)])


def add_words(db: sqlite3.Connection, words: Iterable[str], bar: Bar = "word") -> None:
    db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", [(digest(db, bar, word),) for word in words])


def holds_word(db: sqlite3.Connection, word: str, bar: Bar = "word") -> bool:
    return _holds_any(db, [(bar, word)])


def is_empty(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM forgotten LIMIT 1").fetchone() is None


def export(db: sqlite3.Connection) -> tuple[list[str], list[bytes]]:
    """The salts, and the digests that were made with them."""
    return _salts(db), [each for (each,) in db.execute("SELECT digest FROM forgotten")]


def adopt(db: sqlite3.Connection, salts: Iterable[str], digests: Iterable[bytes]) -> None:
    """Take on what another store forgot. Each salt slows every write a little, so only the newest are kept."""
    db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", [(each,) for each in digests])
    *adopted, own = _salts(db)
    others = [salt for salt in dict.fromkeys([*adopted, *salts]) if salt != own]
    set_meta(db, _ADOPTED_SALTS, " ".join(others[-_MAX_SALTS:]))


def _is_learned(memory: Memory) -> bool:
    """Its id stands for an error, or for all usual commands, about which something else may be learned later."""
    return memory.kind in (FAILURE_MODE, WORKFLOW_SUCCESS) and (memory.source == "auto" or "evidence" in memory.data)


def _traits(memory: Memory) -> list[Trait]:
    text = ("text", " ".join(memory.text.lower().split()))
    if not _is_learned(memory):
        return [text, ("id", memory.id)]
    # A lesson's text quotes the error as it last read, line numbers and all.
    return [text, ("fix", f"{memory.id} {memory.data['fix']}")] if memory.data.get("fix") else [text]


def _holds_any(db: sqlite3.Connection, traits: list[Trait]) -> bool:
    if is_empty(db):
        return False
    query = "SELECT 1 FROM forgotten WHERE digest = ?"
    return any(db.execute(query, (each,)).fetchone() for each in _digests(db, traits))


def _digests(db: sqlite3.Connection, traits: list[Trait]) -> list[bytes]:
    return [digest(db, *trait, salt=salt) for salt in _salts(db) for trait in traits]


def _salts(db: sqlite3.Connection) -> list[str]:
    return [*get_meta(db, _ADOPTED_SALTS, "").split(), get_meta(db, "salt")]
