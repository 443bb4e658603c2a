"""Reading transcripts into redacted events that are not known yet. For many, a child process reads ahead."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from multiprocessing.connection import Connection
from queue import Queue

from sapwood.backfill.find import Transcript, place_of
from sapwood.backfill.progress import Progress, TurnProgress
from sapwood.config import Config
from sapwood.errors import SapwoodError
from sapwood.hosts.transcripts.lines import Lines
from sapwood.hosts.transcripts.readers import events
from sapwood.model import Event
from sapwood.projects import Place
from sapwood.redact.events import MAX_NAME_CHARS, sanitize
from sapwood.runtime import error_log
from sapwood.runtime.child_process import Child, ChildEnded
from sapwood.store.database import connect
from sapwood.text import printable
from sapwood.workspace import Workspace

# The write lock is let go after this many, so that the worker and other commands get their turn.
BATCH_EVENTS = 100
# Below this, starting a process costs more than it saves.
READ_AHEAD_BYTES = 10_000_000
_BATCHES_AHEAD = 6
_BATCH_SECONDS = 600.0


@dataclass
class Batch:
    """Some events of one transcript, and what else was found on the way to them."""

    events: list[Event] = field(default_factory=list)
    bytes_read: int = 0  # of all transcripts so far
    branches: set[str] = field(default_factory=set)
    already_seen: set[str] = field(default_factory=set)  # sessions
    too_old: set[str] = field(default_factory=set)  # sessions, for history
    unknown_lines: int = 0
    problem: str = ""  # why the rest of the file was skipped


def batches(ws: Workspace, transcripts: Sequence[Transcript]) -> Iterator[Batch]:
    """What was new when it was read, which the caller must check again under the write lock."""
    if sum(transcript.size for transcript in transcripts) < READ_AHEAD_BYTES:
        yield from _read(ws.db, ws.place, ws.config, transcripts)
        return
    with closing(Child(__name__, os.environ, ".")) as child:
        try:
            answer = child.ask((ws.place, ws.config, transcripts), _BATCH_SECONDS)
            while isinstance(answer, Batch):
                yield answer
                answer = child.receive(_BATCH_SECONDS)
        except ChildEnded as ended:
            answer = f"Its process ended with status {ended.status}."
    if answer is not None:
        raise SapwoodError(f"Reading the transcripts failed. {answer} Run `sapwood backfill` again to go on.")


def main(parent: Connection) -> None:
    """The child's side. Its last message is None, or what went wrong."""
    place, config, transcripts = parent.recv()
    messages: Queue[Batch | str | None] = Queue(_BATCHES_AHEAD)

    def read() -> None:
        try:
            for batch in _read(connect(place.project.database, readonly=True), place, config, transcripts):
                messages.put(batch)
            messages.put(None)
        except Exception as error:  # the process's boundary
            error_log.record("backfill", error)
            messages.put(f"{error_log.describe(error)}; `sapwood doctor` shows more.")

    threading.Thread(target=read, daemon=True).start()
    while True:
        parent.send(messages.get())


def _read(db: sqlite3.Connection, place: Place, config: Config, transcripts: Sequence[Transcript]) -> Iterator[Batch]:
    progress, history, done = Progress(db, place.project.id), TurnProgress(db, config, time.time()), 0
    for transcript in transcripts:
        lines, batch = Lines(transcript.path), Batch()
        is_unlearned, is_wanted_by_history = progress.new_filter(), history.new_filter()
        try:
            for event in _in_project(place, transcript, lines):
                batch.branches.add(event.branch)
                is_new = is_unlearned(event)
                if not is_new:
                    batch.already_seen.add(event.session)
                if history.is_too_old(event):
                    batch.too_old.add(event.session)
                if (is_new or is_wanted_by_history(event)) and (sanitized := sanitize(event, config)):
                    batch.events.append(sanitized)
                if len(batch.events) == BATCH_EVENTS:
                    batch.bytes_read = done + lines.bytes_read
                    yield batch
                    batch = Batch()
        except OSError as error:
            batch.problem = f"{transcript.path}: {error.strerror}"
        done += transcript.size
        batch.bytes_read, batch.unknown_lines = done, lines.unknown
        yield batch


def _in_project(project: Place, transcript: Transcript, lines: Lines) -> Iterator[Event]:
    """The events that happened in this project, with their worktrees."""
    locate = lru_cache(maxsize=64)(partial(place_of, project))
    for event in events(transcript.host, lines):
        if transcript.foreign_root is not None:
            event = _moved(event, transcript.foreign_root, str(project.root))
        if place := locate(event.cwd):
            names = (event.session, event.agent, event.branch if place.checkout else "")
            session, agent, branch = (printable(name[:MAX_NAME_CHARS]) for name in names)
            yield event._replace(
                session=session, agent=agent, branch=branch, project=project.project.id, root=str(place.root)
            )


def _moved(event: Event, old: str, new: str) -> Event:
    """The event as if it had happened under `new`."""

    def move(path: str) -> str:
        return new + path.removeprefix(old) if old and (path + os.sep).startswith(old + os.sep) else path

    cwd = move(event.cwd) if old and event.cwd.startswith(old + os.sep) else new
    return event._replace(cwd=cwd, edits=tuple(edit._replace(path=move(edit.path)) for edit in event.edits))
