"""Removes forgotten memories, and their words, from the database's rows. Call these inside a transaction."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from typing import Any, cast

from sapwood.erase import turns
from sapwood.erase.survey import ErasePlan, Stored
from sapwood.erase.words import Words, wordings, words_in
from sapwood.facts import evidence
from sapwood.facts.identity import as_claim, is_statement
from sapwood.model import DOC, FAILURE_MODE, SESSION, Data, Memory
from sapwood.store import compact, forgotten, log, memories, tables
from sapwood.store.database import tick

# Data that is references, or that `learn` trims by whole records.
NOT_PROSE = (
    "evidence",
    "misses",
    "sessions",
    "session",
    "host",
    "cited",
    "promoted",
    "team_file",
    "agrees_with",
    "author",
    "standing",
    "corrected_by",
)


def remove(db: sqlite3.Connection, found: ErasePlan) -> set[str]:
    """Returns the ids of the memories and turns that stay, but had to give up some words."""
    for each in found.to_delete:
        _block(db, each.memory)
    ids = list({each.memory.id for each in found.to_delete})
    log.delete(db, ids)
    trimmed = {each.memory.id for each in found.others if _rewrite(db, each, found.words) and each.current}
    for deletion in [version for version in log.every(db) if version.content is None]:
        if found.words.found_in(deletion.path):
            log.rewrite(db, deletion._replace(path=found.words.mask(deletion.path)))
    sessions = [each.memory.data.get("session", "") for each in found.to_delete if each.memory.kind == SESSION]
    trimmed |= turns.remove(db, found.turns, found.words)
    turns.bar(db, found.sessions, found.barred)
    tables.erase(db, found.words.mask, ids, [*sessions, *found.sessions])
    _tidy(db)
    return trimmed


def remove_all(db: sqlite3.Connection, stored: list[Stored]) -> None:
    for each in stored:
        _block(db, each.memory)
    log.delete_all(db)
    turns.remove_all(db)
    tables.erase_all(db)
    _tidy(db)


def trimmer(here: memories.Memories) -> Callable[[Memory], Memory]:
    """For a memory from before a forget, such as an old archive's: it gives up what it would have, had it been here."""
    forgotten_in = turns.finder(here.db)

    def trim(memory: Memory) -> Memory:
        if memory.kind == DOC or not (words := set(forgotten_in([memory.text, *tables.strings_in(memory.data)]))):
            return memory
        ours = here.get(memory.id)
        is_current = ours is None or ours.text == memory.text or ours.last_seen < memory.last_seen
        if is_current and memory.kind != SESSION:
            words -= words_in(memory.text)
        return _without(memory, Words(words, ()), is_current=is_current)

    return trim


def _block(db: sqlite3.Connection, memory: Memory) -> None:
    """Keep the memory from coming back by itself, in any wording that it has had."""
    for text in wordings(memory):
        forgotten.add(db, memory._replace(text=text))
        if memory.kind != DOC and is_statement(memory):
            forgotten.add(db, as_claim(memory._replace(text=text)))


def _rewrite(db: sqlite3.Connection, stored: Stored, words: Words) -> bool:
    memory = _without(stored.memory, words, is_current=stored.current)
    if memory != stored.memory:
        content, data = memories.encode(db, memory)
        log.rewrite(db, stored.version._replace(path=memory.path, content=content, data=data))
    return memory != stored.memory


def _without(memory: Memory, words: Words, *, is_current: bool) -> Memory:
    """A current fact or section keeps its own text. Summaries, evidence and history give the words up."""
    if memory.kind == SESSION or not is_current:
        text, heading, key, path = map(words.mask, (memory.text, memory.heading, memory.key, memory.path))
        memory = memory._replace(text=text, heading=heading, key=key, path=path)
    memory = evidence.without(_with_masked_commands(memory, words), words.found_in)
    return memory._replace(data=cast(Data, {name: _kept(name, value, words) for name, value in memory.data.items()}))


def _with_masked_commands(memory: Memory, words: Words) -> Memory:
    """The command that failed is only context, so a word in it must not cost a lesson its evidence."""
    if memory.kind != FAILURE_MODE or "evidence" not in memory.data:
        return memory
    fixes = (record for record in memory.data["evidence"] if "command" in record)
    records: Any = [{**record, "command": words.mask(record["command"])} for record in fixes]
    return memory._replace(data={**memory.data, "evidence": records})


def _kept(name: str, value: Any, words: Words) -> Any:
    if name in ("rivals", "history"):
        return [wording for wording in value if not words.found_in(wording["text"])]
    return value if name in NOT_PROSE else tables.map_strings(value, words.mask)


def _tidy(db: sqlite3.Connection) -> None:
    compact.drop_unused(db)
    tick(db)
