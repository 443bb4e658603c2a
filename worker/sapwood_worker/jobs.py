"""The worker's background work: learning, keeping worktrees reconciled, and indexing."""

from __future__ import annotations

import ctypes
import gc
import os
import threading
import time
from pathlib import Path

from sapwood import config, projects
from sapwood.branches import current
from sapwood.capture import before_tool
from sapwood.errors import IndexUnavailable, ModelUnavailable
from sapwood.health import activity
from sapwood.model import Event
from sapwood.runtime import launch
from sapwood.workspace import Connections, Workspace, git_branch
from sapwood_worker import upkeep
from sapwood_worker.job_queue import JobQueue
from sapwood_worker.learner import Learner
from sapwood_worker.vectors import VectorService
from sapwood_worker.watcher import Watcher

MAX_FOLLOWED = 32
# A Chroma server may be down for hours.
INDEX_RETRY_SECONDS = (1.0, 5.0, 15.0, *(60.0,) * 600)
_CLOSE_SECONDS = 1.0
_CUES_DELAY_SECONDS = 0.1  # for the database's stamps to settle


class Jobs:
    def __init__(self) -> None:
        self.vectors = VectorService()
        self._local = threading.local()
        self._followed: dict[Path, None] = {}
        self._starting: set[Path] = set()
        self._learner = Learner(self._after_learning)
        self._learning: JobQueue[None] = JobQueue("learn", lambda _: self._learner.step())
        self._syncing: JobQueue[Path] = JobQueue("sync", self._sync)
        self._indexing: JobQueue[Path] = JobQueue("index", self._index, INDEX_RETRY_SECONDS)
        self._queues = (self._learning, self._syncing, self._indexing)
        self._cue_readers = Connections(readonly=True)
        self._cues: JobQueue[str] = JobQueue("cues", self._renew_cues, retries=())
        self._watcher = Watcher(self._syncing.request)

    def look_around(self) -> None:
        """Pick up what was left for the worker while it did not answer, and what is due another try."""
        self.learn()
        for root in launch.take_nudges():
            self.visit(root)

    def learn(self, delay: float = 0.0) -> None:
        self._learning.request(None, delay)

    def visit(self, root: Path) -> None:
        self._indexing.request(root)  # at once, since syncing waits for an import that is still running
        self._syncing.request(root)

    def index(self, root: Path) -> None:
        self._indexing.request(root)

    def drain(self, folder: Path) -> list[str]:
        """Wait until nothing is left to do for this folder's worktree. Returns what could not be done, and need not."""
        place = projects.locate(folder)
        self._learner.retry_now()
        self._learning.finish(None)
        stuck = dict(self._learner.stuck)
        if place.project.id in stuck:
            raise stuck[place.project.id].error
        notes = [f"Events of another project still wait: {other.error}" for other in stuck.values()]
        self._syncing.finish(place.root)
        try:
            self._indexing.finish(place.root)
        except (IndexUnavailable, ModelUnavailable) as error:
            notes.append(f"The vector index is behind, and search goes on without it: {error}")
        return notes

    def workspace(self, root: Path, project: projects.Project | None = None) -> Workspace:
        """A workspace on this thread's own connection, which the caller must not close."""
        if not hasattr(self._local, "connections"):
            self._local.connections = Connections()
        place = projects.place_of(project, root) if project else projects.locate(root)
        db = self._local.connections.get(place.project)
        selection = current.select(db, place, git_branch(place), create=True)
        return Workspace(place, config.load(place.root).config, db, selection)

    @property
    def is_busy(self) -> bool:
        return any(jobs.is_busy for jobs in self._queues)

    def release(self) -> None:
        """Let go of the model and the index process, and hand freed memory back to the system."""
        self.vectors.release()
        gc.collect()
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # only glibc has it, and needs it
            trim(0)

    def close(self) -> None:
        for jobs in self._queues:
            jobs.close(0)
        self._learning.close(_CLOSE_SECONDS)

    def _after_learning(self, events: list[Event]) -> None:
        activity.note(events)
        for event in events:
            self._cues.request(event.cwd, _CUES_DELAY_SECONDS)
        for project_id, path in {(event.project, event.root) for event in events}:
            project = projects.by_id(project_id)
            if project is None:
                continue
            root = projects.place_of(project, Path(path)).root  # a container's path means nothing here
            types = {event.type for event in events if event.root == path}
            if "start" in types:
                self._starting.add(root)
            if types & {"start", "stop"} or root not in self._followed:
                self._syncing.request(root)
            else:
                self._indexing.request(root)

    def _renew_cues(self, cwd: str) -> bool:
        """While the agent thinks, since learning has outdated them."""
        before_tool.renew_cues(cwd, self._cue_readers)
        return False

    def _sync(self, root: Path) -> bool:
        if not os.path.isdir(root):
            self._unfollow(root)
            return False
        ws = self.workspace(root)
        try:
            upkeep.reconcile(ws, time.time())
            upkeep.tidy_if_due(ws, time.time())
        finally:
            self._follow(root, ws)
            if root in self._starting:  # a prompt is about to follow
                self._starting.discard(root)
                self.vectors.warm(ws)
            self._indexing.request(root)
        return False

    def _index(self, root: Path) -> bool:
        return os.path.isdir(root) and self.vectors.catch_up(self.workspace(root))

    def _follow(self, root: Path, ws: Workspace) -> None:
        self._followed.pop(root, None)
        self._followed[root] = None
        self._watcher.follow(ws)
        if len(self._followed) > MAX_FOLLOWED:
            self._unfollow(next(iter(self._followed)))

    def _unfollow(self, root: Path) -> None:
        self._followed.pop(root, None)
        self._watcher.drop(root)
