"""Weighing a lesson's evidence, so that what the fixes share comes first and one task's particulars drop out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sapwood.learn.steps import ADD, CHANGE, LIFT, REMOVE, RUN, USE, Step, marks_of, words_of
from sapwood.text import one_line

Record = Mapping[str, Any]
_MISSES_THAT_RETIRE = 2
_MAX_SHOWN = 3
_PHRASES = {
    RUN: "run {text}",
    USE: "use {text}",
    ADD: "add {text}",
    LIFT: "move {text} earlier",
    REMOVE: "remove {text}",
    CHANGE: "edit {path}",
}


class Approach(NamedTuple):
    """One way to fix an error: the evidence that shares `mark`, and the attempts with that mark that failed."""

    mark: str
    evidence: list[Record]
    misses: list[Record]

    @property
    def is_retired(self) -> bool:
        last_success = max(each["at"] for each in self.evidence)
        return sum(miss["at"] >= last_success for miss in self.misses) >= _MISSES_THAT_RETIRE


def steps_in(record: Record) -> list[Step]:
    return [Step(**{**step, "marks": tuple(step["marks"])}) for step in record["steps"]]


def approaches(evidence: Sequence[Record], misses: Sequence[Record]) -> list[Approach]:
    """The ways that have worked, best first."""
    found = []
    remaining = [(record, steps_in(record)) for record in evidence]
    while remaining:
        mark = _leading_mark([steps for _, steps in remaining])
        agreeing = [record for record, steps in remaining if mark in marks_of(steps)]
        found.append(Approach(mark, agreeing, [miss for miss in misses if mark in miss["marks"]]))
        remaining = [(record, steps) for record, steps in remaining if mark not in marks_of(steps)]
    return sorted(found, key=lambda way: (way.is_retired, len(way.misses) - len(way.evidence), -way.evidence[-1]["at"]))


def _leading_mark(fixes: list[list[Step]]) -> str:
    """The mark in most fixes. Among equals the likeliest wins, then the longest, since long names are rare ones."""
    votes = Counter(mark for steps in fixes for mark in marks_of(steps))
    strength = {mark: 0 for mark in votes}
    for step in (step for steps in fixes for step in steps):
        for mark in step.marks:
            strength[mark] = max(strength[mark], step.strength)
    return max(votes, key=lambda mark: (votes[mark], strength[mark], len(mark), mark))


def wording(way: Approach, limit: int) -> str:
    """The most typical fix of the approach, without what only that session needed."""
    fixes = [steps_in(record) for record in way.evidence]
    votes = Counter(mark for steps in fixes for mark in marks_of(steps))
    majority = len(fixes) // 2 + 1

    def shared(steps: list[Step]) -> list[Step]:
        return [step for step in steps if any(votes[mark] >= majority for mark in step.marks)]

    typical = max(reversed(fixes), key=lambda steps: sum(votes[mark] >= majority for mark in marks_of(steps)))
    steps = list({step.marks: _generalised(step, fixes, majority) for step in reversed(shared(typical))}.values())[::-1]
    by_worth = sorted(steps, key=lambda step: (way.mark not in step.marks, -step.strength))
    for count in range(min(len(steps), _MAX_SHOWN), 0, -1):
        text = _sentence([step for step in steps if step in by_worth[:count]])
        if len(text) <= limit:
            break
    return one_line(text, limit)


def _generalised(step: Step, fixes: list[list[Step]], majority: int) -> Step:
    peers = [[other for other in steps if set(other.marks) & set(step.marks)] for steps in fixes]
    path = step.path if sum(any(other.path == step.path for other in some) for some in peers) >= majority else ""
    if step.how in (RUN, USE):
        seen = Counter(word for some in peers for word in {word for other in some for word in other.text.split()})
        words = [
            word if seen[word] >= majority or place == 0 or _is_marked(word, step) else "…"
            for place, word in enumerate(step.text.split())
        ]
        return step._replace(text=re.sub(r"…(?: …)+", "…", " ".join(words)))
    seen = Counter(word for some in peers for word in {word for other in some for word in words_of(other.text)})

    def arguments(found: re.Match[str]) -> str:
        return found[0] if any(seen[word] >= majority for word in words_of(found[0])) else "(…)"

    return step._replace(
        text=re.sub(r"\([^()]*[^\W\d]{2}[^()]*\)", arguments, step.text), path=path or step.path * (step.how == CHANGE)
    )


def _is_marked(word: str, step: Step) -> bool:
    name = word.partition("=")[0].removeprefix("./")
    return any(name in mark.split()[1:] for mark in step.marks)


def _sentence(steps: list[Step]) -> str:
    """Neighbouring lines of one file share a clause."""
    groups: list[list[Step]] = []
    for step in steps:
        if groups and (groups[-1][0].how, groups[-1][0].path) == (step.how, step.path):
            groups[-1].append(step)
        else:
            groups.append([step])
    clauses = []
    for first, *rest in groups:
        text = " and ".join(f"`{step.text}`" for step in (first, *rest))
        place = f" in {first.path}" if first.path and first.how != CHANGE else ""
        clauses.append(_PHRASES[first.how].format(text=text, path=first.path) + place)
    return ", then ".join(clauses)
