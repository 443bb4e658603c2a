"""Choosing, from all that was done between an error and its end, what fixed it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection
from typing import NamedTuple

from sapwood.learn import edits
from sapwood.learn.programs import goal, sets_up
from sapwood.learn.retries import Retry, job, script_of
from sapwood.learn.safety import is_unsafe
from sapwood.learn.shell import Call
from sapwood.learn.state import Failure
from sapwood.learn.steps import CHANGE, EDITS, RUN, TEXT_LIMIT, UNSAFE, USE, Step, mentions, words_of
from sapwood.learn.toolchains import CODE, SETUP
from sapwood.text import one_line

POSSIBLE, LIKELY, ADVISED = 1, 2, 3
_SMALL_EDIT = 12
_MAX_COMMANDS, _MAX_LINES = 3, 6
_GIT_BOOKKEEPING = ("add", "commit", "push", "tag", "remote")
_GIT_REWRITES = ("stash", "checkout", "restore", "revert", "reset", "cherry-pick", "apply", "mv")


class Fix(NamedTuple):
    steps: tuple[Step, ...]
    is_ordinary: bool = False  # it looks like the work of one task; only a repeat makes it a lesson
    is_scratch: bool = False  # it only mends a script that the session wrote


def spelled(call: Call) -> str:
    return one_line(f"cd {call.folder} && {call.text}" if call.folder else call.text, TEXT_LIMIT)


def step_of(call: Call, failure: Failure) -> Step | None:
    """What a call that is not a retry may have done about the failure."""
    does = job(call.words)
    if is_unsafe(call.text):
        return Step(UNSAFE)
    advised = bool(does.verb or does.targets) and mentions(failure.context, " ".join(call.words[:2]))
    if does.tool == "git" and not advised:
        if does.verb in _GIT_BOOKKEEPING:
            return None
        if does.verb in _GIT_REWRITES and "-b" not in does.flags and failure.calls[-1].words[0] != "git":
            return Step(CHANGE)
    if script_of(call):
        return Step(CHANGE) if edits.rewrites_files(script_of(call)) else None
    purpose = goal(does)
    about_formatting = purpose == "format" and re.search(r"(?i)format|style|diff|lint|prettier", failure.context)
    names = {word for word in words_of(" ".join(does.targets)) if len(word) > 2}
    on_topic = about_formatting or not names.isdisjoint(words_of(failure.error.line))
    if purpose in ("test", "lint", "format") and not (sets_up(does) or advised or about_formatting):
        return None
    if advised or (sets_up(does) and on_topic) or about_formatting:
        strength = ADVISED
    else:
        strength = LIKELY if sets_up(does) and does.tool not in ("cp", "touch", "mkdir") else POSSIBLE
    gist = " ".join([does.name, *(target.partition("=")[0] for target in does.targets[:3])])
    return Step(RUN, spelled(call), marks=(f"run {gist}"[:TEXT_LIMIT],), strength=strength)


def choose(failure: Failure, retry: Retry, call: Call, written: Collection[str], known: Collection[str]) -> Fix | None:
    """`written` are the files that the session wrote whole; `known` the marks of this error's earlier fixes."""
    if retry.is_typo or is_unsafe(call.text):
        return None
    commands = _best_commands(failure.steps, known)
    if any(step.how == UNSAFE for step in failure.steps):
        commands = [step for step in commands if step.strength == ADVISED]
        return Fix(tuple(commands)) if commands else None
    changes = [step for step in failure.steps if step.how in EDITS]
    lines = _best_lines(failure, changes, known)
    config_lines = [step for step in lines if edits.is_config(step.path)]
    strong_commands = [step for step in commands if step.strength >= LIKELY]
    use = _changed_call(failure, retry, call, has_rivals=bool(strong_commands or changes))
    touches_source = any(not edits.is_config(step.path) for step in changes)
    is_bug = failure.error.nature == CODE or failure.with_checks

    if use or strong_commands:
        before = [] if retry.is_other_tool and use else [*config_lines, *strong_commands]
        is_sure = any(step.strength == ADVISED for step in before)
        return Fix((*before, *use), is_ordinary=is_bug and touches_source and not is_sure)
    if not changes:
        return Fix(tuple(commands[-2:]), is_ordinary=is_bug) if commands else None
    if not lines or retry.is_other_target:
        return None
    if config_lines and not (is_bug and touches_source):
        return Fix(tuple(config_lines))
    return _fix_by_source_edit(failure, retry.failed, lines, written, is_bug)


def _fix_by_source_edit(
    failure: Failure, failed: Call, lines: list[Step], written: Collection[str], is_bug: bool
) -> Fix:
    does = job(failed.words)
    script = posixpath.normpath(posixpath.join(failed.folder, does.path))
    is_scratch = all(step.path in (script, "") for step in lines) and (script in written or bool(script_of(failed)))
    # A test or a reproduction that is turned green by editing the project is the task itself.
    is_the_task = not is_scratch and (script in written or goal(does) in ("test", "lint") or bool(script_of(failed)))
    return Fix(tuple(lines), is_bug or (is_the_task and failure.error.nature != SETUP), is_scratch)


def _changed_call(failure: Failure, retry: Retry, call: Call, *, has_rivals: bool) -> list[Step]:
    """The retry, if how it differs is the fix. Beside a rival, a mere other spelling or folder is not."""
    failed = job(retry.failed.words)
    tool_is_blamed = any(mentions(failure.error.line, word) for word in (failed.tool, failed.verb.rpartition(" ")[2]))
    if retry.is_other_tool and any(step.strength == ADVISED for step in failure.steps):
        tool_is_blamed = False
    marks = retry.marks
    if failure.error.nature == CODE:
        marks = tuple(mark for mark in marks if not mark.startswith("folder"))
    if has_rivals:
        kinds = ("flag", "without", "variable", *(("use",) if tool_is_blamed else ()))
        marks = tuple(mark for mark in marks if mark.startswith(kinds))
    text = spelled(call)
    for particular in failure.error.particulars:
        text = " ".join("…" if word == particular else word for word in text.split(" "))
    return [Step(USE, text, marks=marks, strength=LIKELY)] if marks else []


def _best_commands(steps: list[Step], known: Collection[str]) -> list[Step]:
    latest = {step.marks: step for step in steps if step.how == RUN}
    commands = [step._replace(strength=ADVISED) if step.marks[0] in known else step for step in latest.values()]
    needed = min(max((step.strength for step in commands), default=0), LIKELY)
    ranked = sorted((step for step in commands if step.strength >= needed), key=lambda step: step.strength)
    return [step for step in commands if step in ranked[-_MAX_COMMANDS:]]


def _best_lines(failure: Failure, changes: list[Step], known: Collection[str]) -> list[Step]:
    """The lines most likely to matter. Of a large edit, only those that echo the error or an earlier fix."""
    said = {word.lower() for word in words_of(f"{failure.error.line} {failure.context[-400:]}") if len(word) > 3}

    def strength(step: Step) -> int:
        echoes = sum(word.lower() in said for word in set(words_of(step.text)))
        return 2 * min(sum(mark in known for mark in step.marks), 2) + min(echoes, 2) + edits.is_config(step.path)

    lines = [step._replace(strength=strength(step)) for step in dict.fromkeys(changes) if step.marks]
    if len(lines) > _SMALL_EDIT:
        lines = [step for step in lines if step.strength]
    best = sorted(lines, key=lambda step: -step.strength)[:_MAX_LINES]
    return [step for step in lines if step in best]
