"""Cutting a long section into pieces that fit the embedder, at the largest boundary that will do."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sapwood.docs.blocks import Block
from sapwood.embed.passage import estimate_tokens

# The default model reads 512 tokens, but one vector describes a shorter text better.
PIECE_TOKENS = 250
# Half a code sample is of little use, so code stays whole for as long as the model can read it.
WHOLE_CODE_TOKENS = 400
# Markup costs no tokens, yet it must not make a piece of any length.
_CHARACTERS_PER_TOKEN = 12
_LONGEST_LEAD = 120
_FINER_CUTS = (
    re.compile(r"(?<=[.!?;] )|(?<=[。！？])"),
    re.compile(r"(?<= )(?=\S)"),
    re.compile(r"(?<=\W)(?=\w)"),
    re.compile(r"(?s)(.{60})"),
)


class Part(NamedTuple):
    """Source text that is not cut further. A piece that begins or ends here gets `before` or `after`."""

    text: str
    line: int
    tokens: float
    before: str = ""
    after: str = ""


class Piece(NamedTuple):
    """Lines count from 0, and `last` is inclusive."""

    text: str
    first: int
    last: int


def cut(lines: list[str], blocks: list[Block], start: int, end: int, room: float) -> list[Piece]:
    """Pieces of about `room` tokens that hold all of lines[start:end]; `blocks` are those that begin there."""
    groups: list[list[Part]] = []
    used = 0.0
    for part in _parts(lines, blocks, start, end, room):
        if not groups or used + part.tokens > room:
            groups.append([])
            used = estimate_tokens(part.before)
        groups[-1].append(part)
        used += part.tokens
    if len(groups) > 1 and used < room / 5:
        groups[-2:] = [groups[-2] + groups[-1]]
    return [piece for piece in map(_join, groups) if piece.text]


def _part(text: str, line: int, before: str = "", after: str = "") -> Part:
    return Part(text, line, max(estimate_tokens(text), len(text) / _CHARACTERS_PER_TOKEN), before, after)


def _source(lines: list[str], start: int, end: int) -> str:
    return "\n".join(lines[start:end]) + "\n"


def _parts(lines: list[str], blocks: list[Block], start: int, end: int, room: float) -> Iterator[Part]:
    """Each part runs up to the next, so lines that belong to no block are kept too."""
    while len(blocks) > 1 and blocks[1].depth > blocks[0].depth and blocks[0].end >= blocks[-1].end:
        if any(block.depth <= blocks[0].depth for block in blocks[1:]):
            break
        blocks = blocks[1:]  # a lone list or quote offers no boundary of its own
    depth = min((block.depth for block in blocks), default=0)
    outer = [n for n, block in enumerate(blocks) if n == 0 or block.depth == depth]
    if len(outer) < 2:
        yield from _leaf(lines, blocks[0] if blocks else Block("paragraph", start, end, 0), start, end, room)
        return
    for n, following in pairwise([*outer, len(blocks)]):
        first = blocks[n].start if n else start
        last = blocks[following].start if following < len(blocks) else end
        if following - n > 1 and (whole := _part(_source(lines, first, last), first)).tokens <= room:
            yield whole
        else:
            yield from _parts(lines, blocks[n:following], first, last, room)


def _leaf(lines: list[str], block: Block, start: int, end: int, room: float) -> Iterator[Part]:
    """A block whole if it fits; otherwise by lines, repeating a table's header or a fence's markers."""
    whole = _part(_source(lines, start, end), start)
    if whole.tokens <= (WHOLE_CODE_TOKENS if block.type in ("fence", "code_block") else room):
        yield whole
        return
    body, before, after, stop = block.start, "", "", min(block.end, end)
    if block.type == "table":
        body, before = body + 2, _source(lines, body, body + 2)
    elif block.type == "fence" and (opener := re.match(r"(.*?)(`{3,}|~{3,})", lines[body])):
        body, before = body + 1, lines[body] + "\n"
        after = re.sub(r"[^>\s]", " ", opener[1]) + opener[2]
        stop -= 1
    if estimate_tokens(before) > _LONGEST_LEAD:
        before = ""
    for first, last in pairwise([start, *range(body + 1, stop), end]):
        line = _part(_source(lines, first, last), first, before * (first > start), after * (last < end))
        yield from _within_line(line, before, after, room, 0)


def _within_line(part: Part, before: str, after: str, room: float, fineness: int) -> Iterator[Part]:
    """Cut between sentences, then at spaces, then after punctuation, then anywhere."""
    if part.tokens <= room or fineness == len(_FINER_CUTS):
        yield part
        return
    texts = [text for text in _FINER_CUTS[fineness].split(part.text) if text]
    line = part.line
    for n, text in enumerate(texts):
        smaller = _part(text, line, before if n else part.before, after if n < len(texts) - 1 else part.after)
        yield from _within_line(smaller, before, after, room, fineness + 1)
        line += text.count("\n")


def _join(parts: list[Part]) -> Piece:
    source = "".join(part.text for part in parts).rstrip()
    blank = source[: len(source) - len(source.lstrip())].rfind("\n") + 1
    if not source:
        return Piece("", 0, 0)
    text = parts[0].before + source[blank:] + ("\n" + parts[-1].after if parts[-1].after else "")
    return Piece(text, parts[0].line + source.count("\n", 0, blank), parts[0].line + source.count("\n"))
