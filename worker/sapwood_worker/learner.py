"""Taking events from the queue into their projects' memory: each once, and in order."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sapwood import paths, projects
from sapwood.errors import StoreError
from sapwood.learn.apply import apply_batch
from sapwood.model import PROBE_SESSION, Event
from sapwood.runtime import error_log, outage, queue
from sapwood.store.database import explain, set_meta
from sapwood.workspace import Connections
from sapwood_worker import logs
from sapwood_worker.crashes import CrashGuard

BATCH_EVENTS = 200
LONGEST_RETRY_SECONDS = 60.0
_LOCK_WAIT_MILLISECONDS = 2000


class Stuck(NamedTuple):
    """A project whose database cannot be written. Its events wait, and other projects go on."""

    error: Exception
    retry_at: float
    wait: float


class _Queued(NamedTuple):
    events: dict[Path, Event]
    unreadable: dict[Path, Exception]


class Learner:
    def __init__(self, on_learned: Callable[[list[Event]], None]) -> None:
        self.stuck: dict[str, Stuck] = {}
        self._on_learned = on_learned
        self._connections = Connections()
        self._guard = CrashGuard(paths.run_dir() / "applying")

    def step(self) -> bool:
        """Apply what is queued now. True if anything was, since more may have arrived meanwhile."""
        by_project: dict[str, list[Path]] = {}
        for file in queue.waiting():
            by_project.setdefault(queue.project_of(file), []).append(file)
        self.stuck = {project: stuck for project, stuck in self.stuck.items() if project in by_project}
        if not by_project:
            outage.end()
        due = [name for name in by_project if name not in self.stuck or self.stuck[name].retry_at <= time.monotonic()]
        return sum(self._apply_project(name, by_project[name]) for name in due) > 0

    def retry_now(self) -> None:
        self.stuck = {project: stuck._replace(retry_at=0.0) for project, stuck in self.stuck.items()}

    def _apply_project(self, project_id: str, files: list[Path]) -> bool:
        # What follows from learning is told once, at the end, so that it does not compete with a backlog.
        latest: dict[tuple[str, str, str], Event] = {}
        try:
            while files:
                size = 1 if self._guard.suspects(files[0]) else BATCH_EVENTS
                for event in self._apply_batch(project_id, files[:size], is_last=len(files) <= size):
                    if not event.session.startswith(PROBE_SESSION):
                        latest[event.root, event.host, event.type] = event
                files = files[size:]
        except (StoreError, sqlite3.Error, OSError) as error:
            self._note_stuck(project_id, explain(error) if isinstance(error, sqlite3.Error) else error)
            return False
        finally:
            self._on_learned(sorted(latest.values(), key=lambda event: event.at))
        self.stuck.pop(project_id, None)
        return True

    def _note_stuck(self, project_id: str, error: Exception) -> None:
        earlier = self.stuck.get(project_id)
        if earlier is None:
            logs.failure("learn", error)
        wait = min(earlier.wait * 2, LONGEST_RETRY_SECONDS) if earlier else 1.0
        self.stuck[project_id] = Stuck(error, time.monotonic() + wait, wait)

    def _apply_batch(self, project_id: str, files: list[Path], *, is_last: bool) -> list[Event]:
        project = projects.by_id(project_id)
        if project is None or self._guard.is_fatal(files[0]):
            error_log.record(
                "learn", "An event was set aside: it " + ("ends the worker." if project else "has no project.")
            )
            for file in files:
                queue.set_aside(file)
            return []
        db = self._connections.get(project)
        db.execute(f"PRAGMA busy_timeout = {_LOCK_WAIT_MILLISECONDS}")
        taken = _Queued({}, {})

        def take() -> list[Event]:
            nonlocal taken
            taken = _read(files)  # again, under the write lock, which `forget` holds while it rewrites them
            set_meta(db, "last_write", time.time())
            return list(taken.events.values())

        with self._guard.applying(files):
            batch = apply_batch(db, project, _read(files).events.values(), take, is_last=is_last)
        read = list(taken.events)
        failed = taken.unreadable | {read[position]: error for position, error in batch.failed.items()}
        for file, error in failed.items():
            logs.failure("learn", error)
            queue.set_aside(file)
        for file in files:
            file.unlink(missing_ok=True)
        logs.info("learned", project=project_id, events=len(batch.learned), set_aside=len(failed))
        return [event for file, event in taken.events.items() if file not in failed]


def _read(files: list[Path]) -> _Queued:
    found = _Queued({}, {})
    for file in files:
        try:
            found.events[file] = queue.read(file)._replace(number=queue.number_of(file))
        except FileNotFoundError:  # `forget` removed it while it waited
            continue
        except Exception as error:
            found.unreadable[file] = error
    return found
