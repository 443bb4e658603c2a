"""How well a turn answers a question. Scores are absolute, so those of different projects can be compared."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse, pairwise
from typing import NamedTuple

from sapwood.model.turn import Turn
from sapwood.recall.query import Query
from sapwood.recall.relevance import weight_in
from sapwood.store.terms import function_terms, terms

# BM25 as for memories. A file's name or a command says less about a turn than its words do.
_SATURATION = 1.2
_LENGTH_EFFECT = 0.5
_USUAL_TERMS = 120
_IN_WORK = 0.5
# A long reply has many of a question's words by chance, but rarely within a sentence or two of each other.
_WINDOW_TERMS = 25
_TOGETHER = 0.4
_IN_ORDER = 0.3
_WORDING_AGAIN = 0.3  # where the surroundings count too, or meaning would outweigh the words
# In real histories, questions that had an answer scored above this, and most that were about something else below.
_GOOD_SCORE = 0.58
_GOOD_SIMILARITY = 0.4
_GOOD_COVERAGE = 0.3


class Wording(NamedTuple):
    """What a turn shares with the question's words."""

    score: float
    coverage: float  # the share of them that it has, weighted by rarity


class Match(NamedTuple):
    turn: Turn
    wording: Wording
    similarity: float | None  # the cosine, if both the question and the turn have a vector
    support: float = 0.0

    @property
    def meaning(self) -> float:
        """A turn that has no vector yet gets an estimate."""
        return 0.15 + 0.4 * self.wording.score if self.similarity is None else max(self.similarity, 0.0)

    @property
    def score(self) -> float:
        return self.wording.score + self.meaning + self.support

    def among(self, cosines: Sequence[float]) -> Match:
        """A turn among others on the question's subject is likelier to answer it than one that is near by chance."""
        surroundings = max(sum(cosines) / len(cosines), 0.0) if cosines else self.meaning
        return self._replace(support=surroundings + _WORDING_AGAIN * self.wording.score)

    @property
    def is_related(self) -> bool:
        return self.wording.coverage >= 0.25 or (self.similarity or 0.0) >= 0.25

    def is_good(self, turns: int) -> bool:
        """Every question has a nearest turn, and the more `turns` there are, the nearer it is by chance."""
        if self.similarity is None:
            return self.wording.coverage >= _GOOD_COVERAGE
        is_near = self.similarity >= min(0.25 + 0.02 * math.log(turns + 1), _GOOD_SIMILARITY)
        return is_near or self.score >= _GOOD_SCORE or self.wording.coverage > 0.99


def compare(query: Query, turn: Turn) -> Wording:
    said = list(filterfalse(function_terms().__contains__, terms("\n".join([turn.prompt, turn.reply, *turn.commits]))))
    in_said, in_work = Counter(said), Counter(terms("\n".join([*turn.files, *turn.commands])))
    counts = {term: in_said[term] + _IN_WORK * in_work[term] for term in query.weights}
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(said) / _USUAL_TERMS)
    bm25 = sum(query.weights[term] * count / (count + damping) for term, count in counts.items())
    in_order = sum(query.pairs[pair] for pair in query.pairs.keys() & pairwise(said)) / (sum(query.pairs.values()) or 1)
    total = query.weight or 1.0
    score = (bm25 + _TOGETHER * _best_window(query, said)) / total + _IN_ORDER * in_order
    return Wording(score, weight_in(query, [term for term, count in counts.items() if count]) / total)


def _best_window(query: Query, said: list[str]) -> float:
    starts = (place for place, term in enumerate(said) if term in query.weights)
    return max((weight_in(query, said[start : start + _WINDOW_TERMS]) for start in starts), default=0.0)
