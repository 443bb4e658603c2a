"""Finding the cells of a column whose heading is a secret's name."""

import re
from collections.abc import Iterator

from sapwood.redact.names import Name
from sapwood.redact.values import Span, is_password_like

_MAX_LINE = 400
_SEPARATORS = (r"[|│]", r"\t", r",", r";", r" {2,}")
_HEADING = r"[ *`\"]*(?:[A-Za-z][\w .-]{0,30})?[ *`\"]*"


def column_under(text: str, name: Name) -> Iterator[Span]:
    """In a Markdown table, CSV, a client's aligned output, or SQL's `INSERT`."""
    if not re.compile(r"[*`\"]{0,2}(?:[\t,;)\n]| {0,80}[|│\n]|  )").match(text, name.end):
        return
    before = text[max(name.start - _MAX_LINE, 0) : name.start].rpartition("\n")[2]
    after = text[name.end : name.end + _MAX_LINE].partition("\n")[0]
    if "insert into" in before.lower():
        yield from _inserted(text, name.end, before.rpartition("(")[2].count(","))
        return
    if not (before + after).strip() and re.compile(r" *\n[-─]{3}").match(text, name.end):  # a lone column
        cells = _cells(text, name.end + len(after) + 1, _SEPARATORS[0], 0, 1)
        yield from (cell for cell in cells if is_password_like(text[slice(*cell)]))
        return
    for separator in _SEPARATORS:
        headings = re.split(separator, before + name.text + after)
        named = [heading for heading in headings if heading.strip()]
        if len(named) > 1 and all(re.fullmatch(_HEADING, heading) for heading in headings):
            column = len(re.findall(separator, before))
            is_surely_table = separator == _SEPARATORS[0] or " " not in before + after
            for start, end in _cells(text, name.end + len(after) + 1, separator, column, len(headings)):
                if is_surely_table or is_password_like(text[start:end]):
                    yield start, end
            return


def _cells(text: str, at: int, separator: str, column: int, width: int) -> Iterator[Span]:
    """A row that names a secret itself would be read as a heading again, so the table ends there."""
    heading = text[max(at - _MAX_LINE, 0) : at - 1].rpartition("\n")[2]
    for _ in range(200):
        line = text[at : at + 4 * _MAX_LINE].partition("\n")[0]
        if not line or line == heading:
            return
        if line.strip("-+=|: ─┼├┤"):
            parts = re.split(f"({separator})", line)
            if len(parts) != 2 * width - 1:
                return
            cell = parts[2 * column].strip(' `"')
            start = at + len("".join(parts[: 2 * column])) + parts[2 * column].find(cell)
            if cell and " " not in cell:
                yield start, start + len(cell)
        at += len(line) + 1


def _inserted(text: str, at: int, column: int) -> Iterator[Span]:
    opening = re.compile(r"(?i)[^()]{0,400}\)\s{0,40}values").match(text, at)
    row_at = re.compile(r"[\s,]{0,40}\(((?:'[^']{0,512}'|[^'()]|\(\)){1,400})\)").match
    row = opening and row_at(text, opening.end())
    while row:
        cells = list(re.compile(r"\s*(?:'([^']*)'|[^,]+)").finditer(text, *row.span(1)))
        if column < len(cells) and cells[column][1]:
            yield cells[column].span(1)
        row = row_at(text, row.end())
