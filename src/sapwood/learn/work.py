"""Following where a session's work stands: what was asked, what is edited, which checks pass, and what is left."""

from __future__ import annotations

import re
import sqlite3
import time

from sapwood.learn.commits import commit_made
from sapwood.learn.pasted_text import typed_lines
from sapwood.model import Event
from sapwood.shell.calls import Call
from sapwood.shell.outcome import blamed, judge
from sapwood.shell.programs import CHECKS, goal, invocation
from sapwood.store import work_notes
from sapwood.text import one_line

LONGEST_REQUEST = 400
LONGEST_REPLY = 300
LONGEST_CONSTRAINT = 240
LONGEST_COMMAND = 400
LONGEST_ERROR = 120
LONGEST_TODO = 160
_SHORTEST_REQUEST = 20  # bytes: "yes" and "go on" ask for nothing new
_MOST_PER_PROMPT = 8
_SENTENCE_END = r"(?<=[.!?。])(?<!e\.g\.)(?<!i\.e\.)\s+"
_FIRM = r"(?i)(?<!\bI )(?<!\bthey )\b(?:don['’]?t|do not|never|must|mustn['’]t)\b"
_LIMITS_THE_WORK = (
    rf"{_FIRM}"
    r"|\b(?:always|shouldn['’]t|should (?:not|only|stay|remain)|ha(?:s|ve) to|needs? to (?:be|stay|remain|work)"
    r"|make sure|be sure|be careful|without \w+ing|instead of|rather than|avoid|stick (?:to|with)|at (?:most|least)"
    r"|no (?:new|more|extra|other)|not allowed|off.limits|(?:we|you) can(?:not|['’]t)|constraints?|requirements?"
    r"|(?:we|you|can) only|no more than|[Ss]top \w+ing|[Hh]ands off|[Rr]emember to|backwards?.compatible)\b"
    r"|\bonly[.!]?$"
    r"|(?:^|[,;:] |\b(?:and|but|please|also|just) )(?:keep|leave|only|use|prefer|preserve|skip|stay|ensure|no(?= \w))\b"
)


def observe(db: sqlite3.Connection, event: Event) -> None:
    if not work_notes.is_recent(event.at, time.time()):
        return
    if event.type == "prompt":
        _note_prompt(db, event)
    elif event.type == "stop":
        work_notes.put(db, event.session, "reply", "", one_line(event.text, LONGEST_REPLY), event.at)
    elif event.type == "edit":
        for edit in event.edits:
            work_notes.put(db, event.session, "file", edit.path, edit.path, event.at)
    elif event.type == "todos":
        _note_todos(db, event)
    elif event.type == "command":
        _note_check(db, event)
        if commit_made(event):
            work_notes.remove(db, event.session, "file")


def constraints(prompt: str) -> list[str]:
    """The user's own sentences that say how the work must be done, or must not."""
    sentences = (part.strip("-* ") for line in typed_lines(prompt) for part in re.split(_SENTENCE_END, line))
    found = [part for part in sentences if re.search(_LIMITS_THE_WORK, part) and not part.endswith("?")]
    return [one_line(sentence, LONGEST_CONSTRAINT) for sentence in found[:_MOST_PER_PROMPT]]


def _note_prompt(db: sqlite3.Connection, event: Event) -> None:
    request = one_line(event.text, LONGEST_REQUEST)
    first = work_notes.of_kind(db, event.session, "request").get("", "")
    if len(first.encode()) <= _SHORTEST_REQUEST and len(request) > len(first):
        work_notes.put(db, event.session, "request", "", f"{first} {request}".strip(), event.at)
    elif len(request.encode()) > _SHORTEST_REQUEST:
        work_notes.put(db, event.session, "latest", "", request, event.at)
    limits = constraints(event.text)
    if first and not limits and _may_be_a_limit(request):
        work_notes.put(db, event.session, "remark", request, request, event.at)
    for place, constraint in enumerate(limits):
        kind: work_notes.Kind = "firm" if re.search(_FIRM, constraint) else "constraint"
        work_notes.put(db, event.session, kind, constraint, constraint, event.at + place * 1e-5)
    work_notes.remove(db, event.session, "reply")


def _may_be_a_limit(prompt: str) -> bool:
    """No list of cues has every way of saying one, in every language."""
    is_short = len(prompt.encode()) > _SHORTEST_REQUEST and len(prompt) <= LONGEST_CONSTRAINT
    return is_short and not prompt.endswith(("?", "？")) and not prompt.startswith("/")


def _note_todos(db: sqlite3.Connection, event: Event) -> None:
    """`hosts/todos.py` gives the form of the event's text."""
    for place, line in enumerate(event.text.split("\n")):
        change, _, item = line.partition(" ")
        key, _, text = item.partition(" ")
        if change == "open" and text:
            work_notes.put(db, event.session, "todo", key, one_line(text, LONGEST_TODO), event.at + place * 1e-5)
        elif change in ("close", "clear"):
            work_notes.remove(db, event.session, "todo", key or None)


def _note_check(db: sqlite3.Connection, event: Event) -> None:
    outcome = judge(event)
    checks = [call for call in outcome.calls if goal(call) in CHECKS]
    if not (checks and outcome.judged):
        return
    command = event.command.strip()
    if len(command) > LONGEST_COMMAND or "\n" in command:  # the check came at the end of a script
        command = " && ".join(call.text for call in checks)[:LONGEST_COMMAND]
    if outcome.passed:
        for failed in work_notes.of_kind(db, event.session, "failed"):
            if any(_covers(call, failed) for call in checks):
                work_notes.remove(db, event.session, "failed", failed)
        work_notes.put(db, event.session, "passed", goal(checks[-1]), f"`{command}`", event.at)
        return
    error = outcome.errors[0]
    if culprits := [call for call in blamed(outcome.calls, error) if call in checks]:
        text = f"`{command}` ({one_line(error.line, LONGEST_ERROR)})"
        work_notes.put(db, event.session, "failed", "\n".join(_scope(culprits[-1])), text, event.at)
        if work_notes.of_kind(db, event.session, "passed").get(goal(culprits[-1])) == f"`{command}`":
            work_notes.remove(db, event.session, "passed", goal(culprits[-1]))


def _scope(call: Call) -> list[str]:
    """The tool, and then what it was aimed at."""
    run = invocation(call)
    return [run.name, *(target[:LONGEST_COMMAND] for target in run.targets[:10])]


def _covers(call: Call, failed: str) -> bool:
    """Whether a check that passed took in all that an earlier one failed on."""
    (tool, *targets), (failed_tool, *failed_targets) = _scope(call), failed.split("\n")
    if tool != failed_tool:
        return False
    starts = tuple(target.rstrip("./") for target in targets)  # `.` and `./...` are everything
    return not targets or all(target.startswith(starts) for target in failed_targets or [""])
