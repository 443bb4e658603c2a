"""The few sentences that stand for a turn in a list of results."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sapwood.model.turn import Turn
from sapwood.recall.excerpt import matching_spans
from sapwood.recall.query import Query
from sapwood.recall.relevance import sentences, weight_in
from sapwood.store.terms import terms
from sapwood.text import one_line

EXCERPT_CHARS = 400
_PROMPT_CHARS = 160
_SHORTEST_PART = 20
_MARKUP = r"(?m)^[ \t]*(?:#+ |[-*] |\d+\. |```\w*|[-|: ]{3,}$|> )|\*\*(?=[^\s/*])|(?<=[^\s/*])\*\*"
# A prompt tends to repeat the question, and the reply to answer it: first in sum, and then after each cue.
_OUTSIDE_REPLY = 0.4
_OPENING = 0.2
_OPENING_CHARS = 300
_AFTER_A_MATCH = 0.5
_NAMES_CODE = 0.05


class _Sentence(NamedTuple):
    text: str
    part: int  # 0 in the prompt, 1 in the reply, and then one for each commit or command
    merit: float
    shared: float  # of the query's weight


def gist(turn: Turn) -> str:
    """For a timeline: what was asked, and how the reply opens."""
    if not turn.reply or not turn.prompt:
        return one_line(_plain(turn.prompt or turn.reply), EXCERPT_CHARS)
    return one_line(f"{one_line(_plain(turn.prompt), _PROMPT_CHARS)} → {_plain(turn.reply)}", EXCERPT_CHARS)


def excerpt(query: Query, turn: Turn) -> str:
    """The sentences that best answer the query, in their order and on one line."""
    work = [text for text in (*turn.commits, *turn.commands) if weight_in(query, terms(text))]
    parts = enumerate([turn.prompt, turn.reply, *work])
    every = [sentence for part, text in parts for sentence in _sentences(query, text, part)]
    places = sorted(range(len(every)), key=lambda place: -every[place].merit)
    # What matched must show, even if it is in the prompt and the reply has more to say.
    matched = max(places, key=lambda place: every[place].shared, default=0)
    if places and every[matched].shared > 2 * max(every[place].shared for place in places[:2]):
        places.insert(0, places.pop(places.index(matched)))
    chosen, room = {}, EXCERPT_CHARS
    for place in places:
        if room < _SHORTEST_PART:
            break
        chosen[place] = _cut(every[place].text, query, room)
        beside = {place - 1, place + 1} & chosen.keys()
        room -= len(chosen[place]) + (1 if any(every[other].part == every[place].part for other in beside) else 3)
    order = sorted(chosen)
    joined = "".join(chosen[place] + _gap(every, place, following) for place, following in pairwise(order))
    return one_line((joined + chosen[order[-1]]).replace("… … ", "… "), EXCERPT_CHARS) if order else ""


def _gap(every: list[_Sentence], place: int, following: int) -> str:
    if every[place].part != every[following].part:
        return " → "
    return " " if following == place + 1 else " … "


def _sentences(query: Query, text: str, part: int) -> Iterator[_Sentence]:
    weight = 1.0 if part == 1 else _OUTSIDE_REPLY
    offset, before = 0, 0.0
    for sentence in sentences(_plain(text)):
        if re.search(r"\w", sentence):
            shared = weight_in(query, terms(sentence)) / (query.weight or 1.0)
            merit = shared + _AFTER_A_MATCH * before + _OPENING * math.exp(-offset / _OPENING_CHARS)
            if "`" in sentence:
                merit += _NAMES_CODE
            yield _Sentence(" ".join(sentence.split()), part, weight * merit, shared)
            offset, before = offset + len(sentence), shared


def _cut(sentence: str, query: Query, room: int) -> str:
    """A sentence that does not fit keeps its start, unless its first match would then be lost."""
    if len(sentence) <= room:
        return sentence
    first_match = next((end for _, end in matching_spans(sentence, query.text)), 0)
    if first_match >= room:
        sentence = "…" + sentence[max(sentence.rfind(" ", 0, first_match - room // 2) + 1, first_match - room + 2) :]
    return one_line(sentence, room)


def _plain(text: str) -> str:
    """Without the Markdown that means nothing on one line. Code keeps its backticks."""
    return re.sub(_MARKUP, "", text)
