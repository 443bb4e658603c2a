"""Embedding the contents of one project that have no vector yet."""

from __future__ import annotations

import sqlite3
from collections import deque
from concurrent.futures import Future
from typing import NamedTuple

from sapwood.embed.passage import passage
from sapwood.embed.process import EmbedderProcess
from sapwood.store import contents, vectors
from sapwood.store.database import clock, get_meta

BATCH = 48
# One batch waits behind the one being embedded, so the cores stay busy while vectors are stored and indexed.
_BATCHES_SENT = 2


class _Batch(NamedTuple):
    contents: list[int]
    vectors: Future[bytes]


class Backlog:
    """One thread at a time uses it."""

    def __init__(self) -> None:
        self._read_at: object = None
        self._waiting: deque[int] = deque()
        self._sent: deque[_Batch] = deque()

    def __len__(self) -> int:
        return len(self._waiting) + sum(len(batch.contents) for batch in list(self._sent))

    def refresh(self, db: sqlite3.Connection) -> None:
        """Look for new work if the store has changed. The newest goes first, so a note need not wait for an import."""
        now = (get_meta(db, "salt"), vectors.embedder(db), clock(db))
        if now == self._read_at:
            return
        if not isinstance(self._read_at, tuple) or now[:2] != self._read_at[:2]:
            self._sent.clear()
        sent = {content for batch in self._sent for content in batch.contents}
        self._waiting = deque(content for content in vectors.missing(db) if content not in sent)
        self._read_at = now

    def step(self, db: sqlite3.Connection, embedder: EmbedderProcess) -> None:
        """Store one batch's vectors. After a failure, the next `refresh` starts over."""
        read_at, self._read_at = self._read_at, None
        while self._waiting and len(self._sent) < _BATCHES_SENT:
            texts = contents.load(db, [self._waiting.popleft() for _ in range(min(BATCH, len(self._waiting)))])
            self._sent.append(_Batch(list(texts), embedder.passages([passage(*text) for text in texts.values()])))
        batch = self._sent[0]
        packed = batch.vectors.result()
        width = len(packed) // max(len(batch.contents), 1)
        vectors.put(db, ((content, packed[n * width : (n + 1) * width]) for n, content in enumerate(batch.contents)))
        self._sent.popleft()
        self._read_at = read_at
