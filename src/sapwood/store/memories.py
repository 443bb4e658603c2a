"""The memories that one branch sees and writes."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import cast

from sapwood.errors import InvalidInput, NotFound
from sapwood.model import KINDS, Kind, Memory
from sapwood.store import branches, contents, forgotten, versions
from sapwood.store.database import reading, transaction
from sapwood.store.versions import Version

MIN_PREFIX = 4
_STORED_AS_DATA = ("source", "key", "hits", "first_seen", "last_seen")


class Memories:
    """A branch collection. Every call reads the database afresh, so it sees other processes' writes at once."""

    def __init__(self, db: sqlite3.Connection, branch: int) -> None:
        self.db = db
        self.branch = branch

    @property
    def name(self) -> str:
        return branches.get(self.db, self.branch).name

    def view(self) -> branches.View:
        return branches.view_of(self.db, self.branch)

    def get(self, id: str) -> Memory | None:
        return next(iter(self.get_many([id])), None)

    def get_many(self, ids: Iterable[str]) -> list[Memory]:
        with reading(self.db):
            view = self.view()
            return load(self.db, view.names, list(versions.lookup(self.db, view, ids).values()))

    def all(self, kinds: Sequence[str] = KINDS, path: str | None = None) -> list[Memory]:
        with reading(self.db):
            view = self.view()
            return load(self.db, view.names, versions.visible(self.db, view, kinds, path))

    def in_order_written(self, kinds: Sequence[str]) -> list[Memory]:
        with reading(self.db):
            view = self.view()
            found = sorted(versions.visible(self.db, view, kinds), key=lambda version: version.seq)
            return load(self.db, view.names, found)

    def having(self, kind: Kind, name: str, value: str | bool) -> list[Memory]:
        """The memories of this kind whose data has this value, found without parsing the others."""
        rows = self.db.execute(
            "SELECT DISTINCT id FROM versions WHERE branch IN (SELECT value FROM json_each(?)) AND kind = ?"
            " AND CASE WHEN content IS NOT NULL THEN json_extract(data, ?) = ? END",
            (json.dumps(list(self.view().names)), kind, f"$.data.{name}", value),
        )
        return [memory for memory in self.get_many([id for (id,) in rows]) if memory.data.get(name) == value]

    def resolve(self, prefix: str) -> Memory:
        """The one memory whose id starts with `prefix`."""
        if len(prefix) < MIN_PREFIX:
            raise InvalidInput(f"Give at least {MIN_PREFIX} characters of the id; {prefix!r} is too short.")
        found = self.get_many(versions.ids_with_prefix(self.db, prefix.lower()))
        if not found:
            raise NotFound(f"No memory on this branch has the id {prefix!r}. `sapwood list` shows the ids.")
        if len(found) > 1:
            some = ", ".join(memory.id for memory in found[:5])
            raise NotFound(f"The id {prefix!r} is ambiguous: it starts {some}. Give more of it.")
        return found[0]

    def put(self, memory: Memory, *, revive: bool = False) -> bool:
        """Write a version on this branch. False if the memory was forgotten, unless `revive` lifts that."""
        with transaction(self.db):
            if revive:
                forgotten.remove(self.db, memory)
            elif forgotten.holds(self.db, memory):
                return False
            versions.write(self.db, self.branch, memory.id, memory.kind, memory.path, *encode(self.db, memory))
        return True

    def delete(self, memory: Memory) -> None:
        """Hide the memory from this branch. History keeps it; `forget` is what erases."""
        with transaction(self.db):
            versions.write(self.db, self.branch, memory.id, memory.kind, memory.path, None, "")


def encode(db: sqlite3.Connection, memory: Memory) -> tuple[int, str]:
    """The content id and the data of a version that holds this memory. Call it inside a transaction."""
    data = {**{name: getattr(memory, name) for name in _STORED_AS_DATA}, "data": dict(memory.data)}
    return contents.intern(db, memory.heading, memory.text), json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def load(db: sqlite3.Connection, names: dict[int, str], found: Sequence[Version]) -> list[Memory]:
    """The memories that these versions hold, in the same order. `names` maps branch ids to names."""
    texts = contents.load(db, (version.content for version in found if version.content is not None))
    return [
        Memory(
            id=version.id,
            kind=cast(Kind, version.kind),
            path=version.path,
            branch=names[version.branch],
            heading=texts[version.content].heading,
            text=texts[version.content].text,
            **json.loads(version.data),
        )
        for version in found
        if version.content is not None
    ]
