"""Erases memories, in two steps.

The first needs the words, and ends with one commit. The second removes the bytes that SQLite and Chroma keep of
deleted rows. It needs no words, so after a crash `finish` can run it from a flag alone.
"""

from __future__ import annotations

import os
import time
from collections.abc import Collection

from sapwood.capture import prepared
from sapwood.erase import leftovers, rows
from sapwood.erase.report import Erased, elsewhere
from sapwood.erase.survey import every_version, newest, survey
from sapwood.erase.words import Words, telling_words, wordings
from sapwood.errors import IndexUnavailable, InUse, SapwoodError, StoreError, WorkerUnavailable
from sapwood.model import FACT_KINDS, Memory
from sapwood.runtime import asked_turns, client, launch, queue, running_tasks
from sapwood.stops import cues, runs
from sapwood.store import tables, turns
from sapwood.store.database import empty_log, get_meta, set_meta, transaction
from sapwood.store.forgotten import LAST_FORGET, add_words
from sapwood.store.salvage import check_integrity
from sapwood.workspace import Workspace

UNFINISHED = "erasing"
CHECKPOINT_SECONDS = 20.0
WORKER_SECONDS = 5.0
INDEX_SECONDS = 120.0


def forget(
    ws: Workspace,
    ids: Collection[str],
    literal: str = "",
    sessions: Collection[str] = (),
    quoted: Collection[Memory] = (),
) -> Erased:
    """Erase these memories, turns and sessions, and `literal` and the words of `quoted` from every other record.

    Do not call it inside a transaction.
    """
    check_integrity(ws.db)  # the backup is about to go, and a damaged database could not give another
    with transaction(ws.db):
        found = survey(ws.db, set(ids), literal, sessions, quoted)
        if not (found.to_delete or found.turns or found.sessions or literal or quoted):
            return Erased()
        leftovers.scrub_queue(ws.project, found.words, found.sessions)
        trimmed = rows.remove(ws.db, found)
        add_words(ws.db, telling_words([literal]), "matched")
        _flag(ws)
        copies = leftovers.delete_copies(ws.project)
    erased_turns = tuple(turn.id for turn in found.turns)
    erased = [each.memory for each in found.to_delete]
    remains = (*elsewhere(erased, found.holders, bool(erased_turns)), *_finish_or_explain(ws))
    return Erased(tuple(newest(found.to_delete)), len(trimmed), remains, tuple(copies), found.words, erased_turns)


def forget_all(ws: Workspace) -> Erased:
    check_integrity(ws.db)
    with transaction(ws.db):
        stored, erased_turns = every_version(ws.db), tuple(turn.id for turn in turns.every(ws.db))
        queue.rewrite(ws.project.id, lambda event: None)
        running_tasks.drop_all(ws.project.id)
        runs.erase(ws.project.id)
        asked_turns.drop_all(ws.project.id)
        rows.remove_all(ws.db, stored)
        _flag(ws)
        copies = leftovers.delete_copies(ws.project)
    remains = elsewhere([each.memory for each in stored], (), bool(erased_turns))
    words = Words((), (text for each in stored if each.memory.kind in FACT_KINDS for text in wordings(each.memory)))
    return Erased(tuple(newest(stored)), 0, (*remains, *_finish_or_explain(ws)), tuple(copies), words, erased_turns)


def finish(ws: Workspace) -> None:
    """Complete a forget that has committed. Does nothing if there is none."""
    if flag := get_meta(ws.db, UNFINISHED):
        _wipe_database(ws)
        _wipe_index(ws, flag)


def _flag(ws: Workspace) -> None:
    if not ws.project.is_personal:
        launch.leave_nudge(ws.project.id, ws.root)  # so that the next worker opens this project
    set_meta(ws.db, UNFINISHED, os.urandom(8).hex())
    set_meta(ws.db, LAST_FORGET, time.time())


def _finish_or_explain(ws: Workspace) -> list[str]:
    """Text that stays on disk is a failure. A vector that has to wait is only reported."""
    flag = get_meta(ws.db, UNFINISHED)
    _wipe_database(ws)
    try:
        _wipe_index(ws, flag)
    except SapwoodError as error:
        return [f"Its vector, without text, until the worker next reaches the index. {error}"]
    return []


def _wipe_database(ws: Workspace) -> None:
    db = ws.db
    cues.drop_all()
    prepared.drop_all()
    leftovers.renew_backup(ws.project)
    with transaction(db):
        tables.rebuild(db)
    db.execute("VACUUM")  # `secure_delete` misses the copies that moving rows between pages leaves behind
    if not empty_log(db, CHECKPOINT_SECONDS):
        raise StoreError(
            "The memory is removed, but its bytes stay in the write-ahead log while another program reads the "
            "database. Close that program and run `sapwood worker drain`."
        )


def _wipe_index(ws: Workspace, flag: str | None) -> None:
    deadline = time.monotonic() + WORKER_SECONDS
    try:
        while not ws.project.is_personal and not _erased_index(ws):
            if time.monotonic() > deadline:
                raise WorkerUnavailable(
                    "The worker does not answer: run `sapwood worker stop`, then `sapwood worker drain`."
                )
            time.sleep(0.05)
    except IndexUnavailable:
        if ws.config.index_url:  # the index drops a server's collection by itself once the server is back
            _unflag(ws, flag)
        raise
    _unflag(ws, flag)


def _unflag(ws: Workspace, flag: str | None) -> None:
    with transaction(ws.db):  # a forget that began meanwhile has set its own flag
        ws.db.execute("DELETE FROM meta WHERE key = ? AND value = ?", (UNFINISHED, flag))


def _erased_index(ws: Workspace) -> bool:
    """False while a worker is starting or stopping. The index is the worker's to erase, if there is one."""
    try:
        if client.worker_pid() is not None:
            client.call("ping", timeout=WORKER_SECONDS)
            client.call("erase_index", timeout=INDEX_SECONDS, project=ws.project.id)
            return True
        from sapwood.index.process import ChromaProcess  # these load numpy
        from sapwood.index.project import indexed_tables, project_index

        for table in indexed_tables(ws.project):
            project_index(ws.project, ws.config, ChromaProcess(), table).erase(ws.db)
    except (WorkerUnavailable, InUse):
        return False
    return True
