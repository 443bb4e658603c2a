"""A store's vector index: kept in step with the stored vectors, checked, and rebuilt when it cannot be trusted."""

from __future__ import annotations

import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from sapwood.errors import IndexUnavailable, InUse
from sapwood.index import audit, scan, state
from sapwood.index import folder as folders
from sapwood.index.backend import Backend, IndexDamaged, Neighbours, Space
from sapwood.index.metrics import Floats, unpack
from sapwood.index.process import ProcessBusy
from sapwood.index.query import Near, Query
from sapwood.index.state import State
from sapwood.store import contents, vectors
from sapwood.store.branches import View
from sapwood.store.database import reading
from sapwood.store.vectors import MEMORIES, Table
from sapwood.store.versions import Version

CHROMA_FOLDER = "chroma"
STATE_FILE = "state.json"
BATCH = 256
# Chroma never reuses the place of a deleted vector, so they are left in, and shed by a rebuild at this share.
MAX_DEAD_SHARE = 0.2
# An index that breaks this often without once becoming current would only break again.
MAX_FAILED_REBUILDS = 3
PAUSE_SECONDS = 300.0

Found = TypeVar("Found")
Fetch = Callable[[int], Neighbours]


class IndexStatus(NamedTuple):
    backend: str
    indexed: int
    pending: int  # stored vectors that searches still scan exactly
    rebuilds: int  # after damage, since this object was made
    problem: str  # why the index is not in use now

    def plus(self, other: IndexStatus) -> IndexStatus:
        counts = self.indexed + other.indexed, self.pending + other.pending, self.rebuilds + other.rebuilds
        return IndexStatus(self.backend, *counts, self.problem or other.problem)


