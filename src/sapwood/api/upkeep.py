"""With no worker, the index is kept current by the calls that need it."""

from __future__ import annotations

import logging
import sqlite3
import time
from pathlib import Path

from sapwood.errors import IndexUnavailable
from sapwood.index.backend import Space
from sapwood.index.embedded import Embedded
from sapwood.index.index import CHROMA_FOLDER, Index
from sapwood.index.process import ChromaProcess
from sapwood.store import vectors

# Scanning this many vectors is quicker than a query of Chroma, let alone a write or a start.
NOT_WORTH_INDEXING = 128
RETRY_SECONDS = 30.0

_log = logging.getLogger("sapwood")


class Upkeep:
    """A failure of the index is logged and shown by `status`, never raised: the store answers without it."""

    def __init__(self, folder: Path, space: Space) -> None:
        self._process = ChromaProcess()
        self._retry_at = 0.0
        self._unfinished = False
        self.index = Index(Embedded(self._process, folder / CHROMA_FOLDER), folder, space, _log.warning)

    def after_write(self, db: sqlite3.Connection) -> None:
        if self.index.pending(db) > NOT_WORTH_INDEXING:
            self._finish(db)

    def before_query(self, db: sqlite3.Connection) -> None:
        """One step at most, so that a rebuild is spread over many queries."""
        if self.index.is_ready:
            due = self._unfinished or self.index.pending(db) > 0
        else:
            due = vectors.count(db) > NOT_WORTH_INDEXING
        if due:
            self._step(db)

    def after_compaction(self, db: sqlite3.Connection) -> None:
        if vectors.count(db) > NOT_WORTH_INDEXING:
            self._finish(db)
        else:
            self._process.stop()
            self.index.erase(db)

    def close(self) -> None:
        self._process.stop()

    def _finish(self, db: sqlite3.Connection) -> None:
        while self._step(db):
            pass

    def _step(self, db: sqlite3.Connection) -> bool:
        if time.monotonic() < self._retry_at:
            return False
        try:
            self._unfinished = self.index.catch_up(db, warm=True)
        except IndexUnavailable as error:
            _log.warning("%s Queries scan exactly meanwhile.", error)
            self._retry_at = time.monotonic() + RETRY_SECONDS
            return False
        return self._unfinished
