"""Following each failure of a session until something gets past it."""

from __future__ import annotations

import posixpath
import re

from sapwood.learn import edits, fixes, keeping, retries, usage
from sapwood.learn.outcome import Outcome
from sapwood.learn.retries import Retry, job
from sapwood.learn.shell import Call
from sapwood.learn.signature import Error, readable
from sapwood.learn.state import MAX_FAILURES, MAX_STEPS, Failure, Hint, Session
from sapwood.learn.steps import ADD, RUN, Step, marks_of, mentions, words_of
from sapwood.learn.toolchains import CHECK, CODE, OTHER, SETUP, SLIP
from sapwood.learn.usage import Usage
from sapwood.model import Edit, Event
from sapwood.workspace import Workspace

# Past these, too much has happened to tell what fixed it.
_MAX_AGE = 20
_MAX_SECONDS = 4 * 3600
_MAX_CALLS = 4


def is_learnable(failure: Failure, now: float) -> bool:
    return failure.error.nature in (SETUP, OTHER, CODE) and failure.age <= _MAX_AGE and now - failure.at < _MAX_SECONDS


class Turn:
    """One command's effect on the session's failures. `calls` are those that do more than look or edit."""

    def __init__(self, ws: Workspace, event: Event, state: Session, outcome: Outcome, calls: list[Call]) -> None:
        self.ws, self.event, self.state, self.outcome = ws, event, state, outcome
        self.calls = calls
        self.suspects = _suspects(calls, outcome.errors[0]) if outcome.errors else []

    def see(self, call: Call) -> None:
        """Take the call as a retry of each failure that it is one of, and as a step towards the others."""
        may_have_failed = bool(self.suspects) and self.calls.index(call) >= self.calls.index(self.suspects[0])
        for failure in list(self.state.failures):
            retry = retries.compare(failure, call)
            if retry and self._is_own_stand_in(retry, call):
                continue
            if retry is None:
                if not may_have_failed or (call != self.suspects[-1] and len(self.suspects) > 1):
                    self._take_step(failure, call)
            elif retry.marks or retry.is_typo or retry.failed == failure.calls[-1]:
                if not self.suspects or self.calls.index(call) <= self.calls.index(self.suspects[-1]):
                    self._settle(failure, retry, call)

    def finish(self) -> None:
        """Open the command's own failure, unless it is one that is open already."""
        for failure in self.state.failures:
            failure.age += 1
        if not self.suspects:
            return
        told = self.ws.memories.get(self.event.told[0]) if self.event.told else None
        errors = self.outcome.errors
        error = next((error for error in errors if told and error.shape == told.data.get("shape")), errors[0])
        same = next((failure for failure in self.state.failures if failure.error.key == error.key), None)
        if same and error.nature != CHECK:
            self.state.failures.remove(same)
        with_checks = error.nature != SETUP and any(each.nature == CHECK for each in errors)
        calls = [_bounded(call) for call in self.suspects[-_MAX_CALLS:]]
        failure = Failure(error, calls, _context(self.event.output, error), self.event.at, with_checks)
        failure.hint = Hint(told.id, told.data.get("mark", ""), self.event.at) if told else same and same.hint
        self.state.failures = [*self.state.failures, failure][-MAX_FAILURES:]

    def _is_own_stand_in(self, retry: Retry, call: Call) -> bool:
        """A script of the session's own, or a test file run by itself in silence, is no other way to run the tests."""
        is_silent_file = not self.event.output.strip() and job(call.words).tool in " ".join(retry.failed.words)
        return retry.is_other_tool and (self._script(call) in self.state.written or is_silent_file)

    def _script(self, call: Call) -> str:
        return posixpath.normpath(posixpath.join(call.folder, job(call.words).path))

    def _take_step(self, failure: Failure, call: Call) -> None:
        if not is_learnable(failure, self.event.at) or call in failure.calls:
            return
        if self._script(call) in self.state.written:
            return
        step = fixes.step_of(call, failure)
        if step:
            add_steps(failure, [step])
        if step and step.how == RUN:
            failure.changes = [*failure.changes, (self.state.at, self.event.at)][-_MAX_AGE:]

    def _settle(self, failure: Failure, retry: Retry, call: Call) -> None:
        if not is_learnable(failure, self.event.at):
            self.state.failures.remove(failure)
            return
        old_script, new_script = retries.script_of(retry.failed), retries.script_of(call)
        if old_script != new_script:
            add_steps(failure, edits.steps_of(Edit("", old_script, new_script)))
        attempt = {*retry.marks, *marks_of(failure.steps)}
        if any(error.key == failure.error.key for error in self.outcome.errors):
            self._feed_back(failure, attempt, worked=False)
        elif self.outcome.passed or self._got_further(failure, retry, call):
            self.state.failures.remove(failure)
            self._feed_back(failure, attempt, worked=True)
            self._learn(failure, retry, call)

    def _got_further(self, failure: Failure, retry: Retry, call: Call) -> bool:
        """Whether the new error lies beyond the old one, and was not caused by the attempt itself."""
        error = self.outcome.errors[0]
        if call not in self.suspects:
            return True
        if error.nature == SLIP or (error.nature == CODE and failure.error.nature == CODE):
            return False
        if error.nature == CHECK:
            return bool(error.key)
        tried = [mark.rpartition(" ")[2] for mark in retry.marks]
        if error.nature == CODE:
            tried = [word for step in failure.steps if step.how == ADD for word in words_of(step.text)]
            return not set(tried) & set(error.names)
        is_missing_too = retry.is_other_tool and error.shape == failure.error.shape
        return not is_missing_too and not any(mentions(error.line, word) for word in tried)

    def _feed_back(self, failure: Failure, attempt: set[str], *, worked: bool) -> None:
        hint = failure.hint
        if hint is None or hint.mark not in attempt:
            return
        usage.add(self.ws.db, hint.at, Usage(followed=not hint.followed, passed=worked and self.outcome.passed))
        hint.followed = True
        if not worked:
            miss = {"session": self.event.session, "at": self.event.at, "marks": [hint.mark]}
            keeping.note_miss(self.ws, hint.memory, miss)

    def _learn(self, failure: Failure, retry: Retry, call: Call) -> None:
        if not failure.steps and not retry.marks:
            return
        fix = fixes.choose(failure, retry, call, self.state.written, keeping.known_marks(self.ws, failure.error))
        if fix is None:
            return
        record = {
            "session": self.event.session,
            "at": self.event.at,
            "command": fixes.spelled(retry.failed),
            "error": failure.error.line,
            "key": failure.error.key,
            "steps": [{**step._asdict(), "marks": list(step.marks)} for step in fix.steps],
            "passed": self.outcome.passed,
            "doubtful": fix.is_scratch and failure.error.nature != SETUP,
        }
        keeping.keep(self.ws, failure, fix, record, self.state.written)


def add_steps(failure: Failure, steps: list[Step]) -> None:
    failure.steps = [*failure.steps, *steps][-MAX_STEPS:]


def _suspects(calls: list[Call], error: Error) -> list[Call]:
    """The calls that may have raised the error: the one that it names, or else all but the plainly harmless."""
    for name in (lambda call: job(call.words).verb.rpartition(" ")[2], lambda call: job(call.words).tool):
        named = [call for call in calls if mentions(error.line, name(call))]
        if len(named) == 1:
            return named
    return [call for call in calls if not re.fullmatch("export|unset|mkdir|touch", call.words[0])] or calls


def _bounded(call: Call) -> Call:
    return call._replace(
        words=tuple(word[:4000] for word in call.words[:60]), text=call.text[:4000], stdin=call.stdin[:4000]
    )


def _context(output: str, error: Error) -> str:
    text = readable(output)
    start = max(text.find(error.line[:40]), 0)
    return text[start : start + 600]
