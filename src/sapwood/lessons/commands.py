"""Judging how likely it is that a command between an error and its retry was the fix."""

import posixpath
import re

from sapwood.lessons.changes import TARGETS, picked
from sapwood.lessons.retries import template
from sapwood.lessons.steps import CHANGE, LIKELY, NAMED, POSSIBLE, RUN, UNSAFE, Act, Step
from sapwood.lessons.wording import is_whole, spelled
from sapwood.shell.calls import Call
from sapwood.shell.outcome import does_work
from sapwood.shell.programs import CHECKS, goal, inline_script, invocation, sets_up
from sapwood.shell.safety import is_unsafe_call
from sapwood.shell.signature import Error
from sapwood.shell.toolchains import CODE, SETUP, USAGE
from sapwood.shell.words import mentions, words_of

_GIT_REWRITES = ("stash", "checkout", "switch", "restore", "revert", "reset", "cherry-pick", "mv", "rm", "merge")
_GIT_BOOKKEEPING = ("add", "commit", "push", "tag")
_IS_MISSING = r"(?i)not exist|no such file|no matching file|not found|cannot find (?:module|package)|to resolve"
ABOUT_FORMATTING = r"(?i)(?<!in)format|fmt|\bstyle|diff in|prettier|sorted|ordered|whitespace|indent|fixable|--fix"


def script_path(call: Call) -> str:
    """The file that the call runs, from the project's root."""
    return posixpath.normpath(posixpath.join(call.folder, invocation(call).file))


def mark_of(call: Call) -> str:
    """What is the same whenever this is done: `run npm install pnpm` for any version of pnpm."""
    run = invocation(call)
    if goal(call) == "format" or run.tool == "git":
        return f"run {run.name}"
    targets = (re.split(r"(?<=.)[=<>@]", target)[0] for target in run.targets[:3])
    return " ".join(["run", run.name, *targets])[:160]


def step_of(call: Call, act: Act, failing: Act, failed: Call) -> Step | None:
    """What a call that is no retry may have done about the error."""
    error, run = failing.errors[0], invocation(call)
    if any(call.text == each.text for each in failing.calls):
        return None
    if call.program in ("rm", "rmdir") and _is_tidying(call, act):
        return None
    if is_unsafe_call(call, lambda path: True):  # whether git ignores a removed folder is asked later
        return Step(UNSAFE)
    if not does_work(call) and call.program != "rm":
        return None
    if call.program in ("apply_patch", "patch") or inline_script(call) or script_path(call) in act.own_files:
        return None
    strength = _strength(call, error, failing.context)
    if run.tool == "git" and strength < NAMED:
        if run.verb in _GIT_BOOKKEEPING:
            return None
        if run.verb.partition(" ")[0] in _GIT_REWRITES and (failed.program != "git" or run.verb == "reset"):
            return Step(CHANGE)
    if not strength:
        return None
    if call.folder.startswith(("/", "~", "$")) and call.folder == failed.folder:
        call = call._replace(folder="")  # another checkout, in which it all happened
    text = spelled(call._replace(typed=tuple(_without_particulars(call, error))))
    return Step(RUN, text, marks=(mark_of(call),), strength=strength) if is_whole(text) else Step(CHANGE)


def is_advised(call: Call, context: str) -> bool:
    """Whether the error's output names the command, other than by echoing it."""
    if invocation(call).name == "git push" and re.search(r"(?i)\b(?:must|first|please) push", context):
        return True
    if invocation(call).name in ("git rebase", "git merge") and "git pull" in context:
        return any("/" in target for target in invocation(call).targets)  # a pull in two steps
    is_named = any(mentions(context, " ".join(words[:2])) for words in call.starts() if len(words) > 1)
    return is_named and not re.search(rf"(?m)^[$>] {re.escape(call.words[0])}", context)


def _is_tidying(call: Call, act: Act) -> bool:
    paths = (posixpath.normpath(posixpath.join(call.folder, target)) for target in invocation(call).targets)
    return all(path in act.own_files or path.startswith("/tmp/") for path in paths)


def _strength(call: Call, error: Error, context: str) -> int:
    run, purpose = invocation(call), goal(call)
    if purpose == "format":
        return _formatter_strength(call, error, context)
    if purpose in CHECKS and purpose != "build":
        return 0
    if run.name == "git add":  # which git advises whenever a file has changed
        return NAMED if len(run.targets) == 1 and mentions(error.key, run.targets[0].lower()) else POSSIBLE
    if is_advised(call, context):
        return NAMED
    names = {word.lower() for word in words_of(" ".join((*run.targets, *run.flags))) if len(word) > 2}
    is_about_it = run.tool != "git" and not names.isdisjoint(words_of(error.key))  # any branch may be named by chance
    if sets_up(call) or call.program == "rm":
        if run.tool in ("cp", "touch", "mkdir"):
            return NAMED if is_about_it and error.category == SETUP else POSSIBLE
        return NAMED if is_about_it else LIKELY
    if purpose == "build" and (is_about_it or re.search(_IS_MISSING, error.line)):
        return LIKELY
    return 0 if purpose == "build" and error.category == CODE else POSSIBLE


def _formatter_strength(call: Call, error: Error, context: str) -> int:
    """Agents format after any edit, so it counts only where formatting is spoken of."""
    if "--fix" in error.key:
        return NAMED if "--fix" in call.words or "fix" in invocation(call).verb else LIKELY
    if error.category == USAGE or not re.search(ABOUT_FORMATTING, context):
        return 0
    return LIKELY if error.category == CODE and not re.search(ABOUT_FORMATTING, error.line) else NAMED


def _without_particulars(call: Call, error: Error) -> list[str]:
    """A formatter's files are this task's, and so is a branch that the error names."""
    if goal(call) == "format" and picked(call):
        return [template(call._replace(wrappers=()))]
    particulars = {word for each in error.particulars for word in each.split()} - {invocation(call).verb}
    if invocation(call).name == "git push":
        particulars.update(invocation(call).targets[1:])
    return [TARGETS if word in particulars else typed for word, typed in zip(call.words, call.typed, strict=True)]
