"""How relevant a memory must be before it is put in front of an agent that did not ask for it."""

from __future__ import annotations

import math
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
# Words of any programming task. They help to rank, but do not show that a memory is about the prompt.
_EVERYDAY_WORDS = """add after before bug call case change check class code commit create default delete edit error
example file find first fix following function give instead issue last line list method move name new next number open
option output problem project read remove result return run set start step time type update value variable work write"""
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
    return _section_passes(found, query.contents) if found.memory.kind == DOC else _fact_passes(found)


def _fact_passes(found: Match) -> bool:
    """A fact is one sentence, so sharing its subject says much more than sharing a word with a section does."""
    coverage, subjects = found.wording.coverage, _subjects(found.wording.shared)
    if found.similarity is None:
        return subjects > 0 and coverage >= (0.25 if subjects > 1 else 0.5)
    by_words = subjects > 1 and coverage >= 0.6
    return by_words or found.similarity >= 0.5 or (found.similarity >= 0.35 and found.score >= 0.245)


def _section_passes(found: Match, contents: int) -> bool:
    """The more sections there are, the better the best of them matches by chance, so the floor rises with them."""
    least = min(max(0.2 + 0.03 * math.log(contents + 1), 0.31), 0.47)
    wording, subjects = found.wording, _subjects(found.wording.shared)
    names_section = subjects > 0 and wording.title >= 0.5 and wording.coverage >= 0.5
    if found.similarity is None:
        return found.score >= least + (-0.05 if subjects > 3 else 0.03) and (subjects > 1 or names_section)
    if found.similarity >= least + 0.25:
        return True
    return found.score >= least and found.similarity >= (0.35 if subjects > 1 or names_section else 0.55)


def _subjects(shared: frozenset[str]) -> int:
    """How many of the shared words could be a subject. The parts of `GraphQL` count once."""
    specific = shared - _everyday_terms()
    return sum(not any(term != other and term in other for other in specific) for term in specific if len(term) > 1)


@cache
def _everyday_terms() -> frozenset[str]:
    return frozenset(terms(_EVERYDAY_WORDS))
