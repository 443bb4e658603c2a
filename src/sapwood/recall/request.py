"""What a prompt asks for, apart from whatever was pasted into it."""

from __future__ import annotations

import re

# Embedding takes time by the word, and one vector describes one request best.
MOST_WORDS = 26
_MOST_CHARS = 200
_END_CHARS = 1500
_FEWEST_WORDS = 5


def requests(prompt: str) -> list[str]:
    """A short prompt whole. Of a long one, its opening and its close, which is where people put the request."""
    if len(prompt) <= _MOST_CHARS and len(prompt.split()) <= MOST_WORDS:
        return [" ".join(prompt.split())]
    opening = _fill(_sentences(prompt[:_END_CHARS]))
    close = _fill(_sentences(prompt[-_END_CHARS:])[::-1])[::-1]
    return list(dict.fromkeys(_shortened(" ".join(part)) for part in (opening, close)))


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
