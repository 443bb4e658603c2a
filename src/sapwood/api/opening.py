"""`sapwood.open`."""

from __future__ import annotations

import os
import threading
from pathlib import Path
from weakref import WeakKeyDictionary, WeakValueDictionary

from sapwood.api import inputs
from sapwood.api.collection import Collection, branch_named
from sapwood.api.folder import DATABASE, Folder
from sapwood.api.types import Embedder
from sapwood.errors import InvalidInput, NotFound
from sapwood.index.backend import Hnsw, Space
from sapwood.index.metrics import Metric

_turn = threading.Lock()
_folders: WeakValueDictionary[Path, Folder] = WeakValueDictionary()
_users: WeakKeyDictionary[Folder, int] = WeakKeyDictionary()


def open(
    path: str | os.PathLike[str],
    dimension: int | None = None,
    metric: Metric | None = None,
    *,
    branch: str = "main",
    hnsw: Hnsw | None = None,
    embedder: Embedder | None = None,
    fsync: bool = False,
) -> Collection:
    """Open a branch of the store in this folder, which is created if need be.

    `dimension` (by default that of the first vector) and `metric` ("cosine" by default, "l2" or "ip") are fixed once
    set. Every change survives the death of the process; with `fsync`, a power cut too. Raises `InUse` if another
    process has the folder open.
    """
    if not isinstance(path, (str, os.PathLike)) or not os.fspath(path) or "\0" in os.fspath(path):
        raise InvalidInput(f"`path` must name a folder, not {path!r:.80}.")
    if not isinstance(hnsw, (Hnsw, type(None))):
        raise InvalidInput("`hnsw` must be a sapwood.Hnsw, such as Hnsw(m=32, ef_search=200).")
    if metric is not None:
        Space(metric)
    if dimension is not None:
        dimension = inputs.check_count("dimension", dimension, inputs.MAX_DIMENSION)
    place = Path(path).expanduser().resolve()
    if branch != "main" and not (place / DATABASE).exists():
        raise NotFound(f"{place} holds no store, so it has no branch named {branch!r}. Check the path.")
    folder = _enter(place, dimension, metric, hnsw)
    try:
        with folder.use() as db:
            opened = Collection(folder, branch_named(db, branch), lambda: _leave(folder))
            if fsync:
                db.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;")
    except BaseException:
        _leave(folder)
        raise
    folder.embedder = embedder or folder.embedder
    return opened


def _enter(place: Path, dimension: int | None, metric: Metric | None, hnsw: Hnsw | None) -> Folder:
    """Calls in one process share the folder, and the last to leave closes it."""
    with _turn:
        folder = _folders.get(place)
        if folder is not None and folder.is_open:
            folder.check(dimension, metric, hnsw)
        else:
            folder = _folders[place] = Folder(place, dimension, metric, hnsw)
        _users[folder] = _users.get(folder, 0) + 1
        return folder


def _leave(folder: Folder) -> None:
    with _turn:
        _users[folder] -= 1
        if not _users[folder]:
            folder.close()
