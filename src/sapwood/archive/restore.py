"""Bring Sapwood's own archive into a project. Call it inside a transaction.

If the two have no fact in common, the archive's history is replayed exactly. If they do, two histories of one memory
cannot be interleaved, so each branch absorbs how the archive's branch of that name ended.
"""

from __future__ import annotations

import sqlite3
import time
from collections import defaultdict

from sapwood.archive import native
from sapwood.archive.absorb import Tally, absorb
from sapwood.archive.native import Archive, Version
from sapwood.archive.replay import replay
from sapwood.branches import records
from sapwood.docs import sync_state
from sapwood.erase.turns import finder, masker
from sapwood.model import DOC
from sapwood.store import branches, forgotten, log, switches, tables, team_files, turn_starts
from sapwood.store.database import get_meta, set_meta
from sapwood.store.memories import Memories

_NEW_HOME = "archive.restored"


def restore(db: sqlite3.Connection, archive: Archive) -> Tally:
    written = log.originals(db)
    is_new_home = not written and not get_meta(db, _NEW_HOME)
    ids, made = _place_branches(db, archive)
    erased = {each.memory.id for each in archive.versions.values() if forgotten.holds(db, each.memory)}
    facts = {each.memory.id for each in archive.versions.values() if _is_original(each)} - erased
    if is_new_home or (facts and facts.isdisjoint(id for id, _ in written)):
        if is_new_home:  # the archive's record of the checkout's sections replaces what the worker has read already
            log.delete(db, {each.memory.id for each in archive.versions.values()})
        left_out = set() if is_new_home else _held_here(db, archive, written)
        in_use = {branch for _, branch in written} | {branches.ROOT}
        replay(db, archive, ids, {name for name, id in ids.items() if id not in in_use}, erased | left_out)
        standing = {each.memory.id for own in _standing(archive).values() for each in own if not each.deleted}
        tally = Tally(len(standing - erased - left_out), 0, len(standing & left_out - erased), len(standing & erased))
    else:
        tally = _absorb_branches(db, archive, ids, made)
    forgotten_in = finder(db)
    for entry in archive.others:
        if isinstance(entry, native.Followed) and not forgotten_in([entry.path]):
            db.execute("INSERT OR IGNORE INTO doc_sources VALUES (?, ?)", entry)
    _add_rows(db, archive, ids, erased)
    if is_new_home:
        _move_in(db, archive, ids)
    return tally


def _add_rows(db: sqlite3.Connection, archive: Archive, ids: dict[str, int], erased: set[str]) -> None:
    """A row stays out if it belongs to a memory that was forgotten here. So does a turn that is or was here."""
    memories = (each.memory for each in archive.versions.values() if each.memory.id in erased)
    sessions = {memory.data["session"] for memory in memories if "session" in memory.data}
    rows = [entry for entry in archive.others if isinstance(entry, native.Row)]
    mask = masker(db)
    for name, values in rows:
        table = tables.TABLES[name]
        of_memory = any(id in str(values.get(table.memory)) for id in erased)
        if name == "turns":
            if values["session"] not in sessions and not turn_starts.was_begun(db, values["session"], values["id"]):
                said = {column: tables.map_strings(values[column], mask) for column in (*table.text, *table.json)}
                tables.import_row(db, name, {**values, **said}, ids)
        elif not of_memory and values.get(table.session) not in sessions:
            tables.import_row(db, name, values, ids)
    if rows:
        tables.rebuild(db)


def _held_here(db: sqlite3.Connection, archive: Archive, written: list[tuple[str, int]]) -> set[str]:
    """The archive's copies of files, where this project has a better source for them."""
    own, synced = {id for id, _ in written}, sync_state.SyncStates(db)
    found = (each.memory for each in archive.versions.values())
    return {memory.id for memory in found if memory.id in own or (memory.kind == DOC and synced.knows(memory.path))}


def _is_original(version: Version) -> bool:
    return not version.deleted and version.memory.kind != DOC and version.memory.source != "team"


def _place_branches(db: sqlite3.Connection, archive: Archive) -> tuple[dict[str, int], set[str]]:
    """Each branch's id here, and the names of those that had to be made. The trunks match, whatever their names."""
    ids, made = {}, set()
    trunk = branches.get(db, branches.ROOT).name
    for branch in archive.branches.values():
        name = f"{branch.name}~imported" if branch.name == trunk else branch.name
        if not branch.parent:
            ids[branch.name] = branches.ROOT
        elif found := branches.find(db, name):
            ids[branch.name] = found.id
        else:
            ids[branch.name] = branches.create(db, name, ids[branch.parent]).id
            made.add(branch.name)
            if branch.archived:  # its 30 days start again, so that an old backup is not collected on arrival
                records.save(db, records.Followed(ids[branch.name], name, ended=time.time()))
    return ids, made


def _move_in(db: sqlite3.Connection, archive: Archive, ids: dict[str, int]) -> None:
    """The user's own choices, which an archive may make only for a project that has nothing yet."""
    set_meta(db, _NEW_HOME, time.time())
    for entry in archive.others:
        if isinstance(entry, native.Switch):
            switches.add(db, ids[entry.branch], ids[entry.sandbox])
        elif isinstance(entry, native.Shared):
            team_files.adopt(db, *entry)
    if digests := [bytes.fromhex(entry.digest) for entry in archive.others if isinstance(entry, native.Forgotten)]:
        forgotten.adopt(db, [entry.salt for entry in archive.others if isinstance(entry, native.Salt)], digests)
        sync_state.invalidate(db)


def _absorb_branches(db: sqlite3.Connection, archive: Archive, ids: dict[str, int], made: set[str]) -> Tally:
    tally, standing = Tally(), _standing(archive)
    for name in archive.branches:
        memories, own = Memories(db, ids[name]), standing[name]
        if name in made:  # what a new branch changed or deleted is no rival to what it inherits
            for inherited in memories.get_many(each.memory.id for each in own):
                memories.delete(inherited)
        tally = tally.plus(absorb(memories, [each.memory for each in own if not each.deleted]))
    return tally


def _standing(archive: Archive) -> dict[str, list[Version]]:
    """For each branch, the last of its own versions of each memory that no rollback took back."""
    rollbacks = [entry for entry in archive.others if isinstance(entry, native.Rollback)]
    steps: list[Version | native.Rollback] = [*archive.versions.values(), *rollbacks]
    latest: dict[str, dict[str, Version]] = defaultdict(dict)
    until: dict[str, int] = {}
    for step in sorted(steps, key=lambda step: -step.seq):
        if step.seq > until.get(step.branch, step.seq):
            continue
        if isinstance(step, native.Rollback):
            until[step.branch] = step.target
        else:
            latest[step.branch].setdefault(step.memory.id, step)
    return {name: list(latest[name].values()) for name in archive.branches}
