"""Gathering what a branch sees of the keyword and vector matches, and scoring each by both."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Collection, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple, Protocol

from sapwood.model import KINDS, Memory
from sapwood.recall import relevance
from sapwood.recall.query import Query
from sapwood.store import memories, versions
from sapwood.store.branches import View
from sapwood.store.versions import Version


class Semantic(Protocol):
    """One query's search by meaning. If the query's vector does not come in time, its answers are empty."""

    def ask(self, text: str) -> None:
        """Start embedding the query, so that keywords can be searched meanwhile."""

    def nearest(self, view: View, count: int, kinds: Sequence[str], accept: Callable[[Version], bool]) -> list[Version]:
        """The visible versions that are closest to the query."""

    def similarities(self, contents: Collection[int]) -> dict[int, float]:
        """The query's cosine with each of these contents that has a vector."""


class Scope(NamedTuple):
    """Which memories may be found. `path` is a file, a folder or a glob, from the project's root."""

    kinds: Sequence[str] = KINDS
    path: str = ""

    def accepts(self, version: Version) -> bool:
        return version.kind in self.kinds and self.holds(version.path)

    def holds(self, path: str) -> bool:
        path, wanted = path.lower(), self.path.lower()
        if not wanted or f"{path}/".startswith(f"{wanted}/"):
            return True
        patterns = (wanted, f"{wanted}/*", wanted.replace("**/", ""))
        return bool(path) and any(fnmatchcase(path, pattern) for pattern in patterns)


def first_visible(db: sqlite3.Connection, view: View, contents: list[int], scope: Scope, count: int) -> list[Version]:
    """The first `count` versions in scope that use these contents."""
    return versions.first_visible(db, view, contents, count, scope.kinds, in_path=scope.holds)[:count]


def scored(
    db: sqlite3.Connection,
    view: View,
    query: Query,
    by_keyword: list[Version],
    semantic: Semantic | None,
    scope: Scope,
    neighbours: int,
) -> list[relevance.Match]:
    """The keyword matches and the query's nearest neighbours, best first."""
    compared: dict[str, tuple[int, Memory, relevance.WordOverlap]] = {}

    def compare(found: list[Version]) -> None:
        new = list({version.id: version for version in found if version.id not in compared}.values())
        for version, memory in zip(new, memories.load(db, view.names, new), strict=True):
            compared[version.id] = version.content or 0, memory, relevance.compare(query, memory)

    compare(by_keyword)  # while the query is still being embedded
    cosines: dict[int, float] = {}
    if semantic and query.weights:
        compare(semantic.nearest(view, neighbours, scope.kinds, scope.accepts))
        cosines = semantic.similarities({content for content, _, _ in compared.values()})
    return relevance.ranked(
        [
            relevance.match(memory, wording, cosines.get(content), bool(cosines))
            for content, memory, wording in compared.values()
        ]
    )
