"""Block rules for markdown-it-py that keep site generators' code and comments from being read as headings."""

from __future__ import annotations

import re

from markdown_it.rules_block import StateBlock

_MDX_COMMENTS = {"{/*": "*/", "<!--": "-->"}
# By the line that opens it, what closes: a formula, Obsidian's comment, MyST's code, and code in an MDX component.
_ENCLOSURES = {
    re.compile(r"\$\$(?!.*\$\$)"): "$$",
    re.compile(r"%%(?!.*%%)"): "%%",
    re.compile(r":{3,} *\{(?:code|code-block|code-cell|sourcecode|math|mermaid)\}"): ":::",
    re.compile(r"(?:<[A-Za-z].*)?\{`[^`]*$"): "`}",
    re.compile(r"<pre\b(?!.*</pre>)"): "</pre>",
}
_TAG = re.compile(r"(\{\{[<%]|\{%-?)[ \t]*(\w[\w/-]{0,60})")
# Hugo's and Jekyll's tags that hold something other than Markdown.
_CODE_TAGS = ("highlight", "code", "codeblock", "code-block", "code-toggle", "mermaid", "comment")
_LONGEST_BLOCK = 20_000


def mdx_comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = _line(state, start)
    closer = next((closer for opener, closer in _MDX_COMMENTS.items() if line.startswith(opener)), None)
    if closer is None:
        return False
    closed = state.src.find(closer, state.bMarks[start])
    return silent or _take(state, "comment", start, end, len(state.src) if closed < 0 else closed)


def enclosure(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = _line(state, start)
    closer = next((closer for opener, closer in _ENCLOSURES.items() if opener.match(line)), None)
    if closer is None:
        return False
    closed = state.src.find(closer, state.eMarks[start], state.eMarks[start] + _LONGEST_BLOCK)
    if closed < 0 or (closer == line[:2] and "\n\n#" in state.src[state.eMarks[start] : closed]):
        return False  # the same mark opens and closes, so this one may have closed what began inside a line
    return silent or _take(state, "code_block", start, end, closed)


def code_tag(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A tag with no closing one before the next of its name stands alone, and holds nothing."""
    opener = _TAG.match(state.src, state.bMarks[start] + state.tShift[start])
    if opener is None:
        return False
    form, name = opener.groups()
    if name not in _CODE_TAGS and form != "{{<":
        return False
    same_name = re.compile(rf"\{{(?:\{{[<%]|%-?)[ \t]*(/[ \t]*|end)?{name}(?![\w/-])")
    following = same_name.search(state.src, opener.end(), opener.end() + _LONGEST_BLOCK)
    if following is None or not following[1]:
        return False
    # Hugo leaves what `{{< >}}` holds to the site's own template. Subheadings show that it is prose.
    if name not in _CODE_TAGS and "\n##" in state.src[opener.end() : following.start()]:
        return False
    return silent or _take(state, "code_block", start, end, following.end())


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]][:1000]


def _take(state: StateBlock, kind: str, start: int, end: int, until: int) -> bool:
    """Make one block of the lines up to the one that holds the offset `until`."""
    state.line = min(end, start + state.src.count("\n", state.bMarks[start], until) + 1)
    state.push(kind, "", 0).map = [start, state.line]
    return True
