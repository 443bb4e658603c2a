"""The worker's vectors: it holds the embedder's process, the index process, and each project's index.

numpy is imported only once there are vectors to handle, so a worker without them stays small and starts quickly.
"""

from __future__ import annotations

import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from sapwood.config import Config
from sapwood.embed import failures, model
from sapwood.embed.files import ModelFiles, locate
from sapwood.embed.process import EmbedderProcess, EmbedderStopped
from sapwood.embed.recipe import identity, read_recipe
from sapwood.errors import IndexUnavailable, ModelUnavailable
from sapwood.model import Check
from sapwood.projects import Project
from sapwood.runtime import error_log
from sapwood.store import turn_vectors, vectors
from sapwood.store.vectors import MEMORIES, TURNS, Table
from sapwood.text import plural
from sapwood.workspace import Workspace
from sapwood_worker import turn_backlog
from sapwood_worker.backlog import Backlog

if TYPE_CHECKING:
    from sapwood.index.index import Index
    from sapwood.index.process import ChromaProcess
    from sapwood_worker.semantic import VectorSearch

MAX_OPEN_INDEXES = 6
_INDEX_EVERY = 256
# Up to this many turns, scanning their vectors is as quick as asking Chroma, which would double their size on disk.
FEW_TURNS = 2000
_START_SECONDS = 1.0
_FINISH_SECONDS = 3.0  # `sapwood worker stop` kills after 5


class _Model(NamedTuple):
    settings: tuple[Any, ...]
    subject: str
    identity: str
    process: EmbedderProcess


