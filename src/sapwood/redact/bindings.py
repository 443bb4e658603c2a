"""Finding the value that belongs to a secret's name, whatever syntax joins the two.

Each function knows one way of binding, and looks a bounded distance from the name. The plainer the binding, the less
the value itself has to look like a secret. Where no syntax is known, a random-looking word near the name still goes.
"""

import re
from collections.abc import Iterable, Iterator

from sapwood.redact.assignments import assigned, block, default
from sapwood.redact.literals import (
    ERROR_WORDS,
    ends_line,
    is_secret,
    line_before,
    literal_at,
    match_at,
    string_at,
    word_at,
)
from sapwood.redact.names import CERTAIN, FAINT, Name, words_of
from sapwood.redact.prose import listed, near, said_after, said_before
from sapwood.redact.tables import column_under
from sapwood.redact.values import STRING, Span, is_code, is_password_like

_OTHER_FIELD = r"""["']?(?!(?i:name|key|value|default))\w{1,20}["']? {0,20}[:=] ?[^\n{}]{1,120}\n(?:\+?[ \t]{0,60})"""
_VALUE_FIELD = (
    rf"""["']?(?::(?=\n +value:)|</[\w-]+>|(?: [^<>\n]{{0,80}})?>)?(?:[\s,{{+]{{1,60}}(?:{_OTHER_FIELD}){{0,3}}| --)?"""
    r"""(?:["']?(?:\w{1,12}:|Parameter)?(?i:value|default|content)["']? {0,20}[:=] ?|(?<=--)value[ =]"""
    r"|<(?:[\w-]{0,12}value|string)>)"
)
_VALUE_BEFORE = r"""(?i:value)["']? ?[:=] ?["']?([^\s"',]+)["']?[\s,]{1,60}["']?(?i:name|key)["']? ?[:=] ?["']?$"""
_ELEMENT_START = r"(?:<[\w:.]*|<(?!label|a |button)\w+ (?:name|key)=[\"'][\w.]*)$"
_ELEMENT_CONTENT = r"[\"']?(?: [^<>\n]{0,200})?>\s{0,80}(?:<!\[CDATA\[)?([^<\s][^<\n]{0,4096}?)(?:\]\]>)?\s{0,80}</"
_LAST_CELL = r"[*`]{0,2} {0,40}[|│] {0,40}`?([^\s|│`]{1,512})`? {0,80}[|│] *(?:\n(?![|│ ]*[-:─])|\Z)"
_SETS = r"(?:\bENV|(?i:\bset(?:env|x)?)(?: -{1,2}\w+)*|\bconfig(?: --\w+)*|_param|_header|#define) +[^\s=]*$"
_FOLLOWS_FLAG = frozenset(
    """is option flag argument parameter or and to must requires was can cannot via for with instead in on if when as
    the a from not are has will which that""".split()  # noqa: SIM905
)


def bound_values(text: str, names: Iterable[Name]) -> Iterator[Span]:
    """Where the values of these names are."""
    last = (0, 0)
    for name in names:
        if last[0] <= name.start < last[1]:
            continue
        if name.strength == FAINT:
            spans = assigned(text, name) or _in_table(text, name) or near(text, name)
        else:
            spans = next(filter(None, (find(text, name) for find in _BINDINGS)), [])
        yield from spans
        last = spans[0] if spans else last


def _argument(text: str, name: Name) -> list[Span]:
    """`setPassword("value")`, `put("password", "value")` and `#define PASSWORD "value"`."""
    if opening := match_at(r"\(\s{0,40}", text, name.end):
        words = words_of(name.text)
        is_setter = words[:1] in (["set"], ["with"]) or (len(words) <= 2 and text.endswith(".", 0, name.start))
        is_getter = words[:1] in (["get"], ["read"], ["load"], ["fetch"], ["secret"])
        return string_at(text, opening.end(), name) if is_setter and not is_getter else []
    if comma := match_at(r"[\"'],\s{0,40}", text, name.end):
        is_first = re.search(r"\w[(!]\s*[\"'][^\s\"']*$", text[max(name.start - 80, 0) : name.start])
        return string_at(text, comma.end(), name) if is_first else []
    gap = match_at(r" {1,40}(?=[\"'])", text, name.end)
    if gap and (spans := string_at(text, gap.end(), name)):
        is_error = re.search(ERROR_WORDS, line_before(text, name))
        is_statement = match_at(r"[\"'](?:[);}]|\n|\Z)", text, spans[0][1]) and not is_error
        is_password = name.text.lower() == "password" or len(words_of(name.text)) > 1
        return spans if (is_statement and is_password) or name.text == "PASSWORD" else []
    return []


def _paired(text: str, name: Name) -> list[Span]:
    """The name in one field and the value in the next, or an XML element and its content."""
    if field := match_at(_VALUE_FIELD, text, name.end):
        return [] if is_code(text[slice(*word_at(text, field.end()))]) else literal_at(text, field.end(), name)
    is_field = re.search(r"(?i)name|key", text[max(name.start - 9, 0) : name.start])
    if is_field and (before := re.compile(_VALUE_BEFORE).search(text, max(name.start - 600, 0), name.start)):
        return [before.span(1)] if is_secret(before[1], name) else []
    element = match_at(_ELEMENT_CONTENT, text, name.end)
    is_tag = element and re.search(_ELEMENT_START, line_before(text, name))
    return [element.span(1)] if element and is_tag and is_secret(element[1], name) else []


def _next_word(text: str, name: Name) -> list[Span]:
    """`--password value`, `ENV PASSWORD value`, and a config line with nothing but a blank between the two."""
    gap = match_at(r"[\"']?(?:[ \t]|\\\n){1,80}(?![-<>|&=\s])|\", (?=\"[^-])", text, name.end)
    if gap is None:
        return []
    string = match_at(STRING, text, gap.end())
    start, end = string.span() if string else word_at(text, gap.end())
    value, before = text[start:end], line_before(text, name)
    if re.match(r"--?\w", name.text):
        is_other = value in _FOLLOWS_FLAG or value.startswith("id=") or (value.isupper() and value.isalpha())
        is_help = "  " in gap[0] and "\n" not in gap[0]
        is_switch = name.text.startswith("--") and name.text[2:] in ("auth", "pat", "credentials", "secrets")
        if is_other or ((is_help or is_switch) and not is_password_like(value)):
            return []
        return literal_at(text, start, name._replace(strength=CERTAIN))
    is_directive = not before.strip() and name.text.endswith(("pass", "pw", "psk")) and ends_line(text, end)
    is_set = re.search(_SETS, before) and (name.text.lower() not in ("password", "secret") or ends_line(text, end))
    if is_directive or (is_set and value not in _FOLLOWS_FLAG and match_at(r"$|[\n`;\"']| [&|-]", text, end)):
        return literal_at(text, start, name)
    is_near = gap[0].strip() == "" and not before.endswith("/") and (name.strength == CERTAIN or name.text == "AUTH")
    return literal_at(text, start, name) if is_near and is_password_like(value.strip("\"'`")) else []


def _in_table(text: str, name: Name) -> list[Span]:
    """The cells under the name, or the one cell beside it."""
    cells = [span for span in column_under(text, name) if is_secret(text[slice(*span)], name)]
    if cells:
        return cells
    row = match_at(_LAST_CELL, text, name.end)
    is_first_cell = row and re.fullmatch(r" *[|│][^|│]*", line_before(text, name))
    return [row.span(1)] if row and is_first_cell and is_secret(row[1], name) else []


_BINDINGS = (assigned, block, default, _paired, _argument, _next_word, _in_table, listed, said_after, said_before, near)
