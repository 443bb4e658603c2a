"""Telling whether a call tries again what failed, and what it does differently."""

from __future__ import annotations

import posixpath
import re
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from sapwood.learn import edits
from sapwood.learn.programs import Job, goal, job_of, sets_up
from sapwood.learn.shell import Call
from sapwood.learn.state import Failure
from sapwood.learn.steps import mentions
from sapwood.learn.toolchains import OTHER, SETUP

_PATIENCE = 6  # commands after which another tool with the same goal is other work
_OUTPUT_FLAGS = (
    r"-[vqsx]+|-[rk]\w?|--(?:verbose|verbosity|quiet|silent|tb|(?:no-)?colou?r|reporter|debug|trace|stacktrace|info|nocapture"
    r"|no-header|maxfail|disable-warnings|log-?level|seed|filter|grep|testNamePattern|pretty)(?:=.*)?|-run|-count=1|-t"
)
_OUTPUT_VARIABLES = r"(?:RUST_BACKTRACE|RUST_LOG|DEBUG|VERBOSE|NO_COLOR|FORCE_COLOR|PYTHONUNBUFFERED)="
_LOOKALIKES = " npm pnpm npx mvn mvnw gradle gradlew make gmake cmake rake cc gcc pip pipx uv uvx tox nox node nodejs "

job = lru_cache(maxsize=256)(job_of)


class Retry(NamedTuple):
    """`marks` name what differs from the failed call; there are none if it is the same again."""

    failed: Call
    marks: tuple[str, ...] = ()
    is_other_tool: bool = False
    is_other_target: bool = False
    is_typo: bool = False


def script_of(call: Call) -> str:
    """The program that a call carries with it, as in `python -c` or `node <<EOF`."""
    if not re.fullmatch(r"python|node|ruby|perl|php|elixir", job(call.words).tool):
        return ""
    return call.stdin or next(
        (call.words[at + 1] for at, word in enumerate(call.words[:-1]) if word in ("-c", "-e")), ""
    )


def telling_flags(of: Job) -> list[str]:
    """The flags that change what a call does, and not only what it prints or which tests it picks."""
    return [flag for flag in of.flags if not re.fullmatch(_OUTPUT_FLAGS, flag)]


def compare(failure: Failure, call: Call) -> Retry | None:
    """How the call relates to the failure, or None if it is about something else."""
    if same := next((failed for failed in failure.calls if failed == call), None):
        return Retry(same)
    for relation in (_same_job, _other_tool):
        for failed in reversed(failure.calls):
            if retry := relation(failure, failed, call):
                return retry
    return None


def _same_job(failure: Failure, failed: Call, call: Call) -> Retry | None:
    old, new = job(failed.words), job(call.words)
    if (old.tool, old.verb) != (new.tool, new.verb):
        return None
    marks = _changes(failure, failed, call)
    if script_of(failed) or script_of(call):
        return Retry(failed, marks) if edits.is_revision(script_of(failed), script_of(call)) else None
    blamed = [target for target in old.targets if target not in new.targets and _is_blamed(failure, target)]
    fresh = [target for target in new.targets if target not in old.targets]
    if any(is_typo(before, after) for before in blamed for after in fresh):
        return Retry(failed, is_typo=True)
    variants = [after for before in old.targets for after in fresh if _is_variant(before, after)]
    if variants and goal(new) == "install":
        return Retry(failed, (*marks, *(f"use {target}" for target in variants)))
    shares_a_target = not old.targets or bool(_names(old.targets) & _names(new.targets))
    if shares_a_target or not new.targets:
        return Retry(failed, marks)
    advised = tuple(mark for mark in marks if not mark.startswith("flag") or mentions(failure.context, mark[5:]))
    if advised or (goal(new) not in ("", "install") and not blamed):
        return Retry(failed, advised, is_other_target=True)
    return None


def _changes(failure: Failure, failed: Call, call: Call) -> tuple[str, ...]:
    old, new = job(failed.words), job(call.words)
    marks = [f"flag {flag.partition('=')[0]}" for flag in telling_flags(new) if flag not in old.flags]
    marks += [
        f"without {flag.partition('=')[0]}"
        for flag in old.flags
        if flag not in new.flags and mentions(failure.error.line, flag.partition("=")[0].lstrip("-"))
    ]
    marks += [
        f"variable {each.partition('=')[0]}"
        for each in call.variables
        if each not in failed.variables and not re.match(_OUTPUT_VARIABLES, each)
    ]
    if call.folder != failed.folder:
        marks.append(f"folder {posixpath.basename(call.folder) or '.'}")
    elif (new.launcher, new.path) != (old.launcher, old.path):
        marks.append(f"use {new.launcher} {new.path}".replace("  ", " "))
    elif call.words[0] != failed.words[0] and new.tool in call.words[0]:
        marks.append(f"use {call.words[0]}")
    return tuple(marks)


def _other_tool(failure: Failure, failed: Call, call: Call) -> Retry | None:
    old, new = job(failed.words), job(call.words)
    if failure.age > _PATIENCE or script_of(call) or (old.tool, old.verb) == (new.tool, new.verb):
        return None
    if len(failed.words) == len(call.words):
        differing = [pair for pair in zip(failed.words, call.words, strict=True) if pair[0] != pair[1]]
        if len(differing) == 1 and mentions(failure.error.line, differing[0][0]) and is_typo(*differing[0]):
            return Retry(failed, is_typo=True)
    if failure.error.nature not in (SETUP, OTHER) or (sets_up(new) and not sets_up(old)):
        return None
    if goal(old) and goal(new):
        same_purpose = goal(old) == goal(new) and (goal(old) != "install" or old.tool != new.tool)
    else:
        arguments = _names((*old.verb.split(), *old.targets)) & _names((*new.verb.split(), *new.targets, new.tool))
        no_such_verb = old.tool == new.tool and mentions(failure.error.line, old.verb.rpartition(" ")[2])
        same_purpose = new.tool != "git" and (bool(arguments - {"run", "."}) or (no_such_verb and failure.age == 0))
    return Retry(failed, (f"use {new.name}",), is_other_tool=True) if same_purpose else None


def _is_blamed(failure: Failure, target: str) -> bool:
    return mentions(failure.error.line, target) or mentions(failure.error.line, posixpath.basename(target))


def _names(targets: tuple[str, ...]) -> set[str]:
    return {posixpath.basename(target.partition("::")[0].rstrip("/")) for target in targets}


def _is_variant(before: str, after: str) -> bool:
    """`psycopg2-binary` and `numpy<2` are variants of `psycopg2` and `numpy`."""
    return re.split(r"(?<=.)[-=<>@~\[]", before)[0] == re.split(r"(?<=.)[-=<>@~\[]", after)[0]


def is_typo(before: str, after: str) -> bool:
    """Whether one word is the other with a slip of the finger, and not another version or a tool of its own."""
    before, after = before.removeprefix("./"), after.removeprefix("./")
    if before.rstrip("0123456789.") == after.rstrip("0123456789.") or f" {before} " in _LOOKALIKES:
        return False
    if len(before) > 200 or len(after) > 200:
        return False
    common = sum(block.size for block in SequenceMatcher(None, before, after).get_matching_blocks())
    return sorted(before) == sorted(after) or max(len(before), len(after)) - common <= 1
