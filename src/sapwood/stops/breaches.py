"""Which rules a call would break."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from glob import iglob
from pathlib import Path
from typing import NamedTuple

from sapwood import git
from sapwood.model import Event
from sapwood.projects import Place
from sapwood.shell.calls import Call, parse
from sapwood.stops import globs, runs, worktrees
from sapwood.stops.check import listed
from sapwood.stops.checked import Checked
from sapwood.stops.commands import as_call, matches
from sapwood.stops.writes import folder_of, removed_by, written_by

_DOES_NO_WORK = ("--help", "--version")


class Breach(NamedTuple):
    checked: Checked
    how: str  # a sentence for the agent
    occasion: str = ""  # tells two breaches by the same call apart


class Plan:
    """A command or edit that has not run yet."""

    def __init__(self, place: Place, event: Event) -> None:
        self._place, self._event = place, event
        self._calls = parse(event.command)

    def breaches(self, rules: Sequence[Checked]) -> list[Breach]:
        found = (self._forbidden(rule) or self._protected(rule) or self._premature(rule) for rule in rules)
        return [breach for breach in found if breach]

    def _forbidden(self, rule: Checked) -> Breach | None:
        for pattern in rule.check.forbid_command:
            # `uv run pytest` is no breach of "never run pytest, use uv run".
            allowed = [other for other in rule.instead if not matches(other, as_call(pattern))]
            for at, call in self._matching(pattern):
                if any(matches(other, call, self._branches[at]) for other in allowed):
                    continue
                if rule.rule.scope == "global" or self._root_of(call):
                    return Breach(rule, f"The call runs `{pattern}`.{_alternative(rule)}")
        return None

    def _protected(self, rule: Checked) -> Breach | None:
        for glob in rule.check.forbid_path:
            for path, inside in (*self._written, *self._removed_with_a_folder(glob)):
                if globs.covers(glob, path, inside and inside.path):
                    return Breach(rule, f"The call changes `{inside.path if inside else path}`.{_alternative(rule)}")
        return None

    def _premature(self, rule: Checked) -> Breach | None:
        for pattern in rule.check.before:
            for at, call in self._matching(pattern):
                root = self._root_of(call)
                if root is None or call.is_remote or matches("git push --delete", call):
                    continue
                steps = runs.recent(self._place.project.id, root, self._event.at)
                if missing := [each for each in rule.check.require if not self._has_passed(each, at, root, steps)]:
                    how = f"{listed(missing, 'and')} must have passed since the last edit. Run it first"
                    how += f", by itself or joined to `{pattern}` with `&&` and no pipe."
                    return Breach(rule, how, self._occasion(rule, steps))
        return None

    def _matching(self, pattern: str) -> Iterator[tuple[int, Call]]:
        return ((at, call) for at, call in enumerate(self._calls) if matches(pattern, call, self._branches[at]))

    @cached_property
    def _branches(self) -> list[str]:
        """The branch that is checked out for each call of git. Empty if the command may have left it."""
        branch, found = self._event.branch, []
        for call in self._calls:
            found.append(branch if branch and call.program == "git" and self._is_in_this_checkout(call) else "")
            if {"checkout", "switch"}.intersection(call.words[1:4]):
                branch = ""
        return found

    def _is_in_this_checkout(self, call: Call) -> bool:
        folder = folder_of(call, self._event.cwd)
        checkout = None if call.is_remote or "$" in folder else git.find_checkout(Path(os.path.realpath(folder)))
        return checkout is not None and checkout.root == self._place.root

    def _root_of(self, call: Call) -> Path | None:
        inside = worktrees.inside(self._place, folder_of(call, self._event.cwd))
        return inside.root if inside else None

    @cached_property
    def _written(self) -> list[tuple[str, worktrees.Inside | None]]:
        paths = [os.path.normpath(edit.path) for edit in self._event.edits]
        paths += [path for call in self._calls for path in written_by(call, self._event.cwd)]
        return [(path, worktrees.inside(self._place, path)) for path in dict.fromkeys(paths)]

    def _removed_with_a_folder(self, glob: str) -> Iterator[tuple[str, worktrees.Inside | None]]:
        """What `src/gen/` may cover in a folder that `rm -r src` takes away."""
        for folder in (path for call in self._calls for path in removed_by(call, self._event.cwd)):
            for name, rest in globs.folders_above(glob):
                if name == os.path.basename(folder) and (held := _first_in(folder, rest)):
                    yield held, worktrees.inside(self._place, held)

    def _has_passed(self, required: str, gate: int, root: Path, steps: Sequence[runs.Step]) -> bool:
        for at in reversed(range(gate)):
            call = self._calls[at]
            if _is_run_of(required, call) and self._guards(at, gate):
                return True
            if root in runs.edited_roots(self._place, call, self._event.cwd):
                return False
        for step in reversed(steps):
            if step.what == "edited":
                return False
            if any(_is_run_of(required, call) for call in parse(step.command)):
                return step.what == "passed"
        return False

    def _guards(self, at: int, gate: int) -> bool:
        """Whether the call at `gate` runs only if the one at `at` has passed."""
        call, following, command = self._calls[at], self._calls[at + 1], self._event.command
        if call.is_nested or (call.joint == "|" and "pipefail" not in command):
            return False
        if call.joint == "||" and following.program == "exit":
            return True
        if re.search(rf"\bif (?:! )?{re.escape(call.text)}", command):
            return True
        joints = {each.joint for each in self._calls[at:gate] if not each.is_nested}
        exits_on_error = re.search(r"\bset -[a-z]*e|\berrexit\b", command)
        return joints <= ({"&&", "|", ";"} if exits_on_error else {"&&", "|"})

    def _occasion(self, rule: Checked, steps: Sequence[runs.Step]) -> str:
        """The same commit after another pass or edit is no repeat. Other agents' edits must not trap this one."""
        for step in reversed(steps):
            if step.what == "edited" and step.agent == runs.agent_of(self._event):
                return step.hook
            calls = parse(step.command) if step.what == "passed" else ()
            if any(_is_run_of(required, call) for required in rule.check.require for call in calls):
                return step.hook
        return ""


def _first_in(folder: str, glob: str) -> str:
    name = next(iglob(glob, root_dir=folder, recursive=True), "")
    return name and os.path.join(folder, name)


def _is_run_of(required: str, call: Call) -> bool:
    return matches(required, call) and not any(word in _DOES_NO_WORK and word not in required for word in call.words)


def _alternative(rule: Checked) -> str:
    return f" Use {listed(rule.instead, 'or')} instead." if rule.instead else ""
