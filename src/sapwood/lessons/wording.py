"""Putting a fix into words: in general, or for the call that has just failed."""

import posixpath
import re
from collections.abc import Sequence

from sapwood.lessons import changes
from sapwood.lessons.applying import applied
from sapwood.lessons.changes import ROOT, TARGETS
from sapwood.lessons.placing import placed
from sapwood.lessons.steps import ADD, AGAIN, CHANGE, LIFT, REMOVE, RUN, USE, Change, Step
from sapwood.shell.calls import Call, parse, quoted
from sapwood.shell.programs import invocation, is_read_only
from sapwood.shell.signature import Error

LONGEST_COMMAND = 400
_LONGEST_EXAMPLE = 140
_VERBS = {RUN: "run {}", ADD: "add {}", LIFT: "move {} earlier", REMOVE: "remove {}"}


def spelled(call: Call) -> str:
    """The call as it would be typed at the project's root."""
    folder = call.folder.removeprefix(f"{ROOT}/")
    return call.text if folder in ("", ROOT) else f"cd {_path(folder)} && {call.text}"


def _path(path: str) -> str:
    return quoted(path) if re.search(r"[^\w@%+=:,./~$-]", path) else path


def is_whole(command: str) -> bool:
    """Whether it can be shown on one line, uncut, between backticks."""
    return len(command) <= LONGEST_COMMAND and "\n" not in command and "`" not in command


def in_general(steps: Sequence[Step]) -> str:
    return _sentence(steps, {step: _example(step) for step in steps if step.how == USE})


def for_call(steps: Sequence[Step], calls: Sequence[Call], error: Error, cwd: str, root: str) -> str:
    """The fix as it applies to one of these failed calls. Empty if it applies to none."""
    fitted = {}
    for step in steps:
        if step.how == USE:
            fitted[step] = next(filter(None, (_fitted(step, call, error, cwd, root) for call in reversed(calls))), "")
    if not all(fitted.values()):
        return ""
    text = _sentence(steps, fitted)
    branch = next((each.split()[0] for each in error.particulars), "") if "`git " in text else ""
    return text.replace(f" {TARGETS}", f" {branch}") if re.fullmatch(r"\w[\w./-]{0,100}", branch) else text


def _fitted(step: Step, call: Call, error: Error, cwd: str, root: str) -> str:
    if step.program and step.program not in (invocation(call).tool, call.program):
        return ""
    if step.program and _only_looked(step) and not is_read_only(call):
        return ""  # `gh pr view` takes `--json`, and `gh pr edit` does not
    moves = any(change.action == changes.FOLDER for change in step.changes)
    changed = applied(step.changes, placed(call, cwd, root) if moves else call, error)
    if changed is None:
        return _example(step) if _shows_another_value(step, call, error) else ""
    command, place = spelled(changed), ""
    if moves and changed.folder.startswith(ROOT) and (_is_from_the_root(step) or cwd != root):
        command = f"cd {_path(posixpath.normpath(f'{root}/{changed.folder}'))} && {changed.text}"
        place = " from the project root" if _is_from_the_root(step) else ""
    if not is_whole(command) or len(command) > _LONGEST_EXAMPLE * 2:
        if step.changes[0].action == changes.QUOTE:
            word = next(new for new, old in zip(changed.typed, call.typed, strict=True) if new != old)
            return f"{_in_words(step)}, as in `{word}`" if is_whole(word) else _in_words(step)
        opening = changed._replace(typed=changed.typed[:1]).text
        is_only_the_opening = (
            all(map(changes.is_of_the_launcher, step.changes)) and step.changes[-1].new and is_whole(opening)
        )
        return f"start it with `{opening}`" if is_only_the_opening else _in_words(step)
    if all(change.action in (changes.DROP, changes.UNWRAP) for change in step.changes):
        return f"{_in_words(step)}, and run `{command}`"
    return f"use `{command}`{place}"


def _only_looked(step: Step) -> bool:
    """Whether the change added a flag to a command that only looks."""
    adds_a_flag = any(change.new.startswith("--") and change.after != step.program for change in step.changes)
    return adds_a_flag and any(map(is_read_only, parse(step.text)))


def _shows_another_value(step: Step, call: Call, error: Error) -> bool:
    """Only the flag is the same, so the value that worked is an example, and no more."""
    first = step.changes[0]
    if first.old == f"-{changes.rejected_letter(error)}" and step.changes[1:]:
        return 0 < len(step.text) <= _LONGEST_EXAMPLE
    if not all(each.strip("'\"") in first.old for each in error.particulars):
        return False
    has_the_flag = first.after in map(changes.flag_name, call.words) and first.new not in call.text
    return all(map(_is_another_value, step.changes)) and has_the_flag and 0 < len(step.text) <= _LONGEST_EXAMPLE


def _is_another_value(change: Change) -> bool:
    return change.action == changes.SWAP and change.after.startswith("-") and not change.old.startswith("-")


def _is_from_the_root(step: Step) -> bool:
    return any(change.action == changes.FOLDER and change.new in ("", ROOT) for change in step.changes)


def _example(step: Step) -> str:
    if not step.changes:  # 0.1.0 kept only the command
        return f"use `{step.text}`"
    first = step.changes[0]
    if first.action == changes.REPLACE:
        return f"use `{first.new}`"
    if not step.text or len(step.text) > _LONGEST_EXAMPLE or _is_from_the_root(step):
        return _in_words(step)
    if first.action in (changes.QUOTE, changes.DROP, changes.UNWRAP) or _is_another_value(first):
        return f"{_in_words(step)}, as in `{step.text}`"
    return f"use `{step.text}`"


def _in_words(step: Step) -> str:
    if step.changes[1:] and step.changes[0].old == step.changes[1].new != "":
        return f"put `{step.changes[0].old}` first"
    return " and ".join(map(_phrase, step.changes))


def _phrase(change: Change) -> str:
    if change.action == changes.FOLDER:
        folder = change.new.removeprefix(f"{ROOT}/")
        return "start from the project root" if folder in ("", ROOT) else f"run it in `{folder}`"
    if _is_another_value(change):
        return f"change `{change.after}`"
    if change.action == changes.WRAP or (change.action == changes.ADD and not change.after):
        return f"put `{change.new}` before it"
    return {
        changes.UNWRAP: f"drop `{change.old}`",
        changes.DROP: f"drop `{change.old.removesuffix('=')}`",
        changes.SWAP: f"use `{change.new}` for `{change.old.removesuffix('=')}`",
        changes.ADD: f"add `{change.new}`",
        changes.QUOTE: "quote the argument",
        changes.REPLACE: f"use `{change.new}`",
    }[change.action]


def _sentence(steps: Sequence[Step], retries: dict[Step, str]) -> str:
    """Neighbouring commands, and neighbouring lines of one file, share a clause."""
    groups: list[list[Step]] = []
    for step in steps:
        if groups and step.how in _VERBS and (groups[-1][0].how, groups[-1][0].path) == (step.how, step.path):
            groups[-1].append(step)
        else:
            groups.append([step])
    clauses = []
    for first, *rest in groups:
        if first.how == USE:
            clauses.append(retries[first])
        elif first.how == AGAIN:
            clauses.append("it has rewritten the files, so stage them and run it again")
        elif first.how == CHANGE:
            clauses.append(f"edit {first.path}")
        else:
            texts = (f"`{step.text.replace('`', chr(39))}`" for step in (first, *rest))
            clause = _VERBS[first.how].format((", then " if first.how == RUN else " and ").join(texts))
            clauses.append(f"{clause} in {first.path}" if first.path else clause)
    return ", then ".join(clauses)
