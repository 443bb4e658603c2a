"""From the bytes of a doc to the memories that it should give."""

from __future__ import annotations

import re
from collections import Counter

from sapwood.docs.decoding import decode
from sapwood.docs.sections import split
from sapwood.model import DOC, Memory, memory_id
from sapwood.redact import PRIVATE, REDACTED, redact

# A doc that only quotes an opening mark would otherwise lose everything after it.
_QUOTED_MARK = re.compile(
    r"(?i:(?<=`<)(?=/?private>`))|(?<=PRIVATE)(?= KEY(?: BLOCK)?-----[`\"'](?![\s\S]{0,16}[A-Za-z0-9+/]{20}))"
)


def sections_of(raw: bytes, path: str, loaded_by_host: bool, now: float) -> list[Memory]:
    """The file's sections, redacted. An id depends on the path and the words, so moving a section keeps it."""
    source = decode(raw)
    text = redact(_QUOTED_MARK.sub("\0", source)).replace("\0", "")
    line_in_source = _line_numbers(source, text)
    repeats: Counter[tuple[str, str]] = Counter()
    memories = []
    for heading, body, first, last in split(text, path):
        repeats[heading, body] += 1
        id = memory_id(DOC, path, heading, body, str(repeats[heading, body]))
        data = {"lines": [line_in_source[first - 1], line_in_source[last - 1]], "loaded_by_host": loaded_by_host}
        memories.append(Memory(id, DOC, body, "import", "", 1, now, now, path, heading, data))
    return memories


def _line_numbers(source: str, redacted: str) -> list[int]:
    """The source line of each redacted line. A marker can stand for many lines, as it does for a private key."""
    before, after = source.split("\n"), redacted.split("\n")
    missing, shift = len(before) - len(after), 0
    last_marked = max((n for n, line in enumerate(after) if _is_marked(line)), default=-1)
    numbers = []
    for n, line in enumerate(after):
        if n > last_marked:
            shift = missing
        while shift < missing and before[n + shift] != line and not _is_marked(line):
            shift += 1
        numbers.append(n + shift + 1)
    return numbers


def _is_marked(line: str) -> bool:
    return REDACTED in line or PRIVATE in line
