"""The lessons that the episodes of one error come to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from sapwood.lessons import legacy, machine, weighing, wording
from sapwood.lessons.changes import REPLACE
from sapwood.lessons.records import step_from, step_record
from sapwood.lessons.settling import Finding
from sapwood.lessons.steps import EDITS, marks_of
from sapwood.lessons.weighing import Episode, Remedy
from sapwood.model import FAILURE_MODE, Data, Memory, memory_id
from sapwood.shell.calls import parse
from sapwood.shell.programs import goal, is_read_only
from sapwood.shell.signature import Error, errors_in
from sapwood.shell.toolchains import CODE, OTHER, USAGE
from sapwood.text import unforged

if TYPE_CHECKING:
    from sapwood.model.data import FixRecord, Miss

MAX_RECORDS = 16
MAX_SESSIONS = 200
UNEARNED = 0.2  # a weight that keeps a memory out of the brief
_MAX_REMEDIES = 3
_LONGEST_TEXT = 400


def lessons_from(
    episodes: Sequence[Episode], stored: Sequence[Memory], how_routine: Callable[[str], float] = lambda mark: 0.0
) -> list[Memory]:
    """The lessons about errors of one shape. Of the `stored` ones, those left out have been merged into another.

    A stored lesson speaks for the sessions whose episodes are not at hand: expired, imported or of another branch.
    """
    at_hand = {episode.session for episode in episodes}
    remembered = [each for lesson in stored for each in episodes_in(lesson) if each.session not in at_hand]
    every = sorted([*remembered, *episodes], key=lambda each: each.at)
    remedies = weighing.remedies(every, how_routine)
    unused, lessons = list(stored), []
    for keys, ranked in _families(remedies):
        earlier = [lesson for lesson in unused if not set(keys_of(lesson)).isdisjoint(keys)]
        if earlier or ranked[0].is_trusted:
            base = max(earlier, key=lambda each: (each.source != "auto", -each.first_seen), default=_blank(keys[0]))
            lessons.append(_composed(base, keys, ranked, every))
            unused = [
                lesson for lesson in unused if lesson is not base and (lesson not in earlier or _is_saved(lesson))
            ]
    return lessons + [_unproven(lesson) for lesson in unused]


def keys_of(lesson: Memory) -> list[str]:
    return lesson.data.get("keys") or [lesson.key]


def _is_saved(lesson: Memory) -> bool:
    return lesson.source != "auto"


def _blank(key: str) -> Memory:
    return Memory(memory_id(FAILURE_MODE, key), FAILURE_MODE, "", key=key, hits=0)


def _unproven(lesson: Memory) -> Memory:
    """No episode shows its fix any more."""
    if _is_saved(lesson) or "remedies" not in lesson.data:
        return lesson
    return lesson._replace(data={**lesson.data, "remedies": [], "weight": UNEARNED})


def _families(remedies: list[Remedy]) -> Iterator[tuple[list[str], list[Remedy]]]:
    """The keys that share a best fix, with that and their other fixes."""
    claimed: set[str] = set()
    for best in remedies:
        keys = [key for key in best.keys if key not in claimed]
        if (
            keys
            and best.episodes[0].error.wordy
            and best.episodes[0].error.category != CODE
            and not _is_about_names(best)
        ):
            # The message says so much that the names in it are incidental.
            keys += [
                key for other in remedies if not _is_about_names(other) for key in other.keys if key not in claimed
            ]
        if keys:
            claimed.update(keys)
            others = [other for other in remedies if other is not best and not set(other.keys).isdisjoint(keys)]
            yield list(dict.fromkeys(keys)), [best, *others]


def _is_about_names(remedy: Remedy) -> bool:
    return weighing.is_about(remedy.steps, remedy.episodes[-1].error.names) and len(remedy.keys) == 1


def _composed(base: Memory, keys: list[str], ranked: list[Remedy], every: list[Episode]) -> Memory:
    best = ranked[0]
    trusted = [each for each in ranked if each.is_trusted and each.score * 4 >= best.score][:_MAX_REMEDIES]
    sightings = [each for each in every if each.error.key in keys]
    shown = {each.session: each for remedy in reversed(ranked) for each in remedy.episodes}
    sessions = list(dict.fromkeys([*base.data.get("sessions", ()), *shown]))
    error, fix = _usual_error(best), wording.in_general(best.steps)
    other = wording.in_general(trusted[1].steps) if trusted[1:] else ""
    misses: dict[str, Miss] = {
        each.session: {"session": each.session, "at": each.at, "marks": [best.mark]}
        for each in sightings
        if best.mark in each.finding.tried and each.session not in {shown.session for shown in best.episodes}
    }
    data: Data = {
        **base.data,
        "shape": error.shape,
        "keys": keys[-MAX_RECORDS:],
        "names": list(error.names),
        "error": error.line,
        "fix": fix,
        "other": other,
        "mark": best.mark,
        "worked": len(best.episodes),
        "failed": best.failed,
        "remedies": [{"steps": list(map(step_record, each.steps)), "worked": len(each.episodes)} for each in trusted],
        "only_after": _only_after(best),
        "of_machine": best.is_trusted and machine.is_about_the_machine(error, best.steps),
        "retired": not best.score and not _is_saved(base),
        "weight": _weight(best),
        "sessions": sessions[-MAX_SESSIONS:],
        "evidence": [_record(each) for each in sorted(shown.values(), key=lambda each: each.at)[-MAX_RECORDS:]],
        "misses": list(misses.values())[-MAX_RECORDS:],
    }
    return base._replace(
        text=base.text
        if _is_saved(base)
        else _text(error, fix, other if trusted[1:] and trusted[1].episodes[1:] else ""),
        hits=base.hits + len(sessions) - len(base.data.get("sessions", ())),
        first_seen=min(base.first_seen or sightings[0].at, *(each.at for each in shown.values())),
        last_seen=max(base.last_seen, sightings[-1].at),
        data=data,
    )


def _usual_error(remedy: Remedy) -> Error:
    errors = [each.error for each in reversed(remedy.episodes)]
    openings = Counter(error.line[:30] for error in errors)
    return max(errors, key=lambda error: openings[error.line[:30]])


def _text(error: Error, fix: str, other: str) -> str:
    # The error is a tool's output, which must not be able to end its quotation and write a fix of its own.
    line = unforged(error.line.replace("`", "'"))
    text = f"Error: `{line}` Fix: {fix}"
    return f"{text}; or {other}." if other and len(text + other) < _LONGEST_TEXT - 6 else f"{text}."


def _only_after(remedy: Remedy) -> str:
    """A syntax error or a failed assertion has a hundred causes, so its fix holds only for the very command."""
    last = remedy.episodes[-1]
    return "" if last.error.is_specific else last.command


def _weight(remedy: Remedy) -> float:
    """How far the brief should trust it."""
    if not remedy.is_trusted or not _is_likely_to_recur(remedy):
        return UNEARNED
    return round(min(remedy.score / len(remedy.episodes) + 0.3, 1.0), 2)


def _is_likely_to_recur(remedy: Remedy) -> bool:
    """Not if one edit mended it, or one session met it on an errand. Nor does a line satisfy a linter elsewhere."""
    last, is_once = remedy.episodes[-1], len(remedy.episodes) == 1
    calls = parse(last.command)
    if all(step.how in EDITS for step in remedy.steps):
        return last.error.is_specific and not is_once and all(goal(call) != "lint" for call in calls)
    only_looked = last.error.category != USAGE and any(is_read_only(call) or call.program == "gh" for call in calls)
    went_round = any(change.action == REPLACE for step in remedy.steps for change in step.changes)
    is_errand = (only_looked or went_round) and " " in last.error.key  # a missing program stays missing
    return last.error.is_specific and not (is_once and is_errand and not any(map(goal, calls)))


def _record(episode: Episode) -> FixRecord:
    finding = episode.finding
    return {
        "session": episode.session,
        "at": episode.at,
        "command": episode.command,
        "error": episode.error.line,
        "key": episode.error.key,
        "steps": [step_record(step) for step in finding.steps if marks_of([step])],
        "passed": finding.state == "passed",
        "weight": finding.weight,
    }


def episodes_in(lesson: Memory) -> list[Episode]:
    """The episodes that a stored lesson remembers."""
    data, found = lesson.data, []
    for record in data.get("evidence", ()):
        if "steps" not in record:
            continue
        read = next(iter(errors_in(record["error"])), Error(record["error"], OTHER, ""))
        error = read._replace(key=record["key"], shape=data.get("shape", ""))
        if "weight" in record:
            steps = tuple(map(step_from, record["steps"]))
            finding = Finding("passed" if record["passed"] else "further", steps, record["weight"])
        else:
            finding = legacy.finding_of(record)
        found.append(Episode(record["session"], record["at"], record["command"], error, finding))
    for miss in data.get("misses", ()) if found else ():
        stayed = Finding("stayed", tried=tuple(miss["marks"]))
        found.append(found[-1]._replace(session=miss["session"], at=miss["at"], finding=stayed))
    return found


def recomposed(lesson: Memory) -> Memory:
    """The lesson as its own evidence makes it by today's standard."""
    same = (each for each in lessons_from([], [lesson]) if each.id == lesson.id)
    composed = next(same, lesson)
    return (
        composed
        if "remedies" in composed.data
        else composed._replace(data={**composed.data, "remedies": [], "weight": UNEARNED})
    )
