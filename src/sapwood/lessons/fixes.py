"""Choosing, from all that was done between an error and its end, what fixed it, and how sure that is."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from sapwood.lessons import changes, commands, edits
from sapwood.lessons.changes import TARGETS, is_named, picked
from sapwood.lessons.retries import Retry
from sapwood.lessons.steps import ADD, AGAIN, CHANGE, EDITS, LIKELY, NAMED, REMOVE, RUN, UNSAFE, USE, Act, Change, Step
from sapwood.lessons.wording import is_whole, spelled
from sapwood.shell.calls import VARIABLE, Call, parse
from sapwood.shell.harm.doubts import is_doubtful_line, switched_off
from sapwood.shell.programs import CHECKS, goal, inline_script, invocation
from sapwood.shell.safety import is_understood, is_unsafe_call
from sapwood.shell.signature import Error
from sapwood.shell.toolchains import ASSERTION, CODE, OTHER, SETUP, SUMMARY, SYNTAX, USAGE
from sapwood.shell.words import mentions, words_of
from sapwood.shell.wrappers import FORMS

# What one episode is worth. A fix is told once its episodes add up to `CLEAN`.
CERTAIN, PLAIN, CLEAN, NEVER_RETRIED, DOUBTFUL, WEAK = 1.0, 0.8, 0.6, 0.4, 0.3, 0.2

_SMALL_EDIT, _LARGE_EDIT = 4, 12
_MAX_COMMANDS, _MAX_LINES = 4, 6
_NO_SUCH_FILE = r"(?i)no such file|file or directory not found|cannot find module|could not read|can't open"
_COMES_AND_GOES = (
    r"(?i)timed out|timeout (?:of|waiting|exceeded)|deadline exceeded|resolve host:|hang up|connection reset|ECONNRESET"
    r"|temporar|\b50[234]\b|try again later|in progress|\bpending\b(?!\.| migr)"
)
_REFUSED = r"(?i)\bno such|\bnot (?:found|exist|match|appear)|unknown|invalid|ignored|(?:could|can) ?n.?t find"
_REWROTE_FILES = r"(?i)files were modified by|\d files? reformatted|format\.+failed"

Fix = tuple[tuple[Step, ...], float]
_NONE: Fix = ((), 0.0)


class Ending(NamedTuple):
    """How a failure ended."""

    failing: Act
    retry: Retry
    call: Call
    steps: tuple[Step, ...]
    passed: bool  # as opposed to reaching another error
    own_files: frozenset[str]  # those that the session wrote whole
    is_late: bool  # so much other work came first that anything may have been the fix

    @property
    def error(self) -> Error:
        return self.failing.errors[0]

    @property
    def is_bug(self) -> bool:
        """Beside failed assertions, an error may be only a line of the tests' log."""
        with_assertions = any(each.category == ASSERTION for each in self.failing.errors)
        return self.error.category not in (USAGE, SETUP, OTHER) or (with_assertions and self.error.category == OTHER)

    @property
    def edited_source(self) -> bool:
        """A script that is given on the command line, and still needs what was missing, has not mended that."""
        script, names = inline_script(self.call), self.error.names
        still_needs_it = self.error.category == SETUP and bool(names) and all(mentions(script, each) for each in names)
        is_no_edit = still_needs_it or (bool(script) and self.retry.is_other_command)
        paths = {step.path for step in self.steps if step.how in EDITS} - ({""} if is_no_edit else set())
        return not all(map(self.is_config, paths))

    def is_config(self, path: str) -> bool:
        """A file in which a compiler has found a bug is source, even if it is called `config.go`."""
        has_the_bug = self.error.category == CODE and mentions(self.failing.context, posixpath.basename(path))
        return edits.is_config(path) and not has_the_bug


def choose(ending: Ending) -> Fix:
    steps, weight = _likeliest(ending)
    if re.search(_COMES_AND_GOES, ending.error.line):
        weight = min(weight, DOUBTFUL)
    return (steps, weight) if all(_is_understood(step, ending) for step in steps) else _NONE


def _is_understood(step: Step, ending: Ending) -> bool:
    """A command or a setting that the error itself names need only name no harm."""
    if step.how == USE:
        return is_understood(ending.call, ending.retry.failed)
    if step.how == RUN:
        return all(
            is_understood(call) or commands.is_advised(call, ending.failing.context) for call in parse(step.text)
        )
    turned_off = switched_off(step.text) if step.how == ADD and edits.is_config(step.path) else []
    if not all(mentions(ending.failing.context, name) for name in turned_off):
        return False
    return not is_doubtful_line(step.text, is_removed=step.how == REMOVE)


