"""From the bytes of a doc to the memories that it should give."""

from __future__ import annotations

from collections import Counter

from sapwood.docs.decoding import decode
from sapwood.docs.sections import properties, split
from sapwood.docs.status import out_of_force
from sapwood.model import DOC, Data, Memory, memory_id
from sapwood.redact.markdown import redact_prose, source_lines


def sections_of(raw: bytes, path: str, loaded_by_host: bool, now: float) -> list[Memory]:
    """The file's sections, redacted. An id depends on the path and the words, so moving a section keeps it."""
    source = decode(raw)
    text = redact_prose(source)
    line_in_source = source_lines(source, text)
    repeats: Counter[tuple[str, str]] = Counter()
    memories = []
    sections = split(text, path)
    status = out_of_force(text, sections)
    for heading, body, first, last in properties(text, path, has_sections=bool(sections)) + sections:
        if status:  # in the heading, it goes wherever a section is shown
            heading = f"({status}) {heading}".rstrip()
        repeats[heading, body] += 1
        id = memory_id(DOC, path, heading, body, str(repeats[heading, body]))
        lines = [line_in_source[first - 1], line_in_source[last - 1]]
        data: Data = {"lines": lines, "loaded_by_host": loaded_by_host}
        memories.append(Memory(id, DOC, body, "import", "", 1, now, now, path, heading, data))
    return memories
