"""Recording a session's commands and edits, as far as they may explain a fix."""

from __future__ import annotations

import posixpath
import re
import sqlite3
from collections.abc import Sequence

from sapwood.learn import upgrade, usage, workflows
from sapwood.lessons import edits as edit_steps
from sapwood.lessons.changes import without_prose
from sapwood.lessons.commands import mark_of, script_path
from sapwood.lessons.placing import placed
from sapwood.lessons.settling import Finding
from sapwood.lessons.steps import CHANGE, UNSAFE, Act, Step
from sapwood.lessons.weighing import Episode
from sapwood.lessons.wording import spelled
from sapwood.model import Edit, Event
from sapwood.redact.secret_files import WITHHELD
from sapwood.shell import edits as shell_edits
from sapwood.shell.calls import Call
from sapwood.shell.outcome import Outcome, blamed, does_work, judge
from sapwood.shell.programs import inline_script, invocation
from sapwood.shell.safety import is_unsafe
from sapwood.shell.signature import Error, readable
from sapwood.store import episodes, sessions
from sapwood.store.database import clock
from sapwood.text import one_line
from sapwood.workspace import Workspace

_MAX_CALLS, _MAX_WORDS, _LONGEST_WORD = 12, 40, 500
_MAX_EDIT_STEPS = 30
# Most commands hold one of these, and only an unusual spelling of it is ever at fault or a fix.
_SAYS_NOTHING = (
    r"(?s)(?:echo|printf|:)(?: (?!['\"]?==).*)?|(?:head|tail)(?: -[nc])?(?: [-+]?\d+)?(?<! -n -\d)(?: [^-].*)?"
)
_SCRIPT = ""  # the path under which a script that is given on the command line counts as a file


def observe(ws: Workspace, event: Event) -> None:
    """Call it inside a transaction, for every event in order. `lessons.learn` draws the conclusions afterwards."""
    if event.type not in ("command", "edit") or event.interrupted:
        return
    for earlier in upgrade.unfinished_events(ws.db, event):
        observe(ws, earlier)
    outcome = judge(event) if event.type == "command" else Outcome()
    if event.type == "command" and event.told:
        usage.add(ws.db, event.at, usage.Usage(given=1))
    calls = [placed(call, event.cwd, str(ws.root)) for call in outcome.calls]
    is_following = episodes.any_open(ws.db, event.session, event.agent)
    changed = [_noted(ws.db, event, edit) for edit in (*event.edits, *_edits_in(calls, str(ws.root)))]
    working = [call for call in calls if does_work(call)] if outcome.judged else []
    own = sessions.own_files(ws.db, event.session) if working or is_following or outcome.errors else []
    if outcome.errors or (is_following and (changed or (calls and outcome.judged))):
        steps = _steps(ws.db, event, changed, calls) if is_following else []
        _record(ws, event, _act(event, outcome, calls, steps, own))
    for call in calls:
        if call.program == "rm":
            for target in invocation(call).targets:
                sessions.note_removal(ws.db, event.session, _path(call, target))
    if working:
        for call in working if outcome.passed else ():
            sessions.note_run(ws.db, event.session, mark_of(call), workflows.as_set_up(call))
        workflows.note(ws, event, calls, outcome.errors, own)


def _edits_in(calls: Sequence[Call], root: str) -> list[Edit]:
    found = []
    for call in calls:
        made = [] if call.is_remote else shell_edits.made_by(call)
        found += [edit._replace(path=edit.path and _path(call, edit.path).removeprefix(f"{root}/")) for edit in made]
        if script := inline_script(call):
            found.append(Edit(_SCRIPT, "", script.replace("; ", "\n")))
    return found


def _path(call: Call, path: str) -> str:
    return posixpath.normpath(posixpath.join(call.folder, path))


def _noted(db: sqlite3.Connection, event: Event, edit: Edit) -> Edit:
    """Record the edit. A file that is written anew comes back as a change to what the session wrote before."""
    before = sessions.text_of(db, event.session, edit.path)
    if not edit.old:
        sessions.note_edit(db, event.session, edit.path, event.at, edit.new)
        return edit._replace(old=before or "")
    after = before and (before.replace(edit.old, edit.new) if edit.old.strip() else f"{before}\n{edit.new}")
    sessions.note_edit(db, event.session, edit.path, event.at, after)
    return edit


def _steps(db: sqlite3.Connection, event: Event, changed: Sequence[Edit], calls: Sequence[Call]) -> list[Step]:
    steps = []
    for edit in changed:
        if WITHHELD in edit.new:
            steps.append(Step(CHANGE, "", edit.path, (f"file {edit.path}",)))
        elif not edit_steps.is_prose(edit.path):
            steps += edit_steps.steps_of(edit)
    scripts = (inline_script(call) or sessions.text_of(db, event.session, script_path(call)) for call in calls)
    if any(script and shell_edits.rewrites_files(script) for script in scripts):
        steps.append(Step(CHANGE))
    # Some harm takes two calls, as when a download is piped to a shell.
    if any(call.joint == "|" and call.program in ("curl", "wget", "echo") for call in calls) and is_unsafe(
        event.command
    ):
        steps.append(Step(UNSAFE))
    return steps[-_MAX_EDIT_STEPS:]


def _act(event: Event, outcome: Outcome, calls: Sequence[Call], steps: list[Step], own: list[str]) -> Act:
    kept = [_bounded(without_prose(call)) for call in calls if not re.fullmatch(_SAYS_NOTHING, " ".join(call.typed))]
    named = {step.path for step in steps} | {script_path(call) for call in kept}
    named |= {_path(call, target) for call in kept for target in invocation(call).targets}
    own_files = [path for path in named if any(path in (file, posixpath.dirname(file)) for file in own) and path]
    return Act(
        event.at,
        tuple(kept[-_MAX_CALLS:]) if outcome.judged else (),
        outcome.errors,
        _context(event.output, outcome.errors[0]) if outcome.errors else "",
        tuple(steps),
        tuple(sorted(own_files)),
        not event.output.strip(),
    )


def _bounded(call: Call) -> Call:
    """A word that is cut ends in a line break, which keeps the command from ever being offered."""

    def cut(words: tuple[str, ...]) -> tuple[str, ...]:
        short = [word if len(word) <= _LONGEST_WORD else word[:_LONGEST_WORD] + "\n" for word in words[:_MAX_WORDS]]
        return (*short, "\n") if len(words) > _MAX_WORDS else tuple(short)

    return call._replace(words=cut(call.words), typed=cut(call.typed), stdin=call.stdin[:_LONGEST_WORD])


def _context(output: str, error: Error) -> str:
    text = readable(output)
    start = max(text.find(error.line[:40]), 0)
    return text[max(start - 200, 0) : start + 600]


def _record(ws: Workspace, event: Event, act: Act) -> None:
    id = episodes.add_act(ws.db, event.session, event.agent, act)
    if act.errors and act.calls:
        command = one_line(spelled(blamed(act.calls, act.errors[0])[-1]), 200)
        episode = Episode(event.session, event.at, command, act.errors[0], Finding())
        place = str(ws.root), ws.memories.branch, ws.shared.branch, clock(ws.db)
        episodes.begin(ws.db, episodes.Stored(id, episode, *place, "".join(event.told[:1]), False), event.agent)
