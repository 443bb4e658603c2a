"""The words of a forgotten memory, and how to find and mask them in other text."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sapwood.erase.common import is_common
from sapwood.facts.identity import FORGOTTEN
from sapwood.model import Memory

SHORTEST_WORD = 4
# From this length a word is also found inside another, as in `zanzibarClient`.
FOUND_INSIDE = 6
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese
_TOKEN = re.compile(rf"(?P<unspaced>[{_UNSPACED}]+)|[^\W_{_UNSPACED}]+")
# An address tells as a whole, although each of its parts is short or common.
_ADDRESSES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(?<![a-z0-9])[a-z][a-z0-9]*://[\w.:@%~+/-]*\w",  # s3://ab-cd/x
        r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*",  # bob@ex.io, root@db
        r"(?<![\w.-])[\w-]+(?:\.[\w-]+){2,}",  # 10.2.33.7, db.ex.io
        r"(?<![\w.-])[\w-]+\.(?:com|org|net|io|dev|app|ai|co|eu|de|fr|uk|us|lan|local|internal)\b",
        r"(?<![\w:])[0-9a-f]{1,4}(?:::?[0-9a-f]{1,4}){2,}|(?<![\w:])[0-9a-f]{1,4}::[0-9a-f]{1,4}",  # IPv6, MAC
        r"(?<![\w-])(?=[a-z-]*\d)[a-z0-9]+(?:-[a-z0-9]+)+",  # db-01, 555-010-999
        r"(?<!\w)\d{2,4}(?:\)? \d{2,4}){2,}",  # 020 555 010
    )
]


def words_in(text: str) -> set[str]:
    """Lower-case words and addresses. In a script without spaces, every run of four characters counts as one."""
    lowered = text.lower()
    found = {each for pattern in _ADDRESSES for each in pattern.findall(lowered) if len(each) > SHORTEST_WORD}
    for token in _TOKEN.finditer(lowered):
        word = token[0]
        if token["unspaced"]:
            found.update(word[at : at + SHORTEST_WORD] for at in range(len(word) - SHORTEST_WORD + 1))
        elif len(word) >= SHORTEST_WORD:
            found.add(word)
    return found


def telling_words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in words_in(text) if not is_common(word)}


def used_in(lowered: str, words: Iterable[str]) -> list[str]:
    """Those of the words that masking would find in this lower-case text."""
    return [word for word in words if word in lowered and re.search(_word_pattern(word), lowered)]


def wordings(memory: Memory) -> list[str]:
    """Its text, and the rival and earlier ones that it carries."""
    others = [*memory.data.get("rivals", ()), *memory.data.get("history", ())]
    return [memory.text, *(each["text"] for each in others)]


class Words:
    """What must not stay: whole phrases, and single words that no remaining memory has a use for."""

    def __init__(self, words: Iterable[str], phrases: Iterable[str], literal: str = "") -> None:
        self._words = sorted(words, key=len, reverse=True)
        trimmed = {" ".join(phrase.lower().split()).strip(".!。 ") for phrase in phrases}
        self._phrases = sorted(
            (phrase for phrase in trimmed if " " in phrase or len(phrase) > 8), key=len, reverse=True
        )
        self._literal = " ".join(literal.lower().split())

    def quoted_in(self, text: str) -> bool:
        """Whether the text holds a whole phrase."""
        flat = " ".join(text.lower().split())
        return any(phrase in flat for phrase in (*self._phrases, self._literal) if phrase)

    def found_in(self, text: str) -> bool:
        return self.mask(text) != text

    def mask(self, text: str) -> str:
        patterns = self._patterns(" ".join(text.lower().split()))
        if not patterns:
            return text
        placeholder = re.escape(FORGOTTEN)
        masked = re.sub("|".join([placeholder, *patterns]), FORGOTTEN, text, flags=re.I)
        return re.sub(rf"{placeholder}(?:[ _-]?{placeholder})+", FORGOTTEN, masked)

    def _patterns(self, flat: str) -> list[str]:
        """Only for what a plain search finds, since one pattern for thousands of words would be slow."""
        found = [rf"(?<![a-z0-9]){_spaced(phrase)}(?![a-z0-9])" for phrase in self._phrases if phrase in flat]
        found += [_word_pattern(word) for word in self._words if word in flat]
        return found + ([_spaced(self._literal)] if self._literal and self._literal in flat else [])


def _word_pattern(word: str) -> str:
    if word.isascii() and not word.isalnum():
        return rf"(?<![a-z0-9]){_spaced(word)}(?![a-z0-9])"
    inside = len(word) >= FOUND_INSIDE or not word.isascii()
    return re.escape(word) if inside else rf"(?<![a-z0-9]){word}s?(?![a-z0-9])"


def _spaced(phrase: str) -> str:
    return r"\s+".join(map(re.escape, phrase.split()))
