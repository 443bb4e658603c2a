"""The protocol that every transcript reader follows, and the table of readers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Protocol

from sapwood.hosts.fields import Json
from sapwood.hosts.transcripts import claude, codex, copilot, gemini
from sapwood.hosts.transcripts.lines import Lines
from sapwood.model import Event

_LINES_TO_RECOGNISE = 50
_TICK = 1e-5


class Reader(Protocol):
    PATTERNS: tuple[str, ...]  # where the transcripts lie under the host's own folder

    def recognises(self, record: Json) -> bool:
        """Whether only this host writes such a line."""

    def read(self, lines: Lines) -> Iterator[Event | None]:
        """The events, with their branches where the host notes them. Every reply is given as a stop."""


READERS: dict[str, Reader] = {"claude": claude, "codex": codex, "gemini": gemini, "copilot": copilot}


def host_of(path: Path) -> str | None:
    for record in islice(Lines(path), _LINES_TO_RECOGNISE):
        for host, reader in READERS.items():
            if reader.recognises(record):
                return host
    return None


def events(host: str, lines: Lines) -> Iterator[Event]:
    """A transcript's events. Their times always rise, so that a time says how far the transcript has been read."""
    undated, latest = lines.path.stat().st_mtime, 0.0
    found = (event._replace(at=lines.at or undated) for event in READERS[host].read(lines) if event and event.session)
    for event in _last_replies_only(found):
        latest = max(event.at, latest + _TICK)
        yield event._replace(at=latest, id=event.id or f"at-{latest}")


def _last_replies_only(found: Iterable[Event]) -> Iterator[Event]:
    """A reply ends the turn only if the agent does nothing more before the next prompt."""
    reply = None
    for event in found:
        if reply and event.type in ("start", "prompt"):
            yield reply
        reply = event if event.type == "stop" else None
        if not reply:
            yield event
    if reply:
        yield reply
