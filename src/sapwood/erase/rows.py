"""Removes forgotten memories, and their words, from the database's rows. Call these inside a transaction."""

from __future__ import annotations

import json
import sqlite3

from sapwood.erase.survey import Stored, Survey
from sapwood.erase.words import Words, wordings
from sapwood.facts import session
from sapwood.facts.identity import as_claim, is_statement
from sapwood.learn import evidence, state
from sapwood.model import DOC, SESSION, Memory
from sapwood.store import contents, forgotten, memories
from sapwood.store.database import tick


def remove(db: sqlite3.Connection, found: Survey) -> set[str]:
    """Returns the ids of the memories that stay, but had to give up some words."""
    for each in found.doomed:
        _bar(db, each.memory)
    ids = json.dumps(list({each.memory.id for each in found.doomed}))
    db.execute("DELETE FROM versions WHERE id IN (SELECT value FROM json_each(?))", (ids,))
    trimmed = {each.memory.id for each in found.others if _rewrite(db, each, found.words) and each.current}
    session.mask_requests(db, found.words.mask)
    for each in found.doomed:
        if each.memory.kind == SESSION:
            session.drop_request(db, each.memory.data.get("session", ""))
    _tidy(db)
    return trimmed


def remove_all(db: sqlite3.Connection, stored: list[Stored]) -> None:
    for each in stored:
        _bar(db, each.memory)
    for table in ("versions", "requests", "doc_sources"):
        db.execute(f"DELETE FROM {table}")
    _tidy(db)


def _bar(db: sqlite3.Connection, memory: Memory) -> None:
    """Keep the memory from coming back by itself, in any wording that it has had."""
    for text in wordings(memory):
        forgotten.add(db, memory._replace(text=text))
        if memory.kind != DOC and is_statement(memory):
            forgotten.add(db, as_claim(memory._replace(text=text)))


def _rewrite(db: sqlite3.Connection, stored: Stored, words: Words) -> bool:
    memory = _without(stored, words)
    if memory != stored.memory:
        db.execute(
            "UPDATE versions SET content = ?, data = ? WHERE seq = ?", (*memories.encode(db, memory), stored.seq)
        )
    return memory != stored.memory


def _without(stored: Stored, words: Words) -> Memory:
    """A current fact or section keeps its own text. Summaries, evidence and history give the words up."""
    memory = stored.memory
    if memory.kind == SESSION or not stored.current:
        text, heading, key = map(words.mask, (memory.text, memory.heading, memory.key))
        memory = memory._replace(text=text, heading=heading, key=key)
    if memory.kind in (DOC, SESSION):
        return memory
    memory = evidence.without(memory, words.found_in)
    others = {
        name: [each for each in memory.data[name] if not words.found_in(each["text"])]
        for name in ("rivals", "history")
        if name in memory.data
    }
    return memory._replace(data={**memory.data, **others})


def _tidy(db: sqlite3.Connection) -> None:
    state.clear(db)
    orphans = db.execute(
        "SELECT id FROM contents WHERE NOT EXISTS (SELECT 1 FROM versions WHERE content = contents.id)"
    )
    contents.delete(db, [id for (id,) in orphans])
    tick(db)