def _likeliest(ending: Ending) -> Fix:
    use = changed_call(ending)
    if is_unsafe_call(ending.call) and (use or ending.error.category == USAGE):
        return _NONE
    run = _commands(ending)
    strongest = max((step.strength for step in run), default=0)
    if use and use[0].strength == NAMED and strongest < NAMED:
        # `cat -A` is rejected and `cat -v` runs: nothing else that happened matters, unless it prepared the new tool.
        tool = f"run {invocation(ending.call).tool} "
        prepared = [step for step in ending.steps if step.how == RUN and step.marks[0].startswith(tool)]
        is_new_tool = invocation(ending.call).tool != invocation(ending.retry.failed).tool
        steps, weight = _by_change(ending, use, CERTAIN)
        return ((*prepared[-1:], *steps) if steps and is_new_tool else steps), weight
    if any(step.how == UNSAFE for step in ending.steps) and strongest < NAMED:
        return _NONE
    if strongest >= LIKELY:
        # `npm test` fails, `npm ci`, `npm test` passes.
        needed = [] if ending.retry.is_other_command or _is_chance(use, run) else use
        return _by_commands(ending, [*run, *needed], strongest)
    if use and not ending.edited_source:
        # `go test ./e2e` fails and `go test -tags=e2e ./e2e` passes.
        is_clean = all(step.how == RUN or (step.how in EDITS and not step.path) for step in ending.steps)
        is_clean = is_clean and len(run) < _MAX_COMMANDS and (ending.passed or ending.error.category in (USAGE, SETUP))
        return _by_change(ending, use, CLEAN if is_clean else DOUBTFUL)
    if ending.passed and not ending.steps and re.search(_REWROTE_FILES, ending.failing.context):
        return (Step(AGAIN, marks=(AGAIN,), strength=NAMED),), CERTAIN
    lines = _lines(ending)
    if run and not any(step.strength for step in lines) and not ending.edited_source:
        return _by_commands(ending, run, strongest)
    return _by_edit(ending, lines) if lines and not ending.retry.is_other_command else _NONE


def changed_call(ending: Ending) -> list[Step]:
    """The retry as a step, if it differs from what failed."""
    found, error = ending.retry.changes, ending.error
    if not found:
        return []
    failed = invocation(ending.retry.failed)
    programs = (failed.tool, *(each.words[0] for each in ending.retry.failed.wrappers if each.name != VARIABLE))
    is_rejected = error.category == USAGE or any(is_named(error, each) for each in programs)
    is_rejected = is_rejected or (ending.retry.is_other_command and changes.points_to(error, ending.call))
    words = [word for change in found for word in (change.old, change.new)]
    # A compiler's message names files and folders whatever is wrong.
    is_about_it = is_rejected or (error.category != CODE and any(is_named(error, word) for word in words))
    particulars = {word for each in error.particulars for word in each.split()}
    found = tuple(each._replace(new=_blanked(each.new, particulars)) for each in found)
    files = set(picked(ending.call)) & set(picked(ending.retry.failed))
    is_quoting = any(each.action == changes.QUOTE for each in found)
    example = _blanked(spelled(ending.call), set() if is_quoting else particulars | files)
    is_about_the_program = any(
        each.action == changes.ADD or (each.after not in ("", *FORMS) and each.action != changes.REPLACE)
        for each in found
        if not (each.old.startswith("--") and each.old[2:].rstrip("=") in error.line)  # a script may pass it on
    )
    # In `tsx --env-file=.env seed.ts`, the flag is the interpreter's.
    interpreter = ending.retry.failed.program
    owner = interpreter if all(each.after == interpreter for each in found) else failed.tool
    return [
        Step(
            USE,
            example if is_whole(example) else "",
            marks=("use " + ", ".join(map(_gist, found)),),
            strength=NAMED if is_about_it else LIKELY,
            changes=found,
            program=owner if is_about_the_program else "",
        )
    ]


def _blanked(text: str, particulars: set[str]) -> str:
    words = (TARGETS if word in particulars else word for word in text.split(" "))
    return re.sub(f"{TARGETS}(?: {TARGETS})+", TARGETS, " ".join(words))