class Index:
    """Any thread may call it, each with its own connection. Searches never wait for indexing, or depend on it."""

    def __init__(
        self, backend: Backend, folder: Path, space: Space, report: Callable[[Exception], None], table: Table = MEMORIES
    ) -> None:
        self._backend = backend
        self._folder = folder
        self._space = space
        self._report = report
        self.table = table
        self._lock = threading.Lock()  # held for every change to the index
        self._state = state.read(folder / STATE_FILE)
        self._session: object | None = None  # a new token each time the collection is opened and found sound
        self._damage: IndexDamaged | None = None
        self._wanted = False
        self._rebuilds = 0
        self._failed_rebuilds = 0
        self._paused_until = 0.0
        self._problem = ""

    @property
    def is_ready(self) -> bool:
        """Whether searches go through Chroma now."""
        return self._session is not None and self._backend.is_open

    def nearest(
        self,
        db: sqlite3.Connection,
        view: View,
        vector: Floats,
        count: int,
        kinds: Sequence[str] | None = None,
        accept: Callable[[Version], bool] | None = None,
    ) -> list[Near]:
        """The `count` nearest visible records that have a vector, nearest first."""
        query = Query(db, view, self._space.metric, np.asarray(vector, np.float32), count, kinds, accept)
        most = self._backend.max_results
        with reading(db):
            found = self._ask(
                query.vector, lambda fetch, known: query.through(fetch, known.width, known.upto, known.size, most)
            )
            return query.exactly() if found is None else found

    def candidates(self, db: sqlite3.Connection, vector: Floats, count: int) -> list[int]:
        """Contents among which are the `count` nearest, for a table in which every vector may be found."""
        metric, table = self._space.metric, self.table

        def through(fetch: Fetch, known: State) -> list[int]:
            seqs, _ = fetch(min(max(known.width, 2 * count), known.size, self._backend.max_results))
            alive = {row.seq: row.content for row in vectors.numbered(db, seqs, table)}
            indexed = [alive[seq] for seq in seqs if seq in alive]
            return indexed[:count] + scan.ranked(db, metric, vector, known.upto, table)[:count]

        return self._ask(vector, through) or scan.ranked(db, metric, vector, table=table)[:count]

    def catch_up(self, db: sqlite3.Connection, *, warm: bool = False) -> bool:
        """Do one bounded step of checking, rebuilding or indexing, and say whether to call again.

        A current local index is opened only if `warm`, or after a search. Raises `IndexUnavailable` when stuck.
        """
        with self._lock:
            if warm:
                self._wanted = True
            if time.monotonic() < self._paused_until:
                raise IndexUnavailable(self._problem)
            try:
                more = self._step_or_retry(db)
            except (IndexUnavailable, InUse, OSError) as error:
                self._session, self._problem = None, str(error)
                raise IndexUnavailable(str(error)) from error
            self._problem = ""
            if not more:
                self._failed_rebuilds = 0
            return more

    def erase(self, db: sqlite3.Connection) -> None:
        """Destroy the index, so that deleted vectors leave the disk. If its server is away, `catch_up` finishes."""
        with self._lock:
            self._discard(collection_name(db, self._backend, self.table))

    def pending(self, db: sqlite3.Connection) -> int:
        """How many stored vectors the index lacks."""
        known = self._state
        return vectors.count(db, known.upto if known and not self._damage else 0, self.table)

    def status(self, db: sqlite3.Connection) -> IndexStatus:
        with reading(db):
            pending = self.pending(db)
            indexed = vectors.count(db, table=self.table) - pending
        return IndexStatus(self._backend.address, indexed, pending, self._rebuilds, self._problem)

    def close(self) -> None:
        """Let go of the collection until it is wanted again."""
        with self._lock:
            self._session, self._wanted = None, False
            self._backend.close()

    def freeze(self, seconds: float) -> bool:
        """For a process that is about to exit: let no further change begin. False if one is still under way."""
        return self._lock.acquire(timeout=seconds)

    def _ask(self, vector: Floats, search: Callable[[Fetch, State], Found]) -> Found | None:
        self._wanted = True
        session, known = self._session, self._state
        if not (self.is_ready and known and known.size and known.width and known.dimension == len(vector)):
            return None

        def fetch(count: int) -> Neighbours:
            return self._backend.query(vector[None], count, blocking=False)[0]

        try:
            found = search(fetch, known)
        except ProcessBusy:
            return None
        except IndexUnavailable as error:
            if self._session is session:
                self._record_failure(error)
            return None
        return found if self._session is session else None  # a half-rebuilt index may have answered

    def _record_failure(self, error: IndexUnavailable) -> None:
        self._session, self._problem = None, str(error)
        if isinstance(error, IndexDamaged):
            self._damage = error

    def _step_or_retry(self, db: sqlite3.Connection) -> bool:
        """One failure is normal after damage or a killed process. Two in a row are the caller's to wait out."""
        may_retry = self._backend.is_local and not self._problem
        try:
            return self._step(db)
        except IndexUnavailable as error:
            self._record_failure(error)
            if time.monotonic() < self._paused_until or not (may_retry or isinstance(error, IndexDamaged)):
                raise
        return self._step(db)

    def _step(self, db: sqlite3.Connection) -> bool:
        known = self._trusted(db)
        batch = vectors.after(db, known.upto, BATCH, self.table)
        worth_opening = self._wanted or not self._backend.is_local  # only asking shows what a server still holds
        if not (batch or (known.size and (worth_opening or self.is_ready))):
            return False
        if not self.is_ready:
            known = self._open(db, known)
        elif not self._backend.is_local:
            self._check_size(known)
        if batch:
            matrix = unpack([row.vector for row in batch], self.table.number_type)
            self._backend.add([row.seq for row in batch], matrix)
            self._save(known._replace(upto=batch[-1].seq, size=self._backend.count(), dimension=matrix.shape[1]))
            return True
        if known.size >= 1.5 * known.audited:
            self._save(known._replace(width=self._audit(db, known), audited=known.size))
        return False

    def _trusted(self, db: sqlite3.Connection) -> State:
        """The state of the index, which is first emptied if it is damaged, foreign or full of deleted vectors."""
        known = self._state
        fresh = State(collection_name(db, self._backend, self.table), f"{self._backend.address} {self._space}")
        if known and known[:2] == fresh[:2] and known.upto <= vectors.last_issued(db, self.table):
            if known.fingerprint != self._backend.fingerprint():
                self._damage = self._damage or IndexDamaged("The index's files were changed, or a write was cut short.")
            with reading(db):
                alive = vectors.count(db, table=self.table) - vectors.count(db, known.upto, self.table)
            if not self._damage and 0 <= known.size - alive <= MAX_DEAD_SHARE * known.size:
                return known
        if self._damage:
            self._count_rebuild(self._damage)
        self._discard(fresh.name)
        return self._save(fresh)

    def _count_rebuild(self, damage: IndexDamaged) -> None:
        if self._failed_rebuilds == MAX_FAILED_REBUILDS:
            self._failed_rebuilds, self._paused_until = 0, time.monotonic() + PAUSE_SECONDS
            raise IndexUnavailable(f"{damage} Rebuilding has not helped, so searches scan exactly for now.")
        self._failed_rebuilds += 1
        self._rebuilds += 1
        self._report(IndexDamaged(f"{damage} The vector index is being rebuilt."))

    def _open(self, db: sqlite3.Connection, known: State) -> State:
        self._session = None
        self._backend.open(known.name, self._space)
        self._check_size(known)
        width = self._audit(db, known)
        if known.width and not width and known.audited:
            raise IndexDamaged("The index misses vectors that it used to find.")
        known = self._save(known._replace(width=width))
        self._session = object()
        return known

    def _check_size(self, known: State) -> None:
        if self._backend.count() < known.size:
            raise IndexDamaged("The index has lost vectors.")

    def _audit(self, db: sqlite3.Connection, known: State) -> int:
        with reading(db):
            width = audit.needed_width(db, self._backend, self._space.metric, known.upto, known.size, self.table)
        return width if self._space.hnsw.ef_search is None else 1

    def _save(self, known: State) -> State:
        self._state = known._replace(fingerprint=self._backend.fingerprint())
        state.write(self._folder / STATE_FILE, self._state)
        return self._state

    def _discard(self, name: str) -> None:
        self._state = self._session = self._damage = None
        (self._folder / STATE_FILE).unlink(missing_ok=True)
        if not self._backend.is_local:
            folders.remove(self._folder / CHROMA_FOLDER)  # from before the server was configured
        self._backend.drop(name)


def collection_name(db: sqlite3.Connection, backend: Backend, table: Table) -> str:
    name = f"sapwood-{contents.digest(db, 'index', backend.owner).hex()}"
    return name if table == MEMORIES else f"{name}-turns"
