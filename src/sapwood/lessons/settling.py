"""Reading an episode: did the error go, and what made it go?"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from sapwood.lessons import commands, fixes, retries
from sapwood.lessons.changes import is_named, is_of_the_launcher
from sapwood.lessons.fixes import Ending
from sapwood.lessons.retries import Retry
from sapwood.lessons.steps import ADD, NAMED, REMOVE, RUN, Act, Step, marks_of
from sapwood.shell.calls import Call
from sapwood.shell.outcome import blamed, does_work
from sapwood.shell.programs import goal, invocation, is_read_only
from sapwood.shell.signature import Error
from sapwood.shell.toolchains import ASSERTION, CODE, OTHER, SETUP, SUMMARY, SYNTAX, USAGE
from sapwood.shell.words import mentions, words_of

# Past these, too much has happened to tell what fixed it.
MAX_ACTS = 40
MAX_SECONDS = 4 * 3600
_PATIENCE = 6  # working commands after which the agent has turned to other work
_ATTENTION = 4  # acts after which the same command that only looks is looking at something else
_FILTERS = ("grep", "egrep", "rg", "wc", "awk", "jq")


class Finding(NamedTuple):
    """What an episode shows. It is "open" until the goal is tried again."""

    state: Literal["open", "stayed", "further", "passed"] = "open"
    steps: tuple[Step, ...] = ()  # the fix, if one can be named
    weight: float = 0.0  # how much this one episode says for it
    tried: tuple[str, ...] = ()  # the marks of what was done, when the error stayed
    acts: int = 0  # how many it took
    is_final: bool = False  # nothing that happens later can change it


def settle(failing: Act, later: Sequence[Act]) -> Finding:
    """The finding about the first error of `failing`, given the acts that have followed it so far."""
    reader = _Reader(failing)
    in_time = [act for act in later if act.at - failing.at <= MAX_SECONDS][:MAX_ACTS]
    for count, act in enumerate(in_time, 1):
        reader.read(act)
        if reader.finding.is_final:
            return reader.finding._replace(acts=count)
    return reader.result()._replace(acts=len(later), is_final=len(in_time) == MAX_ACTS or len(in_time) < len(later))


class _Reader:
    def __init__(self, failing: Act) -> None:
        self.finding = Finding()
        self._failing, self._error = failing, failing.errors[0]
        self._suspects = blamed(failing.calls, self._error)[-4:]
        self._steps: list[Step] = []
        self._own_files = set(failing.own_files)
        self._acts = self._commands = 0
        self._has_mended = False  # a formatter was the first answer to a complaint about form, and found nothing left

    def result(self) -> Finding:
        """A formatter that passes is its own retry, and a step that the error asks for says a little without one."""
        named = [step for step in self._steps if step.how == RUN and step.strength == NAMED]
        if self.finding.state == "open" and named:
            return Finding("open", tuple(named[-1:]), fixes.PLAIN if self._has_mended else fixes.NEVER_RETRIED)
        return self.finding

    def read(self, act: Act) -> None:
        self._acts += 1
        self._steps += act.edits
        self._own_files.update(act.own_files)
        failed_now = blamed(act.calls, act.errors[0]) if act.errors else []
        for at, call in enumerate(act.calls):
            retry = self._retry(call, act) or self._in_its_place(act.calls, at)
            if retry:
                self._judge(retry, call, act, has_failed=call in failed_now, is_hidden=is_filtered(act.calls, at))
            if self.finding.is_final or (call in failed_now[-1:] and call.joint == "&&"):
                break
            did_its_part = call not in failed_now or goal(call) == "format" or "CONFLICT" in act.errors[0].line
            if retry is None and self._suspects and did_its_part:
                step = commands.step_of(call, act, self._failing, self._suspects[-1])
                is_clean = self._error.category == SETUP and not (self._steps or act.errors)
                self._has_mended |= is_clean and goal(call) == "format"
                self._steps += [step] if step else []
        self._commands += any(map(does_work, act.calls))

    def _retry(self, call: Call, act: Act) -> Retry | None:
        if (
            goal(call) == "format"
            and all(goal(failed) != "format" for failed in self._suspects)
            and self._error.category != USAGE
        ):
            return None
        if self._acts > _ATTENTION and all(map(is_read_only, self._suspects)):
            return None
        for failed in reversed(self._suspects):
            if retry := retries.same_command(failed, call, self._error):
                return retry
        if self.finding.weight >= fixes.CLEAN or self._commands > _PATIENCE:
            return None
        if any(commands.script_path(each) in self._own_files for each in (call, *self._suspects)):
            return None
        feeds = call.joint == "|" and any(
            each.program not in _FILTERS for each in act.calls[act.calls.index(call) + 1 :][:1]
        )
        is_all_its_own = all(step.how in (ADD, REMOVE) and not step.path for step in self._steps)  # its inline script
        is_next = self._acts <= 2 and is_all_its_own and not self.finding.steps and not feeds
        for failed in reversed(self._suspects):
            is_silent_file = act.is_silent and invocation(call).path in invocation(failed).targets
            if not is_silent_file and (retry := retries.other_command(failed, call, self._error, is_next=is_next)):
                return retry
        return None

    def _in_its_place(self, calls: Sequence[Call], at: int) -> Retry | None:
        before = self._failing.calls
        for feeder, failed in pairwise(before):
            if at and feeder.joint == "|" and failed in self._suspects and calls[at - 1] == feeder:
                return retries.other_stage(failed, calls[at], self._error)
        return None

    def _judge(self, retry: Retry, call: Call, act: Act, *, has_failed: bool, is_hidden: bool) -> None:
        ending = Ending(
            self._failing,
            retry,
            call,
            tuple(self._steps),
            not has_failed or _only_asserts(act, self._error),
            frozenset(self._own_files),
            self._commands > _PATIENCE,
        )
        if any(_is_same_error(self._error, each, self._steps) for each in act.errors):
            if not retry.is_other_command:
                self._stayed(ending)
        elif (retry.is_narrower and self._error.category != SETUP) or (
            is_hidden and not has_failed and not self._was_filtered(retry) and self._error.category != USAGE
        ):
            return
        elif not has_failed:
            self._conclude(ending, "passed", is_final=not retry.is_other_command and not retry.is_narrower)
        elif self._is_further(act.errors[0], retry):
            # A fix that only reveals the next missing thing is completed, or replaced, by what mends that.
            goes_on = act.errors[0].category == SETUP and self._error.category == SETUP
            if goes_on and any(map(is_of_the_launcher, retry.changes)):
                ending = ending._replace(retry=retry._replace(is_doubtful=True))
            elif retry.changes:
                goes_on = False
            self._conclude(ending, "further", is_final=not goes_on and not retry.is_other_command)

    def _stayed(self, ending: Ending) -> None:
        """What got further or round the error is kept, since the next episode starts with this very sighting."""
        if self.finding.state == "open":
            tried = marks_of([*self._steps, *fixes.changed_call(ending)])
            self.finding = Finding("stayed", tried=tuple(sorted(tried)))
        self.finding = self.finding._replace(is_final=True)

    def _conclude(self, ending: Ending, state: Literal["further", "passed"], *, is_final: bool) -> None:
        steps, weight = fixes.choose(ending)
        if ending.retry.is_narrower and weight < fixes.PLAIN:
            return
        if (steps and (weight >= self.finding.weight or not ending.retry.is_other_command)) or not self.finding.steps:
            self.finding = Finding(state, steps, weight)
        self.finding = self.finding._replace(is_final=is_final)

    def _was_filtered(self, retry: Retry) -> bool:
        return is_filtered(self._failing.calls, self._failing.calls.index(retry.failed))

    def _is_further(self, error: Error, retry: Retry) -> bool:
        """Whether the new error lies beyond the old one, and was not caused by the attempt itself."""
        if error.category in (ASSERTION, SUMMARY):
            return self._error.category in (USAGE, SETUP) or (error.category == ASSERTION and bool(error.key))
        if error.category in (SYNTAX, USAGE) or (retry.is_other_command and error.shape == self._error.shape):
            return False
        tool = invocation(retry.failed).tool
        if error.category == SETUP and is_named(self._error, tool) and mentions(error.key, tool) and retry.changes:
            return False  # the program is missing under its other name too
        if error.category == CODE:
            added = {word for step in self._steps if step.how == ADD for word in words_of(step.text)}
            return not added or (self._error.category != CODE and added.isdisjoint(error.names))
        return not any(mentions(error.line, change.new) for change in retry.changes)


def _only_asserts(act: Act, earlier: Error) -> bool:
    """Tests that could not start, and now run and fail, have got past the error."""
    return act.errors[0].category == ASSERTION and earlier.category in (USAGE, SETUP, OTHER)


def _is_same_error(old: Error, new: Error, steps: list[Step]) -> bool:
    """With only another name in it, it is still the same, unless a step dealt with the old name."""
    if old.key == new.key:
        return True
    was_dealt_with = any(mentions(step.text, name) for step in steps for name in old.names if name not in new.names)
    return old.shape == new.shape and old.wordy and not was_dealt_with


def is_filtered(calls: Sequence[Call], at: int) -> bool:
    """Whether the call's errors could not have shown, as in `make 2>&1 | grep warning`."""
    for before, call in zip(calls[at:], calls[at + 1 :], strict=False):
        if before.joint != "|":
            return before.joint == "||"
        if call.program in _FILTERS and not re.search(r"(?i)error|fail", " ".join(call.words)):
            return True
    return False
