"""Learning how the project is really tested, built, checked, formatted and set up.

The usual commands are all one memory. Every session bears them out, so one each would fill the brief.
"""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sapwood.facts import evidence
from sapwood.learn import worktrees
from sapwood.lessons.changes import ROOT, TARGETS, flag_name
from sapwood.lessons.commands import mark_of, script_path
from sapwood.lessons.comparing import is_telling
from sapwood.lessons.settling import is_filtered
from sapwood.lessons.wording import is_whole, spelled
from sapwood.model import SET_UP_KEY, USUAL_KEY, WORKFLOW_SUCCESS, Event, Memory, memory_id
from sapwood.shell.calls import Call, parse
from sapwood.shell.outcome import blamed
from sapwood.shell.programs import CHECKS, goal, invocation, sets_up
from sapwood.shell.safety import is_unsafe, is_unsafe_call
from sapwood.shell.signature import Error
from sapwood.shell.toolchains import SETUP, USAGE
from sapwood.shell.wrappers import PLAIN
from sapwood.store import forgotten, sessions
from sapwood.workspace import Workspace

if TYPE_CHECKING:
    from sapwood.model.data import UsualCommand, WorkflowRecord

_MAX_PER_SESSION = 8
_LONGEST_FORM = 160
_ONE_TEST_FILE = r"test_\w+\.\w+|.*[._](?:test|spec)\.\w+|\w+_tests?|test_\w+"
_NAMES_THE_PROJECT = r"-[cp]|--?(?:project|workspace|config|manifest-path|destination)"
_BARE_COMPILERS = ("cc", "gcc", "g++", "clang", "javac", "rustc")
_ENVIRONMENT = ("export", "source", ".", "nvm", "conda", "unset")


def note(ws: Workspace, event: Event, calls: Sequence[Call], errors: Sequence[Error], own_files: Sequence[str]) -> None:
    """Count the checks of a command that passed, or against one that could not even run."""
    checks = {at: call for at, call in enumerate(calls) if _is_of_the_project(call, own_files)}
    forms = {at: _form(call, calls[:at]) for at, call in checks.items()}
    if not errors:
        passed = {at: form for at, form in forms.items() if form and not is_filtered(calls, at)}
        if any(goal(checks[at]) in CHECKS for at in passed):
            _note_set_up(ws, event)
        _note_passes(ws, event, [(checks[at], form) for at, form in passed.items()])
    elif errors[0].category in (USAGE, SETUP) and not re.search("(?i)format|sorted", errors[0].line):
        failed = [forms[at] for at, call in checks.items() if call in blamed(calls, errors[0])]
        stored = ws.memories.get(memory_id(WORKFLOW_SUCCESS, USUAL_KEY)) if failed else None
        if stored and stored.source == "auto" and any(f"`{form}`" in stored.text for form in failed):
            ws.memories.put(evidence.with_miss(stored, {"session": event.session, "at": event.at, "marks": failed}))


def _is_of_the_project(call: Call, own_files: Sequence[str]) -> bool:
    tool = invocation(call).tool
    if goal(call) in ("", "install") or tool in _BARE_COMPILERS or re.fullmatch(_ONE_TEST_FILE, tool):
        return False
    return not call.folder.startswith(("/", "~", "$", "..")) and script_path(call) not in own_files


def _form(call: Call, before: Sequence[Call]) -> str:
    """The call with the environment that it was given, and without the files and tests that one task picked."""
    run, words = invocation(call), []
    for previous, word, typed in zip(("", *call.words), call.words, call.typed, strict=False):
        is_value = previous in run.flags and "=" not in previous and is_telling(previous)
        is_picked = word in run.targets and word not in (".", "./...", "run")
        if re.fullmatch(_NAMES_THE_PROJECT, previous):
            words.append(typed)
        elif " " in word or (is_picked and not (is_value and not re.search(r"\.\w+$|_|/.*/", word))):
            words.append(TARGETS)
        elif word not in run.flags or is_telling(flag_name(word)):
            words.append(typed)
    wrappers = tuple(each for each in call.wrappers if each.name not in PLAIN or each.name == "env")
    text = re.sub(f"(?: --)?(?: {TARGETS})+", f" {TARGETS}", call._replace(typed=tuple(words), wrappers=wrappers).text)
    settings = [each.text for each in before if each.program in _ENVIRONMENT and each.folder == call.folder]
    form = spelled(Call((), (" && ".join([*dict.fromkeys(settings[-2:]), text]),), folder=call.folder))
    return form if len(form) <= _LONGEST_FORM and is_whole(form) else ""