def _gist(change: Change) -> str:
    """What is the same whenever this change is made."""
    flag = re.split("[ =]", change.new)[0]
    if change.action == changes.REPLACE:
        return " ".join(word for word in change.new.split() if word[0] not in f"-{TARGETS}")[:80]
    if change.action == changes.SWAP and change.after.startswith("-") and not change.old.startswith("-"):
        return f"another {change.after}"
    if change.action == changes.FOLDER:
        return f"folder {change.new}"
    return " ".join(filter(None, (change.action, changes.flag_name(change.old), flag)))


def _is_chance(use: list[Step], run: list[Step]) -> bool:
    """Beside a step that explains the pass, another folder or launcher is chance, unless that step made it."""
    made = tuple(f"{step.text.rpartition(' ')[2]}/" for step in run)
    return not any(
        change.action == changes.ADD or changes.is_of_a_variable(change) or change.new.startswith(made)
        for step in use
        for change in step.changes
    )


def _by_change(ending: Ending, use: list[Step], weight: float) -> Fix:
    is_stale = ending.is_late and (use[0].strength < NAMED or ending.error.category == OTHER)
    if ending.retry.is_typo or _named_a_missing_file(ending):
        weight = WEAK
    elif ending.call.is_remote and any(change.old == "sudo" for change in use[0].changes):
        weight = DOUBTFUL
    elif ending.retry.is_other_command and ending.error.category in (OTHER, CODE) and ending.steps:
        weight = WEAK
    elif ending.error.category == SUMMARY or ending.retry.is_doubtful or is_stale or _asks_something_else(ending):
        weight = DOUBTFUL
    elif ending.error.category in (SYNTAX, ASSERTION):
        is_environment = all(each.action in (changes.WRAP, changes.SWAP) and not each.after for each in use[0].changes)
        weight = min(weight, CLEAN) if is_environment and ending.passed else 0.0
    return (tuple(use), weight) if weight else _NONE


def _asks_something_else(ending: Ending) -> bool:
    """A check with fewer options may just see less. An unrelated argument is no fix unless the old one was unknown."""
    error = ending.error

    def is_another_request(change: Change) -> bool:
        if change.action not in (changes.DROP, changes.SWAP) or change.after in ("", *FORMS):
            return False
        if change.old.startswith("-"):
            return change.action == changes.DROP and error.category == CODE
        return not change.after.startswith("-") and not re.search(_REFUSED, error.line)

    return error.category != USAGE and any(map(is_another_request, ending.retry.changes))


def _commands(ending: Ending) -> list[Step]:
    """The likeliest commands, in order. A later attempt at one thing replaces an earlier one."""
    latest = list({step.marks: step for step in ending.steps if step.how == RUN}.values())
    if ending.error.category == USAGE:  # only what was missing can mend a rejected command line
        lacks_a_program = re.search(r"(?i)\bcommand \S+ not found", ending.error.line)
        return [step for step in latest if step.strength == NAMED or (lacks_a_program and _installs(step))]
    needed = min(max((step.strength for step in latest), default=0), LIKELY)
    return [step for step in latest if step.strength >= needed][-_MAX_COMMANDS:]


def _installs(step: Step) -> bool:
    return any(goal(call) == "install" for call in parse(step.text))


def _by_commands(ending: Ending, run: list[Step], strongest: int) -> Fix:
    is_conflict = ending.error.category == ASSERTION and ending.retry.failed.program == "git"
    if is_conflict or (not ending.error.is_specific and strongest < NAMED):
        return _NONE
    # An edit beside the commands is what they needed first, as a new dependency is for an install.
    config = sorted((step for step in _lines(ending) if edits.is_config(step.path)), key=lambda step: -step.strength)
    lines = [step._replace(strength=0) for step in config if step.strength > 1 or strongest < NAMED]
    if strongest == NAMED:
        weight = DOUBTFUL if ending.is_bug and ending.edited_source else CERTAIN
    elif ending.edited_source or ending.is_late:
        weight = DOUBTFUL if ending.error.category == SETUP else WEAK
    elif strongest == LIKELY:
        weight = PLAIN if len(run) == 1 else CLEAN
    else:
        is_all_that_happened = ending.error.category == CODE and len(ending.steps) == 1
        weight = CLEAN if len(run) == 1 and ending.passed and (is_all_that_happened or not ending.is_bug) else WEAK
    is_remote_sudo = any(re.search(r"\b(?:ssh|exec) .*\bsudo ", step.text) for step in run)
    if is_remote_sudo or (_named_a_missing_file(ending) and strongest < LIKELY):
        weight = min(weight, DOUBTFUL)
    return (*lines[:2], *run), weight


