"""Reading JSON whose shape a host may change: a missing or mistyped field reads as empty."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

Json = Mapping[str, Any]


def dig(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def string(value: Any, *path: str) -> str:
    found = dig(value, *path)
    return found if isinstance(found, str) else ""


def integer(value: Any, *path: str) -> int | None:
    found = dig(value, *path)
    return found if type(found) is int and abs(found) <= 2**32 else None


def array(value: Any, *path: str) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def decoded(value: Any) -> Json:
    """An object, whether the host sent it as one or as a string of JSON."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def prose(value: Any, *path: str) -> str:
    """The text of a message that is a string, one part or a list of parts."""
    found = dig(value, *path)
    parts = found if isinstance(found, list) else [found]
    return "\n".join(filter(None, (part if isinstance(part, str) else string(part, "text") for part in parts)))


def exit_status(text: str) -> int | None:
    """The exit code that `text` spells, if that is all it holds."""
    digits = text.strip().removeprefix("-")
    return int(text.strip()) if digits.isascii() and digits.isdigit() and len(digits) <= 10 else None
