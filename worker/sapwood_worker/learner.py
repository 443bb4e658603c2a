"""Taking events from the queue into their projects' memory: each once, and in order."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sapwood import config, git, learning, outage, paths, projects, spool, trace
from sapwood.branches import current
from sapwood.errors import StoreError
from sapwood.model import Event
from sapwood.store.database import explain, set_meta, transaction
from sapwood.workspace import Connections, Workspace
from sapwood_worker import logs
from sapwood_worker.crashes import CrashGuard

BATCH_EVENTS = 200
TRIES = 2
LONGEST_RETRY_SECONDS = 60.0
_LOCK_WAIT_MILLISECONDS = 2000


class Stuck(NamedTuple):
    """A project whose database cannot be written. Its events wait, and other projects go on."""

    error: Exception
    retry_at: float
    wait: float


class Learner:
    def __init__(self, on_learned: Callable[[list[Event]], None]) -> None:
        self.stuck: dict[str, Stuck] = {}
        self._on_learned = on_learned
        self._connections = Connections()
        self._guard = CrashGuard(paths.run_dir() / "applying")

    def step(self) -> bool:
        """Apply what is queued now. True if anything was, since more may have arrived meanwhile."""
        by_project: dict[str, list[Path]] = {}
        for file in spool.waiting():
            by_project.setdefault(spool.project_of(file), []).append(file)
        self.stuck = {project: stuck for project, stuck in self.stuck.items() if project in by_project}
        if not by_project:
            outage.end()
        due = [name for name in by_project if name not in self.stuck or self.stuck[name].retry_at <= time.monotonic()]
        return sum(self._apply_project(name, by_project[name]) for name in due) > 0

    def retry_now(self) -> None:
        self.stuck = {project: stuck._replace(retry_at=0.0) for project, stuck in self.stuck.items()}

    def _apply_project(self, project_id: str, files: list[Path]) -> bool:
        try:
            while files:
                size = 1 if self._guard.suspects(files[0]) else BATCH_EVENTS
                self._apply_batch(project_id, files[:size])
                files = files[size:]
        except (StoreError, sqlite3.Error, OSError) as error:
            self._note_stuck(project_id, explain(error) if isinstance(error, sqlite3.Error) else error)
            return False
        self.stuck.pop(project_id, None)
        return True

    def _note_stuck(self, project_id: str, error: Exception) -> None:
        earlier = self.stuck.get(project_id)
        if earlier is None:
            logs.failure("learn", error)
        wait = min(earlier.wait * 2, LONGEST_RETRY_SECONDS) if earlier else 1.0
        self.stuck[project_id] = Stuck(error, time.monotonic() + wait, wait)

    def _apply_batch(self, project_id: str, files: list[Path]) -> None:
        project = projects.by_id(project_id)
        if project is None or self._guard.is_fatal(files[0]):
            trace.record(
                "learn", "An event was set aside: it " + ("ends the worker." if project else "has no project.")
            )
            for file in files:
                spool.set_aside(file)
            return
        db = self._connections.get(project)
        db.execute(f"PRAGMA busy_timeout = {_LOCK_WAIT_MILLISECONDS}")
        batch = _Batch(project, db)
        # The files are read under the write lock, which `forget` holds while it rewrites them.
        with self._guard.applying(files), transaction(db):
            failed = [file for file in files if not batch.apply(file)]
            set_meta(db, "last_write", time.time())
        for file in failed:
            spool.set_aside(file)
        for file in files:
            file.unlink(missing_ok=True)
        logs.log.info("learned", project=project_id, events=len(batch.events), set_aside=len(failed))
        self._on_learned(batch.events)


class _Batch:
    """The events of one transaction."""

    def __init__(self, project: projects.Project, db: sqlite3.Connection) -> None:
        self.events: list[Event] = []
        self._project, self._db = project, db
        self._places: dict[str, tuple[projects.Place, config.Config]] = {}

    def apply(self, file: Path) -> bool:
        """False if the event itself is at fault. A failure of the database is raised, and the event keeps its turn."""
        for _ in range(TRIES):
            try:
                with suppress(_Withdrawn), transaction(self._db):
                    event = _read(file)
                    learning.apply(self._workspace(event), event)
                    self.events.append(event)
                return True
            except Exception as error:
                if _is_store_failure(error) or not self._db.in_transaction:
                    raise
                failure = error
        logs.failure("learn", failure)
        return False

    def _workspace(self, event: Event) -> Workspace:
        if event.root not in self._places:
            # The folder may have been moved, or the worktree removed, since the event.
            root = next((Path(p) for p in (event.root, self._project.path) if Path(p).is_dir()), Path(event.root))
            checkout = git.find_checkout(root)
            place = projects.Place(self._project, root, checkout if checkout and checkout.root == root else None)
            self._places[event.root] = place, config.load(root).config
        place, settings = self._places[event.root]
        selection = current.select(self._db, place, event.branch, create=True, at=event.at)
        return Workspace(place, settings, self._db, selection)


class _Withdrawn(Exception):
    """`forget` removed the event while it waited."""


def _read(file: Path) -> Event:
    try:
        return spool.read(file)
    except FileNotFoundError:
        raise _Withdrawn from None


def _is_store_failure(error: Exception) -> bool:
    if isinstance(error, sqlite3.OperationalError):
        return any(sign in str(error) for sign in ("locked", "full", "I/O", "readonly", "unable to open"))
    return isinstance(error, StoreError) or type(error) is sqlite3.DatabaseError
