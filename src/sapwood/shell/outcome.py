"""Whether a command failed, whatever its exit status says, and which call is to blame."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from sapwood.model import Event
from sapwood.shell.calls import Call, parse
from sapwood.shell.programs import CHECKS, goal, invocation, is_read_only
from sapwood.shell.signature import Error, errors_in, readable
from sapwood.shell.toolchains import ASSERTION, CODE, OTHER, SETUP, SYNTAX, USAGE
from sapwood.shell.words import mentions
from sapwood.text import one_line

_STOPPED = (124, 130, 137, 143, -2, -9, -15)
_NOT_RUN = (
    r"(?i)user (?:doesn't want to|rejected|denied|declined|cancell?ed)|(?:rejected|denied|interrupted) by (?:the )?user"
    r"|permission (?:to use|for this) \w+|requires approval|<tool_use_error>|hook error|running in background"
)
_NOT_THE_PROJECTS_DOING = (
    r"(?im)^KeyboardInterrupt|command timed out|rate limit(?:ed| exceeded| reached)|too many requests"
    r"|please (?:log|sign) ?in|not logged in|\bauth login|please run /login"
)
_ALL_WELL = (
    r"(?im)\b0 (?:failures|fail(?:ed)?)\b|\b\d+ (?:passed|passing)\b|^(?:OK|PASS)\b|\bBUILD SUCCESS|\bbuild succeeded"
)
_GAVE_UP = (
    r"(?m)^\W{0,4}(?:[\w./-]+: )?(?:ERROR\b|FATAL\b|(?i:cannot|could not|unable to|failed to) )"
    r"|(?i:^exit(?: code| status)?[:= ]+[1-9]\d*$|^usage: |\(HTTP [45]\d\d\)$)"
)
# In a few lines, and only there, these words are no chance.
_IS_STUCK = (
    r"(?im)\b(?:unable to|could ?n.t|cannot|is required|must (?:be|first)"
    r"|(?:is|are) not (?:installed|set|running|supported|allowed)|was replaced by|try again|to fix)\b"
    r"|^ *(?:error|no matching|invalid)\b|\berror: "
)
# They end many a good command.
_STATUS_REPORT = r"(?m)^(?:nothing (?:added )?to commit|no changes added to commit|Found .* fixed, 0 remaining).*"
_NOT_THERE = r"(?i)\bpath '|no such file|\bno [^:]{0,40}(?:found|reported)|bad (?:object|revision)|404"
_QUOTES_OTHERS = r"logs?|show|diff|grep|--log.*"
_BRIEF = 600
_LAST_LINES = 8
_SHELL_SPEAKS = r"(?:\S*sh|\(eval\)):"
_FILE_CHORES = ("rm", "rmdir", "mv")


class Outcome(NamedTuple):
    calls: tuple[Call, ...] = ()
    errors: tuple[Error, ...] = ()  # the most telling first
    judged: bool = True  # false for a probe, an interrupt or a refusal

    @property
    def passed(self) -> bool:
        return self.judged and not self.errors


def judge(event: Event) -> Outcome:
    if event.interrupted or event.exit_code in _STOPPED:
        return Outcome(judged=False)
    return _judge(event.command, event.output, event.exit_code)


# The worker judges each command for its hint, and a moment later to learn from it.
@lru_cache(maxsize=128)  # a batch of backfill, which goes through its events twice
def _judge(command: str, output: str, exit_code: int | None) -> Outcome:
    if len(output) < 2000 and re.search(_NOT_RUN, output[:300]):
        return Outcome(judged=False)
    calls = tuple(call for call in parse(command) if not call.is_nested)
    working = [call for call in calls if does_work(call)]
    if not working:
        errors = _complaints(calls, output) or _refusal(calls, output, exit_code)
        return Outcome(calls, tuple(errors), judged=bool(errors) or not exit_code)
    if exit_code:
        errors = errors_in(output) or [Error(f"exit code {exit_code}", ASSERTION, "")]
    else:
        after = calls[calls.index(working[0]) : -1]
        errors = _behind_success(output, exit_code is None or any(call.joint != "&&" for call in after))
    if errors and re.search(_NOT_THE_PROJECTS_DOING, output[-600:]):
        return Outcome(calls, judged=False)
    return Outcome(calls, tuple(errors))


def does_work(call: Call) -> bool:
    return call.program not in _FILE_CHORES and not is_read_only(call)


def _complaints(calls: Sequence[Call], output: str) -> list[Error]:
    """A command that only looks prints other people's errors, so only one about its own words counts."""
    opening = output[:300]
    if not re.search(
        r"(?i)option|flag|argument|found|usage|invalid|illegal|unrecogni|required|cd:|field|^sed: 1", opening
    ):
        return []
    speakers = "|".join(
        [_SHELL_SPEAKS, "(?i:error|fatal|unknown)", *(rf"(?:\S*/)?{re.escape(call.program)}:" for call in calls)]
    )
    lines = [line for line in readable(opening).split("\n")[:3] if re.match(speakers, line)]
    has_usage = re.search(r"(?im)^usage: ", output[:1000]) is not None
    errors = errors_in("\n".join(lines), failed=has_usage)
    probes_a_version = any("--version" in call.words or call.program == "which" for call in calls)
    return [
        error._replace(category=USAGE) if has_usage else error
        for error in errors[:1]
        if has_usage or error.category == USAGE or (error.category == SETUP and not probes_a_version)
    ]


