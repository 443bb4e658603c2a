"""Searching one project's turns by keyword and by meaning."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple, Protocol

from sapwood.embed import model
from sapwood.errors import SapwoodError
from sapwood.history.excerpts import excerpt
from sapwood.history.scoring import Match, compare
from sapwood.model.turn import Turn
from sapwood.recall import query as queries
from sapwood.runtime import client, error_log
from sapwood.store import keywords, turns, vectors
from sapwood.store.database import reading
from sapwood.store.turns import Filter
from sapwood.workspace import Workspace

_CANDIDATES = 25  # by keyword, and as many by meaning
# Only these are weighed with their surroundings, which tell the right session, but not the turn with the answer.
_LEADERS = 5
_NEIGHBOURS = 4  # on each side
_MATCH_BUDGET = 2000
_PING_SECONDS = 2.0
_WORKER_SECONDS = 15.0


class Semantic(Protocol):
    """One query's search by meaning. If the query's vector does not come in time, its answers are empty."""

    def ask(self, text: str) -> None:
        """Start embedding the query, so that keywords can be searched meanwhile."""

    def nearest_turns(self, count: int) -> list[int]:
        """The numbers of the turns that are closest to the query, and perhaps of some more."""

    def similarities(self, contents: Collection[int]) -> dict[int, float]:
        """The query's cosine with each of these turns that has a vector."""


class Scored(NamedTuple):
    turn: Turn
    excerpt: str
    score: float


def find(ws: Workspace, text: str, wanted: Filter, limit: int) -> list[Scored]:
    """The best matches, or none if none is good. The worker adds meaning; if it cannot, keywords answer alone."""
    if vectors.last_issued(ws.db, vectors.TURNS) and model.problem(ws.config) is None:
        try:
            return _through_worker(ws, text, wanted, limit)
        except SapwoodError as error:
            error_log.record("history", error)
    return search(ws.db, text, wanted, limit, None)


def search(db: sqlite3.Connection, text: str, wanted: Filter, limit: int, semantic: Semantic | None) -> list[Scored]:
    """The search itself, in whichever process it runs."""
    count = max(_CANDIDATES, limit)
    if semantic:
        semantic.ask(text)
    with reading(db):
        query = queries.parse(db, text, complete=True, index=keywords.TURNS)
        allowed = turns.numbers(db, wanted) if any(wanted) else None
        found = turns.numbered(db, _by_keyword(db, query, allowed, count))
        wordings = {number: compare(query, turn) for number, turn in found.items()}  # while the query is embedded
        cosines = {}
        if semantic:
            near = turns.numbered(db, set(_by_meaning(semantic, allowed, count)) - found.keys())
            found |= near
            wordings |= {number: compare(query, turn) for number, turn in near.items()}
            cosines = semantic.similarities(found)
        matches = [Match(turn, wordings[number], cosines.get(number)) for number, turn in found.items()]
        if not any(match.is_good(query.contents) for match in matches):
            return []
        ranked = _best_first(match for match in matches if match.is_related)
        if semantic and cosines:
            ranked[:_LEADERS] = _best_first(_with_surroundings(db, semantic, ranked[:_LEADERS]))
    return [Scored(match.turn, excerpt(query, match.turn), round(match.score, 4)) for match in ranked[:limit]]


def answer(ws: Workspace, semantic: Semantic | None, *, query: str, wanted: list[Any], limit: int) -> list[Scored]:
    """The worker's side of `find`."""
    return search(ws.db, query, Filter(*wanted), limit, semantic)


def _by_keyword(db: sqlite3.Connection, query: queries.Query, allowed: set[int] | None, count: int) -> list[int]:
    if allowed is None:
        likely = queries.likely(db, query, _MATCH_BUDGET)
        return likely[:count] if len(likely) >= count else [*likely, *queries.possible(db, query)[:count]]
    return list(islice(filter(allowed.__contains__, queries.possible(db, query)), count))


def _by_meaning(semantic: Semantic, allowed: set[int] | None, count: int) -> list[int]:
    if allowed is None:
        return semantic.nearest_turns(count)
    cosines = semantic.similarities(allowed)
    return sorted(cosines, key=cosines.__getitem__, reverse=True)[:count]


def _best_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (-match.score, -match.turn.at))


def _with_surroundings(db: sqlite3.Connection, semantic: Semantic, matches: list[Match]) -> Iterator[Match]:
    stretches = [turns.around(db, match.turn, _NEIGHBOURS) for match in matches]
    cosines = semantic.similarities(set(chain.from_iterable(stretches)))
    for match, stretch in zip(matches, stretches, strict=True):
        yield match.among([cosines[number] for number in stretch if number in cosines])


def _through_worker(ws: Workspace, text: str, wanted: Filter, limit: int) -> list[Scored]:
    if client.worker_pid() is None:
        client.ensure_worker()
    else:
        client.call("ping", timeout=_PING_SECONDS)  # a frozen worker is given up on sooner than a slow search
    where = {"root": str(ws.root), "project": ws.project.id}
    rows = client.call("history", timeout=_WORKER_SECONDS, query=text, wanted=wanted, limit=limit, **where)
    return [Scored(_turn(fields), excerpt, score) for fields, excerpt, score in rows]


def _turn(fields: list[Any]) -> Turn:
    return Turn._make(tuple(field) if isinstance(field, list) else field for field in fields)
