"""When each host last sent an event. The time is that of a file, so noting it costs no write to a database."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from sapwood import paths
from sapwood.files import open_private
from sapwood.model import Event


def note(events: Iterable[Event]) -> None:
    for host, at in {event.host: event.at for event in events if event.host.isalnum()}.items():
        descriptor = open_private(_folder() / host, os.O_WRONLY)
        os.utime(descriptor, (at, at))
        os.close(descriptor)


def last_events() -> dict[str, float]:
    return {file.name: file.stat().st_mtime for file in sorted(_folder().glob("*"))}


def _folder() -> Path:
    return paths.logs_dir() / "hosts"