def _note_passes(ws: Workspace, event: Event, passed: Sequence[tuple[Call, str]]) -> None:
    """A session gives one command for each purpose and folder: its last, unless an earlier one ran everything."""
    if not passed:
        return
    stored = _memory(ws, USUAL_KEY, event)
    known = _commands_of(stored, event.session)
    commands = dict(known)
    for call, form in passed:
        key = f"{goal(call)} {call.folder.removeprefix(ROOT).lstrip('/')}".strip()
        earlier = commands.get(key)
        is_better = earlier is None or (earlier["form"] != form and TARGETS not in form)
        has_room = earlier is not None or len(commands) < _MAX_PER_SESSION
        if is_better and has_room and not is_unsafe(form) and not forgotten.holds_command(ws.db, form):
            commands[key] = {"tool": invocation(call).name, "form": form}
    if commands != known:
        ws.memories.put(
            evidence.with_commands(stored, {"session": event.session, "at": event.at, "commands": commands})
        )


def as_set_up(call: Call) -> str:
    """The command, if it is one that every fresh checkout may need: `npm ci`, but not `npm install left-pad`."""
    run = invocation(call)
    if not sets_up(call) or call.is_remote or call.folder.startswith(("/", "~", "$", "..")):
        return ""
    if goal(call) == "install":
        is_general = all(re.search(r"^\.|require|\.txt$|^(?:dev|test|all)$", target) for target in run.targets)
        is_general = is_general and run.verb not in ("add", "mod tidy") and "-g" not in run.flags
    elif run.tool == "git":
        is_general = run.verb == "submodule"
    elif run.tool == "cp":
        is_general = bool(re.search(r"\.(?:example|sample|template|dist)\b", " ".join(run.targets[:1])))
    else:
        kinds = r"setup|bootstrap|configure|generate|codegen|migrate|venv|trust|compose up|prepare|deps"
        is_general = bool(re.search(kinds, run.name)) and (not run.targets or run.tool in ("venv", "docker"))
    text = spelled(call)
    return text if is_general and len(text) <= _LONGEST_FORM and is_whole(text) and not is_unsafe_call(call) else ""


def _note_set_up(ws: Workspace, event: Event) -> None:
    """What a session ran before the first check that passed in a fresh checkout is how that was set up."""
    if not worktrees.is_fresh(ws.db, ws.place):
        return
    worktrees.note_ready(ws.db, ws.place, max(event.at, time.time()))
    commands: dict[str, UsualCommand] = {}
    for form in sessions.set_up_commands(ws.db, event.session):
        call = parse(form)[-1]
        if not forgotten.holds_command(ws.db, form):
            commands[f"{goal(call) or 'prepare'} {mark_of(call)} {call.folder}"] = {"tool": call.program, "form": form}
    if commands:
        record: WorkflowRecord = {"session": event.session, "at": event.at, "commands": commands}
        ws.shared.put(evidence.with_commands(_memory(ws, SET_UP_KEY, event), record))


def _memory(ws: Workspace, key: str, event: Event) -> Memory:
    id = memory_id(WORKFLOW_SUCCESS, key)
    stored = ws.memories.get(id)
    if stored is None or stored.source == "team":
        return Memory(id, WORKFLOW_SUCCESS, "", key=key, hits=0, first_seen=event.at)
    return stored


def _commands_of(memory: Memory, session: str) -> dict[str, UsualCommand]:
    records = (record for record in memory.data.get("evidence", ()) if record["session"] == session)
    return next((record["commands"] for record in records if "commands" in record), {})
