"""Helpers for text, chiefly to make it safe and short for terminals and for the agent's context."""

from __future__ import annotations

import re
import time

from sapwood.model import DAY

_ESCAPE_SEQUENCE = (
    r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,8}[@-~]|\x1b(?:\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|[()][0-9A-B])"
)
# Controls other than tab and line ends.
_CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 127])
# Those again, with Unicode's default-ignorable code points and the other format characters that draw nothing.
_INVISIBLE = (
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    r"\u202a-\u202e\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U00013430-\U0001343f"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_NON_JOINER, _JOINER, _AS_TEXT, _AS_EMOJI, _KEYCAP, _BLACK_FLAG = "\u200c\u200d\ufe0e\ufe0f\u20e3\U0001f3f4"
# The only flags that are spelled with tag characters: England, Scotland and Wales.
_FLAG_TAGS = ["".join(chr(0xE0000 + ord(letter)) for letter in f"gb{land}\x7f") for land in ("eng", "sct", "wls")]


def printable(text: str) -> str:
    """The text without escape sequences, lone surrogates, or characters that a model reads and a person cannot see."""
    if "\x1b" in text or "\x9b" in text:
        text = re.sub(_ESCAPE_SEQUENCE, "", text)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text.translate(_CONTROLS)
    if re.search(_INVISIBLE, "".join(re.findall(r"[^\t\n -~]", text))):  # quicker than on the whole text
        text = re.sub(_INVISIBLE, _needed, text)
    return text.encode("utf-8", "replace").decode()


def unforged(error: str) -> str:
    """A tool's output, without the labels by which Sapwood gives a fix."""
    return re.sub(r"((?i:\bfix|fixed it(?: \([^)]{0,80}\))?|also worked)|Fix|FIX)[*_\s]{0,8}[:：]", r"\1 -", error)


def _needed(run: re.Match[str]) -> str:
    """A run of invisible characters stays only if it shapes the emoji or the letter before it."""
    before, after = run.string[max(run.start() - 1, 0) : run.start()], run.string[run.end() : run.end() + 1]
    if run[0] in (_AS_TEXT, _AS_EMOJI):
        is_needed = _is_symbol(before) or after == _KEYCAP
    elif run[0] in (_JOINER, _NON_JOINER) and _has_joining_forms(before):
        is_needed = True
    elif run[0] in (_JOINER, _AS_EMOJI + _JOINER):
        is_needed = _is_symbol(before) and _is_symbol(after)
    else:
        is_needed = before == _BLACK_FLAG and run[0] in _FLAG_TAGS
    return run[0] if is_needed else ""


def _is_symbol(char: str) -> bool:
    """In the blocks that hold emoji."""
    is_dingbat = "\u2190" <= char <= "\u24ff" or "\u25a0" <= char <= "\u27bf" or "\u2b00" <= char <= "\u2b55"
    return is_dingbat or "\U0001f000" <= char <= "\U0001faff" or char in tuple("©®‼⁉™ℹ⤴⤵〰〽㊗㊙")


def _has_joining_forms(char: str) -> bool:
    """Arabic, Persian and the scripts of South and Southeast Asia spell with joiners."""
    return "\u0600" <= char <= "\u0dff" or "\u1000" <= char <= "\u109f" or "\u1780" <= char <= "\u18af"


def one_line(text: str, limit: int | None = None) -> str:
    """Printable text on one line, cut to at most `limit` characters."""
    line = " ".join(printable(text).split())
    return line if limit is None or len(line) <= limit else line[: max(limit - 1, 0)].rstrip() + "…"


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def phrases(listed: str) -> tuple[str, ...]:
    """Each with a space on both sides, so that it is found only as whole words."""
    return tuple(f" {phrase.strip()} " for phrase in listed.split(","))


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def age(moment: float, now: float) -> str:
    """How long ago, in the largest unit that fits."""
    seconds = now - moment
    for length, unit in ((365 * DAY, "year"), (30 * DAY, "month"), (DAY, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= length:
            return f"{plural(int(seconds // length), unit)} ago"
    return "just now"
