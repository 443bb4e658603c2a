"""Searching a branch's lessons, notes and docs by keyword and by meaning."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from sapwood.embed import model
from sapwood.errors import InvalidInput, SapwoodError
from sapwood.facts.contradictions import contradictions
from sapwood.model import FACT_KINDS, KINDS, Hit, Memory
from sapwood.recall import query as queries
from sapwood.recall.excerpt import excerpt
from sapwood.recall.file_names import first_sections
from sapwood.recall.hybrid import Scope, Semantic, first_visible, scored
from sapwood.recall.relevance import Match
from sapwood.runtime import client, error_log
from sapwood.store import versions
from sapwood.store.database import get_meta, reading
from sapwood.store.memories import Memories
from sapwood.text import one_line, printable
from sapwood.workspace import Workspace, reading_personal

MAX_QUERY_CHARS = 4000
EXCERPT_CHARS = 240
SEARCH_WAIT = 8.0  # seconds, in which the model may have to load
_MOST_RESULTS = 100_000
_CANDIDATES = 25
_MATCH_BUDGET = 4000
# Every query has nearest vectors. Below this, one that shares no word with the query is not a result.
_LEAST_SIMILARITY = 0.2
# Also in the brackets of a hint. A short run of only digits or only letters is more likely a year or a word.
_ID = r"\W*(?!(?:\d{4,5}|[a-f]{4,5})\b)([0-9a-f]{4,16})\W*"
_PING_SECONDS = 2.0
_WORKER_SECONDS = 15.0


def find(
    ws: Workspace, query: str, limit: int = 10, kinds: Sequence[str] | None = None, path: str | None = None
) -> list[Hit]:
    """The best matches. The worker adds search by meaning; if it cannot, keywords answer alone."""
    text = " ".join(printable(query[:MAX_QUERY_CHARS]).split())
    if not text:
        raise InvalidInput("The query is empty. Give some words, an identifier or an error message.")
    if limit < 1:
        raise InvalidInput(f"The limit must be 1 or more, not {limit}.")
    scope, limit = scope_of(ws, kinds, path), min(limit, _MOST_RESULTS)
    if named := _by_id(ws, text, scope):
        return named[:limit]
    if get_meta(ws.db, "embedder") and model.problem(ws.config) is None:
        try:
            return _through_worker(ws, text, limit, scope)
        except SapwoodError as error:
            error_log.record("search", error)
    return search(ws.memories, text, limit, scope, None)


def scope_of(ws: Workspace, kinds: Sequence[str] | None, path: str | None) -> Scope:
    """A path is absolute or from the project's root. If no memory is there, it may start in any folder."""
    path = re.sub(r":\d+(?:-\d+)?$", "", printable(path or "."))  # results show a section's lines after its file
    if os.path.isabs(path) and (full := Path(os.path.realpath(path))).is_relative_to(ws.root):
        path = full.relative_to(ws.root).as_posix()
    folder = posixpath.normpath(path).strip("/")
    scope = Scope(tuple(kinds or KINDS), "" if folder == "." else folder)
    if not scope.path or os.path.lexists(ws.root / scope.path):
        return scope
    stored = (each for kind in KINDS for each in versions.paths_written(ws.db, ws.memories.view().names, kind))
    return scope if any(map(scope.holds, stored)) else scope._replace(path=f"*/{scope.path}")


def _by_id(ws: Workspace, text: str, scope: Scope) -> list[Hit]:
    if not (id := re.fullmatch(_ID, text.lower())):
        return []
    named = ws.memories.get_many(versions.ids_with_prefix(ws.db, id[1]))
    wanted = (memory for memory in named if memory.kind in scope.kinds and scope.holds(memory.path))
    return [Hit(memory, 1.0, one_line(memory.text, EXCERPT_CHARS)) for memory in wanted]


def find_with_personal(
    ws: Workspace, query: str, limit: int = 10, kinds: Sequence[str] | None = None, path: str | None = None
) -> list[Hit]:
    """The best matches of the project and of the person's own memory."""
    hits = find(ws, query, limit, kinds, path)
    if ws.is_on and not ws.project.is_personal:
        with reading_personal() as own:
            hits += find(own, query, limit, kinds, path) if own else []
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def search(memories: Memories, text: str, limit: int, scope: Scope, semantic: Semantic | None) -> list[Hit]:
    """The search itself, in whichever process it runs."""
    db, count = memories.db, max(_CANDIDATES, limit)
    if semantic:
        semantic.ask(text)
    with reading(db):
        view = memories.view()
        query = queries.parse(db, text, complete=True)
        found = first_visible(db, view, queries.likely(db, query, _MATCH_BUDGET), scope, count)
        if len(found) < count and sum(query.counts.values()) > _MATCH_BUDGET:
            found += first_visible(db, view, queries.possible(db, query), scope, count)
        found += first_visible(db, view, queries.verbatim(db, query), scope, count)
        found += islice(first_sections(db, view, query, scope), count)
        best = list(filter(_is_result, scored(db, view, query, found, semantic, scope, count)))[:limit]
    ordered = _corrections_first([each.memory for each in best])
    scores = (round(each.score, 4) for each in best)
    return [Hit(each, score, excerpt(query, each, EXCERPT_CHARS)) for each, score in zip(ordered, scores, strict=True)]


def _corrections_first(found: list[Memory]) -> list[Memory]:
    """Facts that disagree share out their places, so that the one in use has the best."""
    ordered, places = list(found), {memory.id: place for place, memory in enumerate(found)}
    for group in contradictions(memory for memory in found if memory.kind in FACT_KINDS):
        for place, memory in zip(sorted(places[each.id] for each in group), group, strict=True):
            ordered[place] = memory
    return ordered


def answer(
    ws: Workspace, semantic: Semantic | None, *, branch: int, query: str, limit: int, kinds: list[str], path: str
) -> list[Any]:
    """The worker's side of `find`, with a result that is JSON."""
    hits = search(Memories(ws.db, branch), query, limit, Scope(tuple(kinds), path), semantic)
    return [{**hit._asdict(), "memory": hit.memory._asdict()} for hit in hits]


def _is_result(found: Match) -> bool:
    return bool(found.wording.shared) or found.wording.verbatim or (found.similarity or 0.0) >= _LEAST_SIMILARITY


def _through_worker(ws: Workspace, text: str, limit: int, scope: Scope) -> list[Hit]:
    if client.worker_pid() is None:
        client.ensure_worker()
    else:
        client.call("ping", timeout=_PING_SECONDS)  # a frozen worker is given up on sooner than a slow search
    where = {"root": str(ws.root), "project": ws.project.id, "branch": ws.memories.branch, **scope._asdict()}
    rows = client.call("search", timeout=_WORKER_SECONDS, query=text, limit=limit, **where)
    return [Hit(Memory(**row["memory"]), row["score"], row["excerpt"]) for row in rows]
