"""Whether a decision record says that it is no longer in force."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sapwood.docs.frontmatter import read_front_matter
from sapwood.docs.sections import HEADING_SEPARATOR, Section
from sapwood.embed.passage import plain
from sapwood.text import one_line

_TOP_LINES = 20
_LONGEST_LINE = 300
# The word must stand as a verdict: "Rejected orders are kept" is none.
_OUT_OF_FORCE = re.compile(
    r"(?i)[\W_]*((?:super[sc]eded|deprecated|obsoleted?|rejected|withdrawn|replaced(?= by))"
    r"(?:\W*$| ?[(:;.,—–-].*| (?:by|in|on|as of|since|see|\d+)\b.*))"
)
_STATUS_FIELD = re.compile(r"(?i)[\W_]*status[*_` ]*[:|](.*)")
_BANNER = re.compile(r"(?i)(?:^\W*(?:\w+: )?|\bthis \w+ (?:is|was|has been) )(super[sc]eded\W+by\W.*)")
_SUCCESSOR_FIELD = re.compile(r"(?:super[sc]eded|replaced)[ _-]?by")
_NOTHING = re.compile(r"(?i)(?:super[sc]eded|replaced) by\W*(?:null|none|nil|n/?a|false|tbd)?\W*$")


def out_of_force(text: str, sections: list[Section]) -> str:
    """Such as "superseded by ADR-9", or nothing."""
    for stated in _statements(text.split("\n"), sections):
        verdict = _OUT_OF_FORCE.match(plain(re.sub(r"~~.*?~~", "", stated[:_LONGEST_LINE])))
        if verdict and not _NOTHING.match(verdict[1]):
            return one_line(verdict[1].rstrip(" .\"'"), 60)
    return ""


def _statements(lines: list[str], sections: list[Section]) -> Iterator[str]:
    """What stands in the places where records give their status."""
    front = read_front_matter(lines)
    for name, value in front.fields.items():
        if name == "status":
            yield value
        elif _SUCCESSOR_FIELD.fullmatch(name):
            yield f"superseded by {value}"
        elif value.lower() == "true":
            yield name
    top = "\n".join(line[:_LONGEST_LINE] for line in lines[front.lines :][:_TOP_LINES]).partition("```")[0]
    yield from (field[1] for line in top.split("\n") if (field := _STATUS_FIELD.match(line)))
    for paragraph in top.partition("\n## ")[0].split("\n\n"):
        yield from _in_column(paragraph.strip().split("\n"))
        yield from (banner[1] for line in paragraph.split("\n") if (banner := _BANNER.search(plain(line))))
    for section in sections:
        titles = section.heading.lower().split(HEADING_SEPARATOR)
        if titles[-1].rstrip(":") == "status" and len(titles) <= 2 and not _is_list(section.text):
            yield from section.text.split("\n")[:5]


def _in_column(rows: list[str]) -> Iterator[str]:
    """A table of one row is about the record itself. A longer one is an index of others."""
    if len(rows) == 3 and "|" in rows[0]:
        cells = zip(rows[0].split("|"), rows[2].split("|"), strict=False)
        yield from (value for name, value in cells if plain(name).lower() == "status")


def _is_list(text: str) -> bool:
    """A list of three or more explains the states that something can have."""
    return len(re.findall(r"(?m)^[-*+|] ", text)) >= 3
