"""Putting a session's events together into turns. Call it inside a transaction, for every event in order."""

from __future__ import annotations

import re
import sqlite3

from sapwood.config import Config
from sapwood.facts.identity import FORGOTTEN, as_claim
from sapwood.learn import work
from sapwood.learn.commits import commit_made
from sapwood.learn.instructions import standing_instructions
from sapwood.model import DAY, REPO_FACT, Event, Memory
from sapwood.model.turn import Turn
from sapwood.shell.outcome import does_work, judge
from sapwood.store import forgotten, turn_starts, turns, work_notes
from sapwood.store.turn_starts import Source

# Characters kept from the start and from the end.
PROMPT_CHARS = (2000, 500)
REPLY_CHARS = (3000, 1000)
MOST_FILES = 50
MOST_COMMANDS = 8
MOST_COMMITS = 10
LONGEST_COMMAND = 200
LONGEST_PATH = 300
# Of a command that only saves or moves work, the commit says all that is worth knowing.
_ROUTINE = ("git", "sleep", "mkdir", "sapwood")
_SENTENCE = r"\w(?:[^.!?\n]|[.!?](?=\S))*[.!?]?"


def observe(db: sqlite3.Connection, event: Event, source: Source) -> None:
    """The stored turn is written only when the event adds something to it. `turns.index_keywords` ends a batch."""
    if not _is_of_interest(event):
        return
    if event.type in ("prompt", "stop"):
        event = event._replace(text=without_forgotten(db, event))
    if event.type == "prompt":
        is_kept = _begin(db, Turn("", event.session, event.host, event.branch, event.at, event.text), source)
    else:
        is_kept = _extend(db, event, source)
    if is_kept:
        work.observe(db, event)


def expire(db: sqlite3.Connection, config: Config, now: float) -> None:
    turns.expire(db, now - config.history_days * DAY, config.history_max_mb * 1_000_000)
    work_notes.expire(db, now)


def _is_of_interest(event: Event) -> bool:
    if event.type == "command":  # most only look around
        return "commit" in event.command or any(map(does_work, judge(event).calls))
    # A subagent's prompt, reply and plan are the model talking to itself.
    return event.type == "edit" or (event.type != "start" and not event.agent)


def _begin(db: sqlite3.Connection, turn: Turn, source: Source) -> bool:
    id = turn_starts.begin(db, turn.session, source, turn.at, turn.prompt)
    if id is not None:
        turns.add(db, turn._replace(id=id, prompt=_clipped(turn.prompt, *PROMPT_CHARS)))
    return id is not None


def _extend(db: sqlite3.Connection, event: Event, source: Source) -> bool:
    """False if the event belongs to a turn that was forgotten, or that the other source has."""
    current = turn_starts.current(db, event.session, source, event.at)
    if current is None and event.agent:
        return False
    if current is None:  # the prompt came before Sapwood was there, or the host does not report prompts
        blank = Turn("", event.session, event.host, event.branch, event.at)
        begun = _with(blank, event)
        return begun == blank or _begin(db, begun, source)
    id, is_own = current
    turn = turns.get(db, id) if is_own else None
    if turn and (extended := _with(turn, event)) != turn:
        turns.replace(db, turn, extended)
    return turn is not None


def _with(turn: Turn, event: Event) -> Turn:
    if event.type == "stop" and event.text.strip() not in turn.reply:
        # The agent stops again after a task in the background, or when a hook has sent it back to work.
        return turn._replace(reply=_clipped(f"{turn.reply}\n\n{event.text}".strip(), *REPLY_CHARS))
    if event.type == "edit":
        files = _joined(turn.files, [edit.path[-LONGEST_PATH:] for edit in event.edits], MOST_FILES)
        return turn._replace(files=files, branch=turn.branch if event.agent else event.branch)
    if event.type == "command":
        if commit := commit_made(event):
            return turn._replace(commits=_joined(turn.commits, [commit], MOST_COMMITS))
        if len(turn.commands) < MOST_COMMANDS and _is_worth_keeping(event):
            return turn._replace(commands=_joined(turn.commands, [event.command.strip()], MOST_COMMANDS))
    return turn


def _is_worth_keeping(event: Event) -> bool:
    """A command that passed and did more than look. A longer one is a script, which nobody would run again."""
    if event.exit_code or len(event.command) > LONGEST_COMMAND:
        return False
    outcome = judge(event)
    return outcome.passed and any(does_work(call) and call.program not in _ROUTINE for call in outcome.calls)


def _joined(known: tuple[str, ...], new: list[str], most: int) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*known, *new]))[:most]


def _clipped(text: str, head: int, tail: int) -> str:
    return text if len(text) <= head + tail else f"{text[: head - 3]}\n…\n{text[-tail:]}"


def without_forgotten(db: sqlite3.Connection, event: Event) -> str:
    """The event's text, less any sentence that states a fact which the user had Sapwood forget."""
    text = event.text
    if forgotten.is_empty(db):
        return text
    stated = [instruction.text for instruction in standing_instructions(text)] if event.type == "prompt" else []
    for sentence in [*re.findall(_SENTENCE, text), *stated]:
        fact = Memory("", REPO_FACT, sentence)
        if " " in sentence and (forgotten.holds(db, fact) or forgotten.holds(db, as_claim(fact))):
            text = re.sub(re.escape(sentence), FORGOTTEN, text, flags=re.IGNORECASE)
    return text
