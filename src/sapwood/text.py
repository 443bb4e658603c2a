"""Making stored text safe and short for terminals and for the agent's context."""

from __future__ import annotations

import re

from sapwood.model import DAY

_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]{0,64}[ -/]{0,8}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|[()][0-9A-B])"
# Controls other than tab and line ends, and the marks that reverse the direction of text.
_CONTROLS = dict.fromkeys(
    [*range(9), 11, 12, *range(14, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
)


def printable(text: str) -> str:
    """The text without escape sequences, control characters or lone surrogates."""
    if "\x1b" in text:
        text = re.sub(_ESCAPE_SEQUENCE, "", text)
    text = text.replace("\r\n", "\n").replace("\r", "\n").translate(_CONTROLS)
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def one_line(text: str, limit: int | None = None) -> str:
    """Printable text on one line, cut to at most `limit` characters."""
    line = " ".join(printable(text).split())
    return line if limit is None or len(line) <= limit else line[: max(limit - 1, 0)].rstrip() + "…"


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def age(moment: float, now: float) -> str:
    """How long ago, in the largest unit that fits."""
    seconds = now - moment
    for length, unit in ((365 * DAY, "year"), (30 * DAY, "month"), (DAY, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= length:
            return f"{plural(int(seconds // length), unit)} ago"
    return "just now"
