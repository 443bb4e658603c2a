"""The wording of a hint. Its first line quotes the error, and its second gives the fix, whole."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sapwood.lessons import wording
from sapwood.lessons.placing import placed
from sapwood.lessons.records import step_from
from sapwood.lessons.steps import EDITS, RUN, Step
from sapwood.model import Event, Memory
from sapwood.recall import rank
from sapwood.recall.context import HostContext
from sapwood.recall.quote import SHORT_ID, escape, origin
from sapwood.shell.calls import Call
from sapwood.shell.outcome import blamed
from sapwood.shell.safety import is_unsafe, is_unsafe_edit, is_unsafe_note
from sapwood.shell.signature import Error
from sapwood.shell.words import mentions
from sapwood.text import age, one_line, plural, unforged

if TYPE_CHECKING:
    from sapwood.workspace import Workspace

LIMIT = 600  # only a long fix takes a hint past it
_ERROR_LIMIT = 120
_WHOLE = 5000


def hint_text(
    ws: Workspace, event: Event, lesson: Memory, error: Error, calls: Sequence[Call], *, is_foreign: bool
) -> str:
    """Empty if the lesson must not be told, or does not apply to these calls."""
    allowed = rank.injectable(ws, lesson, HostContext(ws.root, event))
    if allowed is None:
        return ""
    where = "in another of your projects" if is_foreign else "here before"
    quoted = escape(unforged(error.line), _ERROR_LIMIT)
    opening = f"Sapwood has seen this error {where} [{lesson.id[:SHORT_ID]}]: “{quoted}”"
    if lesson.source != "auto":
        return _note(opening, lesson, allowed.caveat, event.at)
    lesson = allowed.memory
    if [record["session"] for record in lesson.data.get("evidence", ())] == [event.session]:
        return ""  # the agent has just found it out
    suspects, root = blamed(calls, error), str(ws.root)
    spellings = (one_line(wording.spelled(placed(call, event.cwd, root)), 200) for call in suspects)
    if lesson.data.get("only_after") not in (None, "", *spellings):
        return ""
    if calls and all("--version" in call.words for call in suspects):
        return ""
    other_names = [
        name for name in re.findall(r"[`'\"]([^`'\" ]+)[`'\"]", lesson.data.get("error", "")) if name not in error.line
    ]
    fixes = []
    for remedy in lesson.data.get("remedies", ()):
        steps = [step_from(step) for step in remedy["steps"]]
        text = wording.for_call(steps, suspects, error, event.cwd, root) if calls else wording.in_general(steps)
        is_about_another = any(mentions(step.text, name) for step in steps if not step.changes for name in other_names)
        if (is_about_another and len(lesson.data["keys"]) == 1) or _forces_another(steps, lesson, error):
            continue
        if text and _is_safe(steps, text) and not _was_just_run(steps, calls):
            fixes.append((escape(text, _WHOLE), remedy["worked"]))
    if not fixes:
        return ""
    (fix, worked), *others = fixes
    failed = f", failed {lesson.data['failed']}" if lesson.data["failed"] else ""
    record = f"worked {plural(worked, 'time')}{failed}, last {age(lesson.last_seen, event.at)}"
    text = f"{opening}\nWhat fixed it ({record}): “{fix}”"
    also = f"\nAlso worked: “{others[0][0]}”" if others else ""
    return text + also if len(text + also) <= LIMIT else text


def _note(opening: str, note: Memory, caveat: str, now: float) -> str:
    """The user's own correction is theirs to answer for. Anybody else's words are filtered."""
    if note.data.get("corrected_by") != "user" and is_unsafe_note(note.text):
        return ""
    label = ", ".join(filter(None, (origin(note), age(note.last_seen, now), caveat)))
    return f"{opening}\nA note on it ({escape(label, 200)}): “{escape(note.text, _WHOLE)}”"


def _forces_another(steps: Sequence[Step], lesson: Memory, error: Error) -> bool:
    """That one ignored folder was added all the same says nothing of the next."""
    forces = any(change.new in ("-f", "--force") for step in steps for change in step.changes)
    return forces and not all(mentions(lesson.data.get("error", ""), each) for each in error.particulars)


def _is_safe(steps: Sequence[Step], text: str) -> bool:
    """A lesson may have come in an archive, and a change is made to a command that may itself be harmful."""
    lines = [step.text for step in steps if step.how in EDITS]
    commands = [part for part in text.split("`")[1::2] if part not in lines]
    return not is_unsafe_edit("\n".join(lines)) and not any(is_unsafe(each, lambda path: True) for each in commands)


def _was_just_run(steps: Sequence[Step], calls: Sequence[Call]) -> bool:
    ran = {call.text for call in calls}
    return all(step.how == RUN and step.text in ran for step in steps)
