"""A handle on one branch of a store."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from numpy.typing import ArrayLike

from sapwood.api import inputs, records
from sapwood.api.folder import Folder, dimension_of
from sapwood.api.types import BranchInfo, Compaction, Diff, Hit, Record, Status
from sapwood.errors import InvalidInput, NotFound, StoreError
from sapwood.store import branches, compact, history, merge, versions
from sapwood.store.branches import Branch, View
from sapwood.store.database import BUSY_SECONDS, clock, empty_log, reading
from sapwood.store.merge import Promotion, Strategy


class Collection:
    """Get one from `sapwood.open`. Each change is atomic, and durable when it returns. Threads may share it."""

    def __init__(self, folder: Folder, branch: int, origin: Collection | Callable[[], None]) -> None:
        """`origin` is the handle that this one was made from, or else what closes the folder."""
        self._folder = folder
        self._branch = branch
        self._opened: Collection | None = (origin._opened or origin) if isinstance(origin, Collection) else None
        self._leave = None if isinstance(origin, Collection) else origin
        self._closed = False
        self._seen: tuple[int, View] | None = None

    @property
    def name(self) -> str:
        with self._use() as db:
            return branches.get(db, self._branch).name

    def ingest(
        self,
        data: Iterable[Record | Mapping[str, Any]] | Record | Mapping[str, Any] | ArrayLike | None = None,
        /,
        *,
        ids: Iterable[str] | None = None,
        texts: Iterable[str] | None = None,
        metadata: Iterable[Mapping[str, Any] | None] | None = None,
    ) -> int:
        """Add or replace records, or the rows of a batch named by `ids`. Text without a vector is embedded."""
        batch = inputs.records(data, ids, texts, metadata)
        with self._use() as db:
            records.write(db, self._folder, self._branch, batch)
            self._folder.upkeep.after_write(db)
        return len(batch)

    def get(self, id: str) -> Record | None:
        """The record that this branch sees under the id, if any."""
        with self._use() as db:
            view = self._view(db)
            version = versions.lookup(db, view, [inputs.check_id(id)]).get(id)
            return records.read(db, view, version) if version else None

    def ids(self) -> list[str]:
        """Every id that this branch sees, sorted."""
        with self._use() as db:
            view = self._view(db)
            return sorted(version.id for version in versions.visible(db, view, [records.KIND]))

    def delete(self, ids: str | Iterable[str]) -> int:
        """Hide these records from this branch. Returns how many it saw."""
        with self._use() as db:
            return records.hide(db, self._branch, self._view(db), inputs.id_list(ids))

    def query(self, near: ArrayLike | str, k: int = 10, *, where: inputs.Where | None = None) -> list[Hit]:
        """The `k` visible records nearest to a vector or a text, among those whose metadata matches `where`."""
        k = inputs.check_count("k", k)
        matches = None if where is None else inputs.matcher(where)
        accept = None if matches is None else lambda version: matches(json.loads(version.data))
        with self._use() as db, reading(db):
            given = self._folder.model().query(near) if isinstance(near, str) else near
            vector = inputs.vector(given, "The query", dimension_of(db), self._folder.space.metric)
            view = self._view(db)
            self._folder.upkeep.before_query(db)
            return records.hits(db, view, self._folder.upkeep.index.nearest(db, view, vector, k, accept=accept))

    def branch(self, name: str) -> Collection:
        """A snapshot: neither it nor this branch sees the other's later writes."""
        return self._create_child(name, snapshot=True)

    def fork(self, name: str) -> Collection:
        """A branch that reads through to this one as it changes, and keeps its own writes to itself."""
        return self._create_child(name, snapshot=False)

    def open(self, name: str) -> Collection:
        """Another branch of the same store."""
        with self._use() as db:
            return Collection(self._folder, branch_named(db, name), self)

    def diff(self) -> Diff:
        """What this branch changed since it left its parent, less what it has promoted there."""
        with self._use() as db:
            return Diff(*([version.id for version in group] for group in merge.diff(db, self._branch)))

    def promote(self, into: Collection | str | None = None, *, strategy: Strategy = "fail") -> Promotion:
        """Apply this branch's changes to another, by default its parent.

        Where both changed a record, "fail" raises `PromoteConflict`, and "source" or "target" says which side wins.
        """
        if callable(strategy):
            raise InvalidInput(f"`strategy` must be one of: {', '.join(merge.STRATEGIES)}.")
        with self._use() as db:
            return merge.promote(db, self._branch, self._target(db, into), strategy=strategy)

    def checkpoint(self, name: str | None = None) -> str:
        """Mark this branch's state for `rollback`. Returns the name, which is made up if none is given."""
        with self._use() as db:
            return history.checkpoint(db, self._branch, name).name

    def rollback(self, checkpoint: str | None = None) -> str:
        """Return this branch's own writes to a checkpoint, by default the last. Returns the one that undoes this."""
        with self._use() as db:
            return history.rollback(db, self._branch, checkpoint).undo.name

    def drop_checkpoint(self, name: str) -> None:
        """Give up a checkpoint, so that `compact` can free what only it reaches."""
        with self._use() as db:
            history.delete_checkpoint(db, self._branch, name)

    def drop(self) -> None:
        """Delete this branch for good. One that others were made from is refused."""
        with self._use() as db:
            branches.delete(db, self._branch)

    def lineage(self) -> list[BranchInfo]:
        """This branch, then its ancestors up to the root."""
        with self._use() as db:
            return _describe(db, branches.lineage(db, self._branch))

    def branches(self) -> list[BranchInfo]:
        """Every branch of the store, oldest first."""
        with self._use() as db:
            return _describe(db, branches.every(db))

    def status(self) -> Status:
        with self._use() as db:
            folder = self._folder
            index = folder.upkeep.index.status(db)
            return Status(
                branch=self.name,
                records=len(self.ids()),
                dimension=dimension_of(db),
                metric=folder.space.metric,
                hnsw=folder.space.hnsw,
                branches=len(branches.every(db)),
                vectors=index.indexed + index.pending,
                unindexed=index.pending,
                index_problem=index.problem,
                disk_bytes=folder.size(),
            )

    def compact(self) -> Compaction:
        """Free what no branch or checkpoint of the store can reach, and bring the index up to date."""
        with self._use() as db:
            freed = compact.compact(db, time.time(), grace=0)
            empty_log(db, BUSY_SECONDS)
            self._folder.upkeep.after_compaction(db)
            return Compaction(*freed)

    def close(self) -> None:
        """Close this handle. Closing the one that `sapwood.open` returned closes all that were made from it."""
        leave, self._leave, self._closed = self._leave, None, True
        if leave:
            leave()

    def __enter__(self) -> Collection:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _use(self) -> Iterator[sqlite3.Connection]:
        with self._folder.use() as db:
            if self._closed or (self._opened and self._opened._closed):
                raise StoreError(f"This handle on {self._folder.path} is closed. Open it again with sapwood.open.")
            yield db

    def _view(self, db: sqlite3.Connection) -> View:
        """Working out a deep branch's view costs a fifth of a query, so it is kept until anything changes."""
        now = clock(db)
        if self._seen is None or self._seen[0] != now:
            self._seen = now, branches.view_of(db, self._branch)
        return self._seen[1]

    def _create_child(self, name: str, *, snapshot: bool) -> Collection:
        history.check_name("branch", name)
        with self._use() as db:
            return Collection(self._folder, branches.create(db, name, self._branch, snapshot=snapshot).id, self)

    def _target(self, db: sqlite3.Connection, into: Collection | str | None) -> int:
        if isinstance(into, Collection):
            if into._folder.path != self._folder.path:
                raise InvalidInput("A branch can only be promoted within its own store.")
            return into._branch
        if into is not None:
            return branch_named(db, into)
        if (parent := branches.get(db, self._branch).parent) is None:
            raise InvalidInput("The root branch has no parent to be promoted into.")
        return parent


def branch_named(db: sqlite3.Connection, name: str) -> int:
    history.check_name("branch", name)
    if found := branches.find(db, name):
        return found.id
    raise NotFound(f"There is no branch named {name!r}. `branches()` lists them.")


def _describe(db: sqlite3.Connection, found: list[Branch]) -> list[BranchInfo]:
    names: dict[int | None, str] = {branch.id: branch.name for branch in found}
    return [
        BranchInfo(
            name=branch.name,
            kind="root" if branch.parent is None else "branch" if branch.snapshot else "fork",
            parent=names.get(branch.parent),
            created=branch.created,
            checkpoints=[checkpoint.name for checkpoint in history.checkpoints(db, branch.id)],
        )
        for branch in found
    ]
