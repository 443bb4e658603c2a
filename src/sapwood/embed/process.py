"""The embedder as a child process, so that its parent stays small and gets all the memory back."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection, Pipe
from typing import Any

from sapwood import paths
from sapwood.embed.recipe import Recipe
from sapwood.errors import ModelUnavailable
from sapwood.files import private_dir

_LOAD_SECONDS = 120.0
_QUERY_SECONDS = 30.0
_BATCH_SECONDS = 300.0
_KEPT_VARIABLES = ("PYTHON", "LD_", "DYLD_", "LANG", "LC_", "HOME")


class EmbedderStopped(ModelUnavailable):
    """The process died or froze, which says nothing against the model."""


class _Channel:
    """One request at a time, from a thread of its own, so that no caller can be stuck on the socket."""

    def __init__(self, connection: Connection, child: subprocess.Popen[bytes], patience: float) -> None:
        self._connection, self._child, self._patience = connection, child, patience
        self._thread = ThreadPoolExecutor(1, "embedder")
        self.loaded = self._thread.submit(self._await_model)

    def ask(self, request: Any) -> Future[bytes]:
        try:
            return self._thread.submit(self._exchange, request)
        except RuntimeError:  # closed by another thread
            refused: Future[bytes] = Future()
            refused.set_exception(EmbedderStopped("The embedder was let go. It starts again when needed."))
            return refused

    def close(self) -> None:
        self._thread.shutdown()
        self._connection.close()

    def _await_model(self) -> float:
        greeting = json.loads(self._receive(_LOAD_SECONDS))
        if isinstance(greeting, str):
            raise ModelUnavailable(greeting)
        return float(greeting)

    def _exchange(self, request: Any) -> bytes:
        self.loaded.result()
        return self._receive(self._patience, json.dumps(request).encode())

    def _receive(self, patience: float, request: bytes | None = None) -> bytes:
        try:
            if request:
                self._connection.send_bytes(request)
            if not self._connection.poll(patience):
                raise TimeoutError
            return self._connection.recv_bytes()
        except (EOFError, OSError) as error:
            self._child.kill()
            raise EmbedderStopped(
                f"The embedder's process ended with status {self._child.wait()}. It starts again when needed."
            ) from error


class EmbedderProcess:
    """It starts at once and loads in the background. Any thread may use it. Vectors are little-endian float32."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        (queries, their_queries), (batches, their_batches) = Pipe(), Pipe()
        environment = {name: value for name, value in os.environ.items() if name.startswith(_KEPT_VARIABLES)}
        with their_queries, their_batches:
            descriptors = [their_queries.fileno(), their_batches.fileno()]
            self._child = subprocess.Popen(
                [sys.executable, "-m", "sapwood.embed.child", *map(str, descriptors), json.dumps(recipe)],
                env={**environment, "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"},
                cwd=private_dir(paths.run_dir()),
                pass_fds=descriptors,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        self._queries = _Channel(queries, self._child, _QUERY_SECONDS)
        self._batches = _Channel(batches, self._child, _BATCH_SECONDS)
        self.loaded = self._queries.loaded  # gives the model's baseline

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child.poll() is None else None

    def query(self, text: str) -> Future[bytes]:
        return self._queries.ask(text)

    def passages(self, texts: Sequence[str]) -> Future[bytes]:
        """The texts' vectors, end to end, computed at low priority."""
        return self._batches.ask(list(texts))

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        self._queries.close()
        self._batches.close()
