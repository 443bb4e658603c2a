"""The YAML or TOML block that may open a Markdown file."""

from __future__ import annotations

import re
from typing import NamedTuple

_CLOSERS = {"---": ("---", "..."), "+++": ("+++",)}
_FIELD = re.compile(r"""["']?([\w$][\w$ .-]{0,80}?)["']?\s?(?::(?:\s+|$)|=\s*)(.*)""")


class FrontMatter(NamedTuple):
    """How many lines the block takes, and its fields that have a value."""

    lines: int
    fields: dict[str, str]


def read_front_matter(lines: list[str]) -> FrontMatter:
    """A rule followed by ordinary text is Markdown, so the block must open with a field."""
    closers = _CLOSERS.get(lines[0].rstrip(), ())
    end = next((n for n in range(1, len(lines)) if lines[n].rstrip() in closers), 0) if closers else 0
    block = [line for line in lines[1:end] if line.strip() and not line.startswith("#")]
    if not end or not (end == 1 or lines[0].startswith("+") or _is_yaml(block, follows_rule=bool(lines[1].strip()))):
        return FrontMatter(0, {})
    return FrontMatter(end + 1, {name: value for name, value in _fields(block).items() if value})


def _is_yaml(block: list[str], follows_rule: bool) -> bool:
    """After a blank line it is more likely Markdown, so then every line must look like YAML."""
    if not block or not _FIELD.match(block[0]):
        return False
    return follows_rule or (block[0][0].islower() and all(_FIELD.match(line) or line[0] in " -" for line in block))


def _fields(block: list[str]) -> dict[str, str]:
    """Each field as text. Real front matter is often not valid YAML, so no parser is asked."""
    values: dict[str, list[str]] = {}
    current: list[str] = []
    for line in block:
        if field := _FIELD.match(line):
            current = [field[2].strip().lstrip("|>+-")]
            values.setdefault(field[1].lower(), current)  # TOML's tables, which come last, may use the name again
        elif line.startswith("["):
            current = []
        elif line.lstrip().startswith("- "):
            current.append(_unquoted(line.lstrip()[2:]) + ",")
        else:
            current.append(line.strip())
    return {name: _unquoted(" ".join(parts).rstrip(",")) for name, parts in values.items()}


def _unquoted(value: str) -> str:
    return value.strip().strip("\"'")
