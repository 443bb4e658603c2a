"""What a prompt asks for, apart from whatever was pasted into it."""

from __future__ import annotations

import re

from sapwood.embed.passage import WORD
from sapwood.recall.query import FUNCTION_WORDS

MOST_WORDS = 26
_GIST_WORDS = 14
_GIST_CHARS = 100
_MOST_CHARS = 200
_END_CHARS = 1500
_FEWEST_WORDS = 5


def requests(prompt: str) -> list[str]:
    """A short prompt whole. Of a long one, the places where people put the request: the ends, or a question."""
    if len(prompt) <= _MOST_CHARS and len(prompt.split()) <= MOST_WORDS:
        return [" ".join(prompt.split())]
    head, tail = _sentences(prompt[:_END_CHARS]), _sentences(prompt[-_END_CHARS:])
    opening = _fill(head)
    question = [sentence for sentence in head + tail if sentence.rstrip().endswith(("?", "？"))][:1]
    places = (opening, _fill(head[len(opening) :]), question, _fill(tail[::-1])[::-1])
    return list(dict.fromkeys(_shortened(" ".join(place)) for place in places))


def gist(request: str) -> str:
    """What is embedded for a request. The hook waits for every token, so a long one keeps only its telling words."""
    words = re.findall(WORD, request)
    if len(words) <= _GIST_WORDS and len(request) <= _GIST_CHARS:
        return request
    telling = {word.lower(): word for word in words if word.lower() not in FUNCTION_WORDS}
    return " ".join(list(telling.values())[:_GIST_WORDS])[: _GIST_CHARS + 20]


def _sentences(text: str) -> list[str]:
    parts = re.split(r"(\n)|(?<=[.?!]) |(?<=[。！？])", text)
    return [part for part in parts if part == "\n" or (part and any(map(str.isalpha, part)))]


def _fill(sentences: list[str]) -> list[str]:
    """Sentences from the front, up to the end of a line that says enough, while they fit."""
    taken: list[str] = []
    words = 0
    for sentence in sentences:
        length = len(sentence.split())
        if words >= _FEWEST_WORDS and (sentence == "\n" or words + length > MOST_WORDS):
            break
        taken.append(sentence)
        words += length
    return taken


def _shortened(text: str) -> str:
    return " ".join(text.split()[:MOST_WORDS])[:_MOST_CHARS]