def _refusal(calls: Sequence[Call], output: str, exit_code: int | None) -> list[Error]:
    """A client that could not look at all, as `docker ps` cannot with no daemon. It says so first, and little else."""
    clients = [call for call in calls if invocation(call).verb or call.is_remote]
    if len(clients) != 1 or len(output) > _BRIEF:
        return []
    quotes_others = any(re.fullmatch(_QUOTES_OTHERS, word) for word in clients[0].words)
    if not exit_code and (quotes_others or (exit_code == 0 and clients[0].joint != "|")):
        return []
    errors = errors_in(output, failed=bool(exit_code) and calls[-1] is clients[0])[:1]
    is_first = bool(errors) and one_line(readable(output)).startswith(errors[0].line[:30])
    is_telling = is_first and errors[0].category in (USAGE, SETUP, OTHER) and not re.search(_NOT_THERE, errors[0].line)
    return errors if is_telling and not re.search(_NOT_THE_PROJECTS_DOING, output) else []


def _behind_success(output: str, status_is_hidden: bool) -> list[Error]:
    """A real exit 0 is doubted only for how the output ends, as when a script prints an exception that it caught."""
    text = re.sub(_STATUS_REPORT, "", readable(output))
    ending = "\n".join(text.rsplit("\n", _LAST_LINES)[-_LAST_LINES:])
    if re.search(_ALL_WELL, ending) and not re.search(r"(?im)\b[1-9]\d* (?:fail|error)|^FAIL", ending):
        return []
    if status_is_hidden:
        gave_up = re.search(_GAVE_UP, "\n".join(ending.split("\n")[-3:]))
        return errors_in(text, failed=bool(gave_up or (text == ending and re.search(_IS_STUCK, text))))
    return [error for error in errors_in(ending, failed=False) if error.category not in (ASSERTION, SYNTAX)]


def blamed(calls: Sequence[Call], error: Error) -> list[Call]:
    """The calls that may have raised the error: those whose words it names, or else all that do more than look."""
    line = " ".join([error.line, *error.particulars])
    folders = tuple(f"{each}/" for each in error.particulars)

    def naming(call: Call) -> int:
        names = {call.program, *(wrapper.words[0] for wrapper in call.wrappers)}
        arguments = {word.partition("=")[0] if word[:1] == "-" else word for word in call.words[1:] if len(word) > 1}
        is_named = any(line.startswith(f"{name}:") or mentions(error.key, name.lower()) for name in names)
        is_named = is_named or any(f"={each}" in call.typed for each in error.particulars)  # zsh drops the first `=`
        return 2 * is_named + any(mentions(line, word) or word.startswith(folders) for word in arguments)

    working = [call for call in calls if does_work(call) and call.program not in ("export", "unset", "mkdir", "touch")]
    if error.category in (ASSERTION, CODE, SYNTAX) and any(goal(call) in CHECKS for call in working):
        working = [call for call in working if goal(call) != "install"]
    is_rejected = error.category == USAGE or re.match(_SHELL_SPEAKS, error.line)
    may_be_rejected = [call for call in calls if call.program != "echo" or error.is_about_expansion]
    candidates = working if working and not is_rejected else may_be_rejected
    best = max(map(naming, candidates), default=0)
    if best:
        named = [call for call in candidates if naming(call) == best]
        # What an environment was to be loaded for may do without it.
        return working if named[-1].program in ("source", ".") and named[-1] in working else named
    fed = [call for feeder, call in pairwise(calls) if feeder.joint == "|"]
    return working or [call for call in candidates if call not in fed] or candidates
