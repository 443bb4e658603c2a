"""The turns in which Sapwood has asked the agent to save a rule, each kept as its redacted prompt until it ends."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from sapwood import paths
from sapwood.errors import SapwoodError
from sapwood.files import remove_older, write_atomic
from sapwood.model import Event
from sapwood.runtime import queue

LONGEST_TURN_SECONDS = 3600.0  # a session that is killed reports no end


def begin(prompt: Event) -> None:
    write_atomic(_file(prompt), queue.encode(prompt), sync=False)


def end(event: Event) -> None:
    _file(event).unlink(missing_ok=True)


def share_worktree(prompt: Event) -> None:
    """Another session is at work there, so the worktree no longer tells whose call it is.

    This also disarms a turn whose end was never reported, as after an interrupt or a kill.
    """
    for asked in _prompts(prompt.project):
        if asked.root == prompt.root:
            begin(asked._replace(root=""))


def under_way(project: str, now: float) -> list[Event]:
    return [prompt for prompt in _prompts(project) if abs(now - prompt.at) < LONGEST_TURN_SECONDS]


def mask(project: str, masked: Callable[[str], str]) -> None:
    """The turn goes on, since an agent may forget one rule and then save the one that replaces it."""
    for prompt in _prompts(project):
        begin(prompt._replace(text=masked(prompt.text)))


def drop_sessions(project: str, sessions: Collection[str]) -> None:
    for prompt in _prompts(project):
        if prompt.session in sessions:
            end(prompt)


def drop_all(project: str) -> None:
    for file in _folder().glob(f"{project}-*"):
        file.unlink(missing_ok=True)


def expire(now: float) -> None:
    remove_older(_folder(), now - LONGEST_TURN_SECONDS)


def _prompts(project: str) -> list[Event]:
    found = []
    for file in _folder().glob(f"{project}-*.json"):
        with suppress(FileNotFoundError, ValueError, SapwoodError):  # it has just ended, or a crash left it empty
            found.append(queue.read(file))
    return found


def _file(event: Event) -> Path:
    return _folder() / f"{event.project}-{zlib.crc32(f'{event.host} {event.session}'.encode()):08x}.json"


def _folder() -> Path:
    return paths.run_dir() / "asked"
