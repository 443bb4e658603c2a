"""How relevant a memory must be before it is put in front of an agent that did not ask for it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from sapwood.model import DOC
from sapwood.recall.query import Query, function_terms
from sapwood.recall.relevance import Match
from sapwood.store.terms import terms

# Words of conversation, which say nothing of the subject.
_EMPTY_WORDS = """again ahead all also anything better cool continue d don everything explain fine get go going good
got great hello help here hey hi just know let like ll look m make maybe more much need no not now ok okay one out
please proceed quick re really right see show something sounds still stuff sure tell thank thing think too try up use ve
very want way well yeah yes"""
_NEAR_BEST = 0.85


@cache
def empty_terms() -> frozenset[str]:
    return function_terms() | frozenset(terms(_EMPTY_WORDS))


def known_weight(query: Query) -> float:
    """How much of the query is in words that the store has."""
    return sum(query.weights[term] for term in query.counts) ** 2 / (query.weight or 1.0)


def clearly_relevant(query: Query, ranked: Sequence[Match]) -> list[Match]:
    """Those above the floor. A section must also come close to the best one, since sections overlap."""
    passed = [found for found in ranked if _passes(query, found)]
    best = max((found.score for found in passed if found.memory.kind == DOC), default=0.0)
    return [found for found in passed if found.memory.kind != DOC or found.score >= _NEAR_BEST * best]


def _passes(query: Query, found: Match) -> bool:
    return len(found.wording.shared) > 1 and found.score >= 0.4