def _by_edit(ending: Ending, lines: list[Step]) -> Fix:
    error = ending.error
    if error.category in (USAGE, SYNTAX, ASSERTION, SUMMARY) or _named_a_missing_file(ending):
        return _NONE
    if any(_supplies_missing_code(ending, step.path) for step in lines):
        return _NONE
    config = tuple(step for step in lines if ending.is_config(step.path))
    if config and not (ending.is_bug and ending.edited_source):
        # `environment: 'jsdom'` goes into vitest.config.ts.
        return config, CLEAN if _is_clean(ending, config) and not ending.edited_source else WEAK
    # A small edit that echoes the error, such as `<Suspense>` for "should be wrapped in a suspense boundary".
    echoes = any(step.strength for step in lines)
    if echoes and _is_clean(ending, lines) and not ending.is_bug and not _is_the_task(ending, lines):
        return tuple(lines), CLEAN
    return tuple(lines), DOUBTFUL if echoes or not ending.is_bug else WEAK


def _is_clean(ending: Ending, lines: Sequence[Step]) -> bool:
    """A few new lines in one file, and nothing else."""
    is_small = len(ending.steps) <= _SMALL_EDIT and len({step.path for step in ending.steps}) == 1
    is_about_style = re.search(commands.ABOUT_FORMATTING, ending.error.line)
    return ending.passed and is_small and not is_about_style and all(step.how in (ADD, CHANGE) for step in lines)


def _is_the_task(ending: Ending, lines: list[Step]) -> bool:
    """Turning a test, a linter or the session's own script green is the work itself, unless set-up was missing."""
    failed = ending.retry.failed
    if inline_script(failed) or commands.script_path(failed) in ending.own_files:
        return ending.error.category != SETUP or not all(step.path in {*ending.own_files, ""} for step in lines)
    return goal(failed) in CHECKS and goal(failed) != "build" and ending.error.category != SETUP


def _named_a_missing_file(ending: Ending) -> bool:
    """Whether the failed call itself gave a path that was not there."""
    line, failed = ending.error.line, ending.retry.failed
    paths = (*picked(failed), *(word for word in failed.words[1:2] if word == invocation(failed).path))
    named = any(mentions(line, posixpath.basename(path)) for path in paths if not path.endswith("/activate"))
    return named and bool(re.search(_NO_SUCH_FILE, line))


def _supplies_missing_code(ending: Ending, path: str) -> bool:
    """Writing the module that a test imports is the task."""
    stem = posixpath.basename(path).partition(".")[0]
    is_new_source = path in ending.own_files and not edits.is_config(path)
    return is_new_source and path != commands.script_path(ending.retry.failed) and stem in words_of(ending.error.key)


def _lines(ending: Ending) -> list[Step]:
    """The lines most likely to matter. Of a large edit, only those that echo the error."""
    said = {word.lower() for word in words_of(f"{ending.error.line} {ending.error.key}") if len(word) > 3}
    said -= {"error", "exception"}

    def strength(step: Step) -> int:
        echoes = len({word.lower() for word in words_of(step.text)} & said)
        return min(echoes, 2) + int(edits.is_config(step.path))

    made = [step for step in dict.fromkeys(ending.steps) if step.how in EDITS and step.marks]
    lines = _removals_or_additions([step._replace(strength=strength(step)) for step in made], ending.error.names)
    if len(lines) > _LARGE_EDIT and not all(step.path in {*ending.own_files, ""} for step in lines):
        lines = [step for step in lines if step.strength > int(edits.is_config(step.path)) or step.how == CHANGE]
    best = sorted(lines, key=lambda step: -step.strength)[:_LARGE_EDIT]
    return [step for step in lines if step in best]


def _removals_or_additions(lines: list[Step], names: tuple[str, ...]) -> list[Step]:
    """What went matters only if nothing came, or if it took with it the name that the error is about."""
    added = [step for step in lines if step.how != REMOVE]
    naming = [step for step in lines if any(mentions(step.text, name) for name in names)]
    if naming and all(step.how == REMOVE for step in naming) and len(added) != 1:
        return naming
    return added or lines
