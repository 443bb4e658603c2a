"""Reading "since when" as people write it."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime, timedelta

from sapwood.errors import InvalidInput

_UNITS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "month": timedelta(days=31),
    "year": timedelta(days=366),
}
_SHORT_UNITS = {"min": "minute", "h": "hour", "hr": "hour", "d": "day", "w": "week", "mo": "month", "y": "year"}
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SPAN = rf"(?:the )?(?:last |past )?(?:an? |(\d{{1,4}}) ?|({'|'.join(_COUNTS)}) )?([a-z]+?)s?(?: ago)?"
_ORDINAL = r"(?<=\d)(?:st|nd|rd|th)\b(?: of)?"
_DATES = ("%Y", "%Y-%m", "%Y/%m/%d", "%d %B %Y", "%B %d %Y", "%B %Y", "%d %b %Y", "%b %d %Y", "%b %Y")


def parse(text: str, now: float) -> float:
    """The earliest moment that the words may mean, in local time: "last week" starts at midnight, 7 days ago."""
    words = " ".join(text.lower().replace(",", " ").split()).removeprefix("since ")
    words = re.sub(_ORDINAL, "", words).replace("a couple of ", "two ").replace("a few ", "five ")
    present = datetime.fromtimestamp(now)
    with suppress(OverflowError, ValueError, OSError):
        if moment := _named(words, present) or _ago(words, present) or _dated(words, present):
            return max(moment.timestamp(), 0.0)
    raise InvalidInput(
        f"{text[:60]!r} is not a time that Sapwood can read. "
        'Give a date such as 2026-03-14, or words such as "yesterday", "monday", "last week" or "3 days ago".'
    )


def _named(words: str, present: datetime) -> datetime | None:
    today = _midnight(present)
    weekday = words.removeprefix("last ")
    for number, name in enumerate(_WEEKDAYS):
        if len(weekday) >= 3 and name.startswith(weekday):
            days = (today.weekday() - number) % 7
            return today - timedelta(days=days if days or weekday == words else 7)
    return {
        "today": today,
        "this morning": today,
        "yesterday": today - _UNITS["day"],
        "last night": today - _UNITS["day"],
        "this week": today - timedelta(days=today.weekday()),
        "this month": today.replace(day=1),
        "this year": today.replace(month=1, day=1),
    }.get(words)


def _ago(words: str, present: datetime) -> datetime | None:
    span = re.fullmatch(_SPAN, words)
    unit = _UNITS.get(_SHORT_UNITS.get(span[3], span[3])) if span else None
    if not (span and unit):
        return None
    moment = present - unit * (_COUNTS.index(span[2]) + 1 if span[2] else int(span[1] or 1))
    return moment if unit < _UNITS["day"] else _midnight(moment)


def _dated(words: str, present: datetime) -> datetime | None:
    """A date without a year is the latest one that has passed."""
    with suppress(ValueError):
        return datetime.fromisoformat(words.upper().replace("Z", "+00:00"))
    for year in ("", f" {present.year}", f" {present.year - 1}"):
        for form in _DATES:
            with suppress(ValueError):
                moment = datetime.strptime(words + year, form)
                if not year or moment <= present:
                    return moment
    return None


def _midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)