class VectorService:
    """Any thread may call it, with a workspace of its own. Only one at a time calls `catch_up`."""

    def __init__(self) -> None:
        self._starting = threading.Lock()  # slow, so a hook never takes it
        self._warming = threading.Lock()
        self._indexes_lock = threading.Lock()
        self._model: _Model | None = None
        self._chroma: ChromaProcess | None = None
        self._indexes: dict[tuple[str, Table], tuple[tuple[Any, ...], Index]] = {}  # with its settings, by project
        self._backlogs: dict[str, Backlog] = {}
        self._warm: set[str] = set()

    def catch_up(self, ws: Workspace) -> bool:
        """Embed and index one slice, and say whether more remains. Raises ModelUnavailable or IndexUnavailable."""
        if not ws.config.model_enabled:
            return False
        backlog = self._backlogs.setdefault(ws.project.id, Backlog())
        backlog.refresh(ws.db)
        stored = vectors.embedder(ws.db)
        is_waiting = bool(backlog) or turn_backlog.is_waiting(ws.db)
        if is_waiting or (stored and stored != identity(read_recipe(model.ensure(ws.config), ws.config))):
            self._embed_slice(ws, backlog)
            return True
        if not stored:
            return False
        self._close_spare_indexes()
        if self._index(ws.project, ws.config).catch_up(ws.db, warm=ws.project.id in self._warm):
            return True
        return self._indexes_turns(ws) and self._index(ws.project, ws.config, TURNS).catch_up(ws.db)

    def semantic(self, ws: Workspace, wait: float, table: Table = MEMORIES) -> VectorSearch | None:
        """A search by meaning that waits at most `wait` seconds for the model, or None if none is possible."""
        if not (ws.config.model_enabled and vectors.embedder(ws.db)):
            return None
        self._warm.add(ws.project.id)
        can_wait = wait > _START_SECONDS
        if can_wait:
            self._prepare(ws.project, ws.config)
        running = self._model
        if not (running and running.process.pid and running.settings == _settings(ws.config, "model_")):
            self.warm(ws)
            return None
        if not can_wait and not (running.process.loaded.done() and self._chroma):
            return None
        from sapwood_worker.semantic import VectorSearch

        return VectorSearch(ws.db, running.process, running.identity, self._index(ws.project, ws.config, table), wait)

    def warm(self, ws: Workspace) -> None:
        """Load the model in the background, since a prompt is likely soon. The next `catch_up` opens the index."""
        if not (ws.config.model_enabled and vectors.embedder(ws.db) and self._warming.acquire(blocking=False)):
            return
        self._warm.add(ws.project.id)

        def prepare(project: Project, config: Config) -> None:
            try:
                self._prepare(project, config)
            finally:
                self._warming.release()

        threading.Thread(target=prepare, args=(ws.project, ws.config), name="warm", daemon=True).start()

    def erase(self, ws: Workspace) -> None:
        """Destroy the project's index, which still holds deleted vectors. `catch_up` builds it again."""
        from sapwood.index.project import indexed_tables

        for table in indexed_tables(ws.project):
            self._index(ws.project, ws.config, table).erase(ws.db)

    def release(self) -> None:
        """End both child processes. They start again when needed."""
        with self._starting:
            self._stop_model()
        self._warm.clear()
        if self._chroma:
            self._chroma.stop()
        for _, index in list(self._indexes.values()):
            index.close()

    def shut_down(self) -> None:
        """Unlike `release`, it lets no job start Chroma again. One that stays busy ends with the worker."""
        deadline = time.monotonic() + _FINISH_SECONDS
        indexes = [index for _, index in list(self._indexes.values())]
        if all(index.freeze(max(deadline - time.monotonic(), 0)) for index in indexes) and self._chroma:
            self._chroma.stop()
        with self._starting:
            self._stop_model()

    def status(self) -> dict[str, Any]:
        running = self._model
        return {
            "embedder_pid": running.process.pid if running else None,
            "index_pid": self._chroma.pid if self._chroma else None,
            "waiting": sum(map(len, list(self._backlogs.values()))),
        }

    def check(self, ws: Workspace) -> Check:
        """The state of the project's index, for `doctor`. It starts no process."""
        if not ws.config.model_enabled:
            return Check("index", "ok", "Not in use, since the model is switched off.")
        unembedded = len(vectors.missing(ws.db)) + len(turn_vectors.due(ws.db, time.time()))
        status = self._index(ws.project, ws.config).status(ws.db)
        if self._indexes_turns(ws):
            status = status.plus(self._index(ws.project, ws.config, TURNS).status(ws.db))
        if status.problem:
            remedy = "Check the server and the `index` settings" if ws.config.index_url else "Free some disk space"
            detail = f"{status.problem} Search goes on without the index."
            return Check("index", "fault", detail, f"{remedy}, then run `sapwood worker drain`.")
        detail = f"{plural(status.indexed, 'vector')} in Chroma ({status.backend})"
        if status.rebuilds:
            detail += f", rebuilt {plural(status.rebuilds, 'time')} after damage"
        if unembedded or status.pending:
            detail += f"; {unembedded:,} to embed and {status.pending:,} to index"
            return Check("index", "note", f"{detail}.", "`sapwood worker drain` waits for them.")
        return Check("index", "ok", f"{detail}.")

    def _embed_slice(self, ws: Workspace, backlog: Backlog) -> None:
        for retries in (1, 0):
            running = self._start_model(ws.config, model.ensure(ws.config))
            try:
                running.process.loaded.result()  # another model's vectors are kept until this one is known to work
                vectors.adopt(ws.db, running.identity)
                backlog.refresh(ws.db)
                if backlog:
                    backlog.step(ws.db, running.process)
                else:
                    turn_backlog.step(ws.db, running.process)
                break
            except EmbedderStopped:
                if not retries or self._model is None:
                    raise
        index = self._index(ws.project, ws.config)
        # An index that is down must not hold up embedding; the last slice reports it.
        if index.pending(ws.db) >= _INDEX_EVERY and not index.status(ws.db).problem:
            with suppress(IndexUnavailable):
                index.catch_up(ws.db)

    def _indexes_turns(self, ws: Workspace) -> bool:
        from sapwood.index.project import indexed_tables

        return TURNS in indexed_tables(ws.project) or vectors.count(ws.db, table=TURNS) > FEW_TURNS

    def _prepare(self, project: Project, config: Config) -> None:
        """Start the model if it is on this machine. A query never causes a download."""
        try:
            if (files := locate(config)) and not model.is_backing_off(config, files):
                self._start_model(config, files)
                self._index(project, config)
        except (ModelUnavailable, OSError) as error:
            error_log.record("embedder", error)

    def _start_model(self, config: Config, files: ModelFiles) -> _Model:
        subject = model.subject(config, files)
        with self._starting:
            if self._model is None or self._model.subject != subject or self._model.process.pid is None:
                self._stop_model()
                recipe = read_recipe(files, config)
                self._model = _Model(_settings(config, "model_"), subject, identity(recipe), EmbedderProcess(recipe))
                self._model.process.loaded.add_done_callback(partial(_note_outcome, subject))
            return self._model

    def _stop_model(self) -> None:
        running, self._model = self._model, None
        if running:
            running.process.close()

    def _index(self, project: Project, config: Config, table: Table = MEMORIES) -> Index:
        from sapwood.index.process import ChromaProcess
        from sapwood.index.project import project_index

        settings = _settings(config, "index_")
        with self._indexes_lock:
            self._chroma = self._chroma or ChromaProcess()
            known = self._indexes.pop((project.id, table), None)
            fits = known is not None and known[0] == settings
            index = known[1] if known and fits else project_index(project, config, self._chroma, table)
            self._indexes[project.id, table] = settings, index
        if known and not fits:
            known[1].close()
        return index

    def _close_spare_indexes(self) -> None:
        """Each open collection costs the index process memory, so only those used last stay open."""
        for (project, table), (_, index) in list(self._indexes.items())[:-MAX_OPEN_INDEXES]:
            if table == MEMORIES:
                self._warm.discard(project)
            index.close()


def _settings(config: Config, table: str) -> tuple[Any, ...]:
    return tuple(value for field, value in zip(config._fields, config, strict=True) if field.startswith(table))


def _note_outcome(subject: str, loaded: Future[float]) -> None:
    """Let `status` and `doctor` see whether the model's files could be run."""
    error = loaded.exception()
    if error is None:
        failures.clear(subject)
    elif not isinstance(error, EmbedderStopped):
        failures.note(subject, str(error))
