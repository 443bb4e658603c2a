"""A Markdown file's blocks and headings, as markdown-it-py reads them."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from sapwood.docs import code_rules

# A longer "heading" is a paragraph that happens to stand above a rule, and must stay in the body.
_LONGEST_TITLE = 300
_HTML_HEADING = re.compile(
    r"^[ \t]*(?:<(?:div|center|p)\b[^<>]*>[ \t]*)?<h([1-6])\b[^<>]*>((?:(?!</?h[1-6]).){0,2000})</h\1>"
    r"(?:[ \t]*</\w+>)*[ \t]*$",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_VERBATIM_HTML = re.compile(r"\s*<(?:!|\?|pre\b|script\b|style\b|textarea\b)", re.IGNORECASE)
_MDX_CODE = re.compile(r"""import\s+(?:["'{*]|\w+\s*(?:,|from\b))|export\s+(?:const|default|function|let|var|\{)""")
_SHORTCODE = r"\{\{[<%][^{}]*[>%]\}\}|\{%[^{}]*%\}"
_GENERATOR_MARKS = (
    _SHORTCODE,
    r"\\?\{/\*[^{}]*\*/\}",  # {/* #id */}
    r"""\\?\{:? *(?:[#.][\w-]|[\w-]+=["'])[^{}]*\}(?= *(?:$|<|\{))|\{-\}$""",  # {#id}, {: .wide }, { label="x" }
    r"\[#[\w-]+\]$|(?<=\S)\[\[[\w-]+\]\]$| :id=\S+$| \^[a-z0-9]{6}$",  # Nextra, doc-builder, Docsify, Obsidian
    r"\[[#¶§🔗]\]\([^()]*\)",  # a permalink
    r"(?<!\S):[a-z][\w+-]*:(?!\S)",  # an icon
)
_MARK_OUTSIDE_CODE = re.compile("|".join([r"(?P<code>`[^`]*`)", *_GENERATOR_MARKS]))
_WIKILINK = re.compile(r"(?<![^\s(])\[\[(?:[^\[\]|]*\|)?(\w[^\[\]|]*)\]\]")


class Block(NamedTuple):
    """Where a paragraph, list item, fence or table begins. Lines count from 0, and `end` is exclusive."""

    type: str
    start: int
    end: int
    depth: int


class Heading(NamedTuple):
    """`until` is where the quote or list that holds the heading ends, or 0 for an ordinary heading."""

    level: int
    title: str
    start: int
    end: int
    until: int = 0


class Outline(NamedTuple):
    blocks: list[Block]
    headings: list[Heading]
    unrendered: list[Block]  # MDX imports and exports


def outline(lines: list[str], mdx: bool) -> Outline:
    """Parse block structure only: inline parsing takes four times as long, and only headings need it."""
    # Indentation means nothing in MDX, where Markdown sits at any depth inside components.
    source = [line.lstrip() for line in lines] if mdx else lines
    references: dict[str, Any] = {}
    # Text pasted from a web page has no-break spaces, also after a heading's or a list's mark.
    tokens = _block_parser(mdx).parse("\n".join(source).replace("\xa0", " "), references)
    found = Outline([], [], [])
    container_end = 0
    for n, token in enumerate(tokens):
        if token.map is None or token.type in ("inline", "thead_open", "tbody_open", "tr_open"):
            continue
        block = Block(token.type.removesuffix("_open"), token.map[0], token.map[1], token.level)
        found.blocks.append(block)
        if block.depth == 0:
            container_end = block.end
        until = container_end if block.depth else 0
        if block.type == "heading":
            title = _title(tokens[n + 1].content, references)
            if token.markup.startswith("#") or not re.search(rf"(?:{_SHORTCODE})$", tokens[n + 1].content):
                found.headings.append(Heading(int(token.tag[1]), title, block.start, block.end, until))
        elif mdx and block.type == "paragraph" and _MDX_CODE.match(lines[block.start]):
            found.unrendered.append(block)
        elif block.type == "html_block" or (mdx and block.type == "paragraph"):
            found.headings.extend(_html_headings("\n".join(lines[block.start : block.end]), block.start, until))
    return found._replace(headings=[heading for heading in found.headings if len(heading.title) <= _LONGEST_TITLE])


@cache
def _block_parser(mdx: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable(["inline", "text_join"])
    parser.block.ruler.before("fence", "code_tag", code_rules.code_tag, {"alt": ["paragraph"]})
    parser.block.ruler.before("fence", "enclosure", code_rules.enclosure, {"alt": ["paragraph"]})
    if mdx:
        parser.disable(["code", "html_block"])
        parser.block.ruler.before("fence", "mdx_comment", code_rules.mdx_comment, {"alt": ["paragraph"]})
    return parser


@cache
def _inline_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("strikethrough")


def _title(source: str, references: dict[str, Any]) -> str:
    """A heading's text as it renders, without what is there for a site generator."""
    if len(source) > 10 * _LONGEST_TITLE:
        return source
    bare = _MARK_OUTSIDE_CODE.sub(lambda mark: mark["code"] or "", source).strip()
    # A shortcode that stands alone names its heading, as in `{{% heading "prerequisites" %}}`.
    source = _WIKILINK.sub(r"\1", bare) or " ".join(re.findall(r'"([^"]*)"', source))
    return " ".join(_rendered(_inline_parser().parseInline(source, references)).split())


def _rendered(tokens: list[Token]) -> str:
    def text(token: Token) -> str:
        if token.type in ("text", "text_special", "code_inline"):
            return token.content
        return " " if token.type.endswith("break") else _rendered(token.children or [])

    return "".join(map(text, tokens))


def _html_headings(source: str, start: int, until: int) -> Iterator[Heading]:
    if _VERBATIM_HTML.match(source):
        return
    line, position = start, 0
    for match in _HTML_HEADING.finditer(source):
        line, position = line + source.count("\n", position, match.start()), match.start()
        if title := " ".join(html.unescape(re.sub(r"<[^<>]*>", "", match[2])).split()):
            yield Heading(int(match[1]), title, line, line + match[0].count("\n") + 1, until)
