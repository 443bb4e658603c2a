"""The reply to a failing call: what fixed this error before."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from sapwood.model import FAILURE_MODE, Event, Memory, Reply
from sapwood.recall.similar_errors import carries_over, installed_them_all, lacks_a_dependency
from sapwood.shell.calls import Call
from sapwood.shell.outcome import judge
from sapwood.shell.signature import Error, key_of
from sapwood.shell.toolchains import OTHER, SETUP, USAGE
from sapwood.store.fact_cache import facts_and_sessions

if TYPE_CHECKING:
    from sapwood.workspace import Workspace

_WORDS_TO_RECOGNISE = 3
_MOST_ERRORS = 3


def hint(ws: Workspace, event: Event, already: Collection[str]) -> Reply:
    """Nothing, unless the command failed with a known error that this session has not been told about."""
    outcome = judge(event)
    return for_errors(ws, event, outcome.errors, outcome.calls, already)


def for_errors(
    ws: Workspace, event: Event, errors: Sequence[Error], calls: Sequence[Call], already: Collection[str]
) -> Reply:
    """`calls` are those of the command that failed. There are none for an error that the user pasted."""
    for lesson, error, is_foreign in _candidates(ws, errors, calls):
        if lesson.id in already:
            return Reply()
        from sapwood.recall.hint_text import hint_text  # most calls have no lesson, and a hook pays for every module

        if text := hint_text(ws, event, lesson, error, calls, is_foreign=is_foreign):
            return Reply(text, (lesson.id,))
    return Reply()


def _candidates(ws: Workspace, errors: Sequence[Error], calls: Sequence[Call]) -> Iterator[tuple[Memory, Error, bool]]:
    """The lessons that may fit, the surest first, each with whether it is another project's."""
    if not errors:
        return
    main = errors[0]
    known = [each for each in facts_and_sessions(ws.memories) if each.kind == FAILURE_MODE]
    yield from ((lesson, main, False) for lesson in _about(main, known))
    if lacks_a_dependency(main, calls, ws.root):
        yield from ((lesson, main, False) for lesson in known if installed_them_all(lesson, main))
    if main.is_specific and len(main.key.split()) >= _WORDS_TO_RECOGNISE:
        notes = (each for each in known if each.source != "auto")
        yield from ((note, main, False) for note in notes if main.key in key_of(note.text, like=main))
    for error in errors[1:_MOST_ERRORS]:
        # Below another cause, it may be only a line that many causes share. Two sessions must say otherwise.
        if error.is_specific and error.category == main.category:
            yield from ((lesson, error, False) for lesson in _about(error, known) if lesson.hits > 1)
    if ws.config.recall_other_projects and main.category in (USAGE, SETUP, OTHER):
        from sapwood.recall.other_projects import machine_lessons

        yield from ((lesson, main, True) for lesson in _about(main, machine_lessons(ws, main.shape)))


def _about(error: Error, lessons: Sequence[Memory]) -> list[Memory]:
    """The lessons about this very error, then those about errors that differ from it only in a name."""
    alike = [each for each in lessons if each.data.get("shape") == error.shape and each.source != "team"]
    exact = [each for each in alike if error.key in (each.data.get("keys") or [each.key])]
    similar = (each for each in alike if each not in exact and carries_over(each, error))
    return exact + sorted(similar, key=lambda lesson: -lesson.hits)
