"""Finding the lesson about an error."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sapwood.learn.signature import Error
from sapwood.learn.steps import mentions
from sapwood.model import FAILURE_MODE, Memory, memory_id


def lesson_id(error: Error) -> str:
    return memory_id(FAILURE_MODE, error.key)


def of_same_shape(lessons: Iterable[Memory], error: Error) -> Iterator[Memory]:
    """Lessons about errors that differ from this one only in names, and whose fix does not depend on those names."""
    for lesson in sorted(lessons, key=lambda lesson: -lesson.hits):
        if lesson.data.get("shape") == error.shape and lesson.data.get("evidence"):
            differing = set(lesson.data.get("names", ())) - set(error.names)
            if not is_about(lesson.data["mark"], differing):
                yield lesson


def is_general(lesson: Memory) -> bool:
    """Whether one fix has worked for errors with different names in them."""
    return len({record["key"] for record in lesson.data.get("evidence", ())}) > 1


def is_about(fix: str, names: Iterable[str]) -> bool:
    return any(mentions(fix.lower(), name.lower()) for name in names)
