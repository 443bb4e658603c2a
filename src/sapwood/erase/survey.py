"""Works out, across all branches and history, what a forget must remove and what it must leave."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sapwood.erase import turns as erased_turns
from sapwood.erase.words import Words, telling_words, used_in, wordings, words_in
from sapwood.facts import block
from sapwood.facts.identity import normal
from sapwood.model import DOC, FACT_KINDS, SESSION, Memory, memory_id
from sapwood.model.turn import Turn
from sapwood.store import branches, log, memories, turns, versions
from sapwood.store.versions import Version

# A word that more memories than this use is the project's vocabulary, and they are not worth naming.
FEW_HOLDERS = 3


class Stored(NamedTuple):
    """One version. It is current if some branch sees it now, and otherwise only history has it."""

    version: Version
    memory: Memory
    current: bool


class ErasePlan(NamedTuple):
    to_delete: list[Stored]
    others: list[Stored]
    words: Words
    holders: list[Memory]  # facts and doc sections that stay, and have some of the words in their own right
    turns: list[Turn]  # to delete
    sessions: set[str]  # of which all goes
    barred: set[str]  # words that no old transcript or archive may bring back


def every_version(db: sqlite3.Connection) -> list[Stored]:
    """Oldest first, without tombstones."""
    every_branch = branches.every(db)
    found = [version for version in log.every(db) if version.content is not None]
    loaded = memories.load(db, {branch.id: branch.name for branch in every_branch}, found)
    current = _current(db, [branch.id for branch in every_branch], found)
    return [Stored(row, memory, row.seq in current) for row, memory in zip(found, loaded, strict=True)]


def newest(stored: Iterable[Stored]) -> list[Memory]:
    """One version of each memory, a current one if it has any."""
    return list({each.memory.id: each.memory for each in sorted(stored, key=lambda each: each.current)}.values())


def own_text(memory: Memory) -> str:
    """What a memory is about, as opposed to the evidence behind it."""
    return "\n".join([memory.text, memory.heading, memory.key, memory.path])


def survey(
    db: sqlite3.Connection,
    ids: Collection[str],
    literal: str = "",
    sessions: Collection[str] = (),
    quoted: Collection[Memory] = (),
) -> ErasePlan:
    """`ids` are of memories and turns. `literal` is text that must go from other records even if none of those has it.

    A summary stands for its whole session, unless it only happens to hold the `literal`. The `quoted` memories
    were kept in another database, and their words go as if they had been kept here.
    """
    stored = every_version(db)
    summaries = [each.memory for each in stored if each.memory.id in ids and each.memory.kind == SESSION]
    sessions = {*sessions, *(memory.data.get("session", "") for memory in summaries if not literal)} - {""}
    ids = {*ids, *(memory_id(SESSION, session) for session in sessions)}
    gone_turns = turns.select(db, ids, sessions)
    named = [each.memory for each in stored if each.memory.id in ids]
    gone = {*ids, *_twins(named, [each.memory for each in stored if each.current])}
    copies = _promoted_copies(named, stored)
    to_delete = [each for each in stored if each.memory.id in gone or each.memory.id in copies]
    others = [each for each in stored if each.memory.id not in gone and each.memory.id not in copies]
    sources = [*(each.memory for each in to_delete if each.memory.id in gone), *quoted]
    words, holders, barred = _words(db, sources, gone_turns, [each.memory for each in others if each.current], literal)
    return ErasePlan(to_delete, others, words, holders, gone_turns, sessions, barred)


def _twins(named: list[Memory], current: list[Memory]) -> set[str]:
    """The memories with the very same text. A teammate's copy never takes the user's own with it."""
    texts = {normal(memory.text) for memory in named if memory.kind != SESSION}
    own = {normal(memory.text) for memory in named if memory.kind != SESSION and memory.source != "team"}
    return {memory.id for memory in current if normal(memory.text) in (texts if memory.source == "team" else own)}


def _promoted_copies(named: list[Memory], stored: list[Stored]) -> set[str]:
    """The doc sections that hold a line which `promote` wrote for one of these facts."""
    markers = {block.marker(memory) for memory in named if memory.kind in FACT_KINDS}
    sections = (each.memory for each in stored if each.memory.kind == DOC and "<!--" in each.memory.text)
    return {section.id for section in sections if any(marker in section.text for marker in markers)}


def _words(
    db: sqlite3.Connection, to_delete: list[Memory], gone_turns: list[Turn], staying: list[Memory], literal: str
) -> tuple[Words, list[Memory], set[str]]:
    facts = [memory for memory in to_delete if memory.kind != SESSION]
    phrases = {text for memory in facts for text in wordings(memory)}
    # A file's name goes with its last section.
    phrases |= {memory.path for memory in facts if memory.kind == DOC} - {memory.path for memory in staying}
    of_sessions, quotations = _of_sessions(db, to_delete, gone_turns, staying)
    of_facts = telling_words([*phrases, *(f"{memory.key} {memory.heading}" for memory in facts)])
    owners = [memory for memory in staying if memory.kind != SESSION]
    users = _users(of_facts | of_sessions, owners)
    unused = {word for word, using in users.items() if not using}
    words = Words(unused, phrases | quotations, literal)
    holders = {memory.id: memory for memory in owners if words.quoted_in(memory.text)}
    for word in sorted(of_facts, key=lambda word: (len(users[word]), -len(word))):
        holders.update(users[word] if len(users[word]) <= FEW_HOLDERS else {})
    return words, list(holders.values()), (unused & of_facts) | telling_words([literal])


def _of_sessions(
    db: sqlite3.Connection, to_delete: list[Memory], gone_turns: list[Turn], staying: list[Memory]
) -> tuple[set[str], set[str]]:
    """The words and phrases that go with some summaries and turns.

    Those only quote, so they have no claim to a fact's words. They do to one another's, but a summary has none to
    those of its own session's turns.
    """
    texts = [memory.text for memory in to_delete if memory.kind == SESSION]
    words = telling_words([*texts, *map(erased_turns.text_of, gone_turns)])
    quoted = {turn.session for turn in gone_turns}
    others = [memory.text for memory in staying if memory.kind == SESSION and memory.data.get("session") not in quoted]
    words.difference_update(*map(words_in, others))
    elsewhere = normal(" ".join(others))
    phrases = {phrase for turn in gone_turns for phrase in erased_turns.quotations(turn) if phrase not in elsewhere}
    return erased_turns.unused(db, words, phrases, besides={turn.id for turn in gone_turns})


def _users(words: set[str], owners: list[Memory]) -> dict[str, dict[str, Memory]]:
    """For each word the memories that use it, by id, until there are more than a few."""
    users: dict[str, dict[str, Memory]] = {word: {} for word in words}
    wanted = set(words)
    for memory in owners:
        for word in used_in(own_text(memory).lower(), wanted):
            users[word][memory.id] = memory
            if len(users[word]) > FEW_HOLDERS:
                wanted.remove(word)
    return users


def _current(db: sqlite3.Connection, branch_ids: list[int], found: list[Version]) -> set[int]:
    """Most versions are seen by the branch that wrote them. Only the rest are sought on every branch.

    Doc sections are not, since there can be tens of thousands.
    """
    views = {branch: branches.view_of(db, branch) for branch in branch_ids}
    written: dict[int, set[str]] = {branch: set() for branch in branch_ids}
    for version in found:
        written[version.branch].add(version.id)
    current = {
        each.seq for branch, view in views.items() for each in versions.lookup(db, view, written[branch]).values()
    }
    unseen = {version.id for version in found if version.seq not in current and version.kind != DOC}
    return current | {each.seq for view in views.values() for each in versions.lookup(db, view, unseen).values()}
