"""An open folder: its lock, database, settings, index and model, shared by all handles on it."""

from __future__ import annotations

import fcntl
import json
import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path

from sapwood import config
from sapwood.api.types import Embedder
from sapwood.api.upkeep import Upkeep
from sapwood.errors import InUse, InvalidInput, StoreError
from sapwood.files import folder_size, try_lock
from sapwood.index.backend import Hnsw, Space
from sapwood.index.metrics import Metric
from sapwood.store import vectors
from sapwood.store.database import connect, explain, get_meta, set_meta, transaction

DATABASE = "sapwood.db"
INDEX = "sapwood-index"
CACHE_KIB = 64 * 1024


class Folder:
    def __init__(self, path: Path, dimension: int | None, metric: Metric | None, hnsw: Hnsw | None) -> None:
        self.path = path
        self.owner = os.getpid()
        self.embedder: Embedder | None = None
        self._turn = threading.RLock()
        with ExitStack() as resources:
            resources.callback(_unlock, _lock(path))
            self._db = connect(path / DATABASE)
            resources.callback(self._db.close)
            self._db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
            with self.use() as db, transaction(db):
                self.space = _settle(db, dimension, metric, hnsw)
            self.upkeep = Upkeep(path / INDEX, self.space)
            resources.callback(self.upkeep.close)
            self._release = weakref.finalize(self, _release, self.owner, resources.pop_all())

    @property
    def is_open(self) -> bool:
        return self._release.alive and self.owner == os.getpid()

    @contextmanager
    def use(self) -> Iterator[sqlite3.Connection]:
        """The database, for one thread at a time."""
        if self.owner != os.getpid():
            raise InUse(f"{self.path} was opened by process {self.owner}. A forked process cannot use its handles.")
        with self._turn:
            try:
                yield self._db
            except sqlite3.Error as error:
                raise explain(error, self.path / DATABASE) from error

    def check(self, dimension: int | None, metric: Metric | None, hnsw: Hnsw | None) -> None:
        """Refuse settings other than those with which the folder is open."""
        if hnsw not in (None, self.space.hnsw):
            raise InvalidInput(f"{self.path} is open with {self.space.hnsw}. Close it before changing that.")
        with self.use() as db, transaction(db):
            _settle(db, dimension, metric, hnsw)

    def model(self) -> Embedder:
        """The caller's embedder, or else the one in the user's config. It must be the one that was used before."""
        if self.embedder is None:
            from sapwood.embed.embedder import Embedder as Onnx  # slow, and of no use to those who bring vectors

            self.embedder = Onnx.open(config.load().config)
        with self.use() as db:
            used = vectors.embedder(db)
        if used not in (None, self.embedder.identity):
            raise InvalidInput(
                f"The text in {self.path} was embedded by the model {used!r}, not {self.embedder.identity!r}."
                " Use that model, or a new folder."
            )
        return self.embedder

    def size(self) -> int:
        """The bytes of the store's own files."""
        return sum(file.stat().st_size for file in self.path.glob(f"{DATABASE}*")) + folder_size(self.path / INDEX)

    def close(self) -> None:
        with self._turn:
            self._release()


def dimension_of(db: sqlite3.Connection) -> int | None:
    dimension: int | None = get_meta(db, "dimension")
    return dimension


def _lock(path: Path) -> int:
    try:
        descriptor = try_lock(path / "sapwood.lock")
    except OSError as error:
        raise StoreError(f"{path} cannot be used ({error.strerror}). Name a folder that you can write to.") from error
    if descriptor is None:
        raise InUse(f"{path} is open in another process. Close it there first.")
    return descriptor


def _unlock(descriptor: int) -> None:
    fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough while a forked process has a copy
    os.close(descriptor)


def _settle(db: sqlite3.Connection, dimension: int | None, metric: Metric | None, hnsw: Hnsw | None) -> Space:
    """Dimension and metric are set once. The graph's settings may change, at the cost of a rebuild."""
    for name, wanted in (("dimension", dimension), ("metric", metric or get_meta(db, "metric", "cosine"))):
        stored = get_meta(db, name)
        if stored is None and wanted is not None:
            set_meta(db, name, wanted)
        elif wanted not in (None, stored):
            raise InvalidInput(f"This store has the {name} {stored!r}, not {wanted!r}. Leave `{name}` out to open it.")
    if hnsw is not None:
        set_meta(db, "hnsw", json.dumps(asdict(hnsw)))
    return Space(get_meta(db, "metric"), Hnsw(**json.loads(get_meta(db, "hnsw", "{}"))))


def _release(owner: int, resources: ExitStack) -> None:
    if owner == os.getpid():  # closing SQLite's files in a forked process could damage them
        resources.close()
