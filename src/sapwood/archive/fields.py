"""Typed values out of untrusted records, which people also edit by hand."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone
from typing import Any

from sapwood.errors import InvalidInput

MAX_COUNT = 10**9
LAST_MOMENT = 32_503_680_000.0  # the year 3000
_EARLIEST_STAMP = 100_000_000  # a smaller number is more likely 20260131 than a time in 1970
# `datetime.fromisoformat` takes neither "Z" nor nanoseconds before Python 3.11.
_ISO_8601 = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)?)? ?(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?)?",
    re.IGNORECASE | re.ASCII,
)


def string(record: Mapping[str, Any], name: str, *, required: bool = False) -> str:
    value = record.get(name)
    if type(value) is int:
        value = str(value)
    if value is not None and not isinstance(value, str):
        raise InvalidInput(f"`{name}` must be a string")
    if required and not (value or "").strip():
        raise InvalidInput(f"`{name}` is missing or empty")
    return value or ""


def count(record: Mapping[str, Any], name: str, default: int | None = None, *, least: int = 1) -> int:
    value = record.get(name)
    value = default if value is None else value
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,10}\s*", value):
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= MAX_COUNT or value % 1:
        raise InvalidInput(f"`{name}` must be a whole number from {least} to {MAX_COUNT:,}")
    return int(value)


def flag(record: Mapping[str, Any], name: str) -> bool:
    value = record.get(name)
    if value not in (None, True, False):
        raise InvalidInput(f"`{name}` must be true or false")
    return bool(value)


def table(record: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    value = record.get(name)
    if value is not None and not isinstance(value, dict):
        raise InvalidInput(f"`{name}` must be an object")
    return value or {}


def moment(record: Mapping[str, Any], name: str, default: float) -> float:
    """A time in ISO 8601, which is UTC unless it says otherwise, or in seconds or milliseconds since 1970."""
    value = record.get(name)
    if value is None or value == "":
        return default
    at = _iso_seconds(value.strip()) if isinstance(value, str) else None
    if isinstance(value, int | float) and _EARLIEST_STAMP <= value < LAST_MOMENT * 1000:
        at = value / 1000 if value >= LAST_MOMENT else float(value)
    if at is None or not 0 <= at < LAST_MOMENT:
        raise InvalidInput(f"`{name}` must be a time such as 2026-01-31T09:30:00Z")
    return at


def seconds(record: Mapping[str, Any], name: str) -> float:
    """A time as Sapwood stores it, taken exactly. A missing one is 0."""
    value = record.get(name)
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < LAST_MOMENT:
        return float(value)
    return moment(record, name, 0.0)


def exact_time(at: float) -> str:
    return datetime.fromtimestamp(at, timezone.utc).isoformat()


def _iso_seconds(text: str) -> float | None:
    if not (match := _ISO_8601.fullmatch(text)):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    offset = timedelta(hours=int(match[9] or 0), minutes=int(match[10] or 0))
    try:
        zone = timezone(-offset if match[8] == "-" else offset)
        whole = datetime(year, month, day, hour, minute, second, tzinfo=zone).timestamp()
    except (ValueError, OverflowError):
        return None
    return whole + float((match[7] or "0").replace(",", "."))
