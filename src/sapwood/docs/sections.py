"""Splitting a Markdown file into sections, each under its heading path."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from sapwood.docs.blocks import Heading, outline
from sapwood.docs.frontmatter import read_front_matter
from sapwood.docs.pieces import PIECE_TOKENS, cut
from sapwood.embed.passage import estimate_tokens

HEADING_SEPARATOR = " > "
_NAMING_FIELDS = ("alias", "aliases", "tag", "tags", "keywords")
_INVISIBLE = re.compile(
    r"<!--(?:(?!<!--).)*?-->|\{/\*(?:(?!\{/\*).)*?\*/\}|</\w+>|<(?:a (?:name|id)=|br\b|hr\b|div\b)[^<>]*>|[-*_>\s]+",
    re.DOTALL,
)


class Section(NamedTuple):
    """Source text under one heading. Lines count from 1, and a section's first piece starts at its heading."""

    heading: str
    text: str
    first_line: int
    last_line: int


class _Body(NamedTuple):
    titles: list[str]
    opens_at: int | None  # the line of its heading, if it follows one directly
    start: int
    end: int


def split(text: str, path: str) -> list[Section]:
    """The file's sections in order. Those too long for the embedder come as several, under the same heading."""
    lines = text.split("\n")
    front = read_front_matter(lines)
    lines[: front.lines] = [""] * front.lines
    blocks, headings, unrendered = outline(lines, mdx=path.lower().endswith(".mdx"))
    for block in unrendered:
        lines[block.start : block.end] = [""] * (block.end - block.start)
    own_title = any(heading.level == 1 and not heading.until for heading in headings)
    title = front.fields.get("title", "")
    root = [] if own_title else [title]

    sections = []
    for piece in cut([front.fields.get("description", "")], [], 0, 1, PIECE_TOKENS):
        sections.append(Section(title, piece.text, 1, front.lines))
    starts = [block.start for block in blocks]
    for body in _bodies(headings, len(lines)):
        if _is_blank("\n".join(lines[body.start : body.end])):
            continue
        heading = HEADING_SEPARATOR.join(filter(None, root + body.titles))
        room = max(PIECE_TOKENS - estimate_tokens(heading), PIECE_TOKENS / 2)
        inside = blocks[bisect_left(starts, body.start) : bisect_left(starts, body.end)]
        for n, piece in enumerate(cut(lines, inside, body.start, body.end, room)):
            first = body.opens_at if n == 0 and body.opens_at is not None else piece.first
            sections.append(Section(heading, piece.text, first + 1, piece.last + 1))
    return sections


def properties(text: str, path: str, *, has_sections: bool) -> list[Section]:
    """A note's other names and its tags, or else whatever it has: its front matter, its headings, its name."""
    source = text.split("\n")
    front = read_front_matter(source)
    wanted = [name for name in front.fields if name in _NAMING_FIELDS or not has_sections]
    lines = [f"{name}: {front.fields[name]}" for name in wanted if front.fields[name] != "[]"]
    heading = front.fields.get("title") or PurePosixPath(path).stem
    last = front.lines
    if not has_sections and text.strip():
        titles = [each.title for each in outline(source[front.lines :], mdx=False).headings if each.title]
        lines, last = lines + titles or [heading], len(text.rstrip().split("\n"))
    return [Section(heading, piece.text, 1, last) for piece in cut(lines, [], 0, len(lines), PIECE_TOKENS)]


def _is_blank(source: str) -> bool:
    """Whether the source holds only rules, anchors and comments."""
    position = 0
    while match := _INVISIBLE.match(source, position):
        position = match.end()
    return position == len(source)


def _bodies(headings: list[Heading], end: int) -> Iterator[_Body]:
    """The text between headings. A heading inside a quote or list governs only that quote or list."""
    path: list[Heading] = []
    opens_at, start = None, 0
    for heading in [*headings, Heading(0, "", end, end)]:
        if path and 0 < path[-1].until <= heading.start:
            yield _Body([above.title for above in path], opens_at, start, path[-1].until)
            opens_at, start = None, path[-1].until
            path = [above for above in path if not above.until]
        yield _Body([above.title for above in path], opens_at, start, heading.start)
        path = [above for above in path if above.level < heading.level or (heading.until and not above.until)]
        path.append(heading)
        opens_at, start = heading.start, heading.end
