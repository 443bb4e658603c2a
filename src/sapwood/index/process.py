"""Starts the index process and talks to it.

Chroma runs apart because it writes uninitialised heap into its files, reads settings from `./.env` and the
environment, and can crash the interpreter on a damaged index.
"""

from __future__ import annotations

import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from contextlib import suppress
from typing import Any

from sapwood.errors import IndexUnavailable, InUse
from sapwood.index.backend import IndexDamaged

TIMEOUT = 60.0
STOP_WAIT = 3.0
# A search can scan exactly instead, which is quicker than waiting for a write to finish or a hung process to wake.
IMPATIENT_QUEUEING = 0.05
IMPATIENT_TIMEOUT = 2.0

# Isolated mode ignores PYTHONPATH and the user's site folder, so the parent's paths follow the standard ones.
_BOOT = "import sys; sys.path += sys.argv[2:]; from sapwood.index.child import main; main(int(sys.argv[1]))"
_LOADER_VARIABLES = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_SENT_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)


class ProcessBusy(IndexUnavailable):
    """The index process is serving another thread."""


class ChromaProcess:
    """One child process, started when wanted and again after it dies. Any thread may call it."""

    def __init__(self, timeout: float = TIMEOUT) -> None:
        self._timeout = timeout
        self._lock = threading.Lock()
        self._child: _Child | None = None

    @property
    def pid(self) -> int | None:
        """The child's process id, or None when none is running."""
        child = self._child
        return child.process.pid if child and child.process.poll() is None else None

    def start(self) -> int:
        """Make sure that a child runs, and return its process id."""
        with self._lock:
            if self._child is None or self.pid is None:
                self._end_child()
                try:
                    self._child = _Child()
                except OSError as error:
                    raise IndexUnavailable(f"The index process cannot be started: {error}") from error
            return self._child.process.pid

    def call(self, pid: int | None, operation: str, *arguments: object, patient: bool = True) -> Any:
        """Run a method of `child.Collections` in the child with this id. An impatient call fails rather than wait."""
        if not self._lock.acquire(timeout=-1 if patient else IMPATIENT_QUEUEING):
            raise ProcessBusy("The index process is busy. Try again shortly.")
        try:
            if self._child is None or pid is None or pid != self.pid:
                raise IndexUnavailable("The index process has stopped. It starts again with the next indexing.")
            failure, result = self._exchange(self._child, (operation, arguments), patient)
            if failure == InUse.__name__:
                raise InUse(result)
            if failure:
                self._end_child()  # after a failure, Chroma's locks and caches cannot be trusted
                raise IndexDamaged(f"Chroma failed to {operation}: {failure}: {result}")
            return result
        finally:
            self._lock.release()

    def stop(self) -> None:
        """End the child, after the call in progress if that is soon. What Chroma took is in its log already."""
        if self._lock.acquire(timeout=STOP_WAIT):
            self._lock.release()
        elif child := self._child:
            child.process.kill()
        with self._lock:
            self._end_child()

    def _end_child(self) -> None:
        child, self._child = self._child, None
        if child:
            child.end()

    def _exchange(self, child: _Child, request: tuple[str, object], patient: bool) -> tuple[str, Any]:
        operation, timeout = request[0], self._timeout if patient else IMPATIENT_TIMEOUT
        try:
            child.channel.settimeout(timeout)
            child.channel.sendall(pickle.dumps(request, pickle.HIGHEST_PROTOCOL))
            answer: tuple[str, Any] = pickle.load(child.replies)
            return answer
        except TimeoutError as error:
            self._end_child()
            kind = IndexDamaged if patient else IndexUnavailable
            raise kind(f"Chroma took over {timeout:g} s to {operation}.") from error
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self._end_child()
            status = child.process.returncode
            kind = IndexUnavailable if -status in _SENT_FROM_OUTSIDE else IndexDamaged
            raise kind(f"The index process ended with status {status} when asked to {operation}.") from error
        except BaseException:
            self._end_child()  # its reply would be taken for the answer to the next request
            raise


class _Child:
    def __init__(self) -> None:
        self.channel, theirs = socket.socketpair()
        self.replies = self.channel.makefile("rb")
        cwd = tempfile.mkdtemp(prefix="sapwood-index-")
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-I", "-c", _BOOT, str(theirs.fileno()), *filter(os.path.isabs, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd=cwd,
                env=_environment(cwd),
            )
        self.end = weakref.finalize(self, _end, os.getpid(), self.process, (self.replies, self.channel), cwd)


def _environment(home: str) -> dict[str, str]:
    loader = {name: os.environ[name] for name in _LOADER_VARIABLES if name in os.environ}
    # A new index is written from uninitialised heap, where an erased vector may lie. These have glibc's and
    # macOS's allocators overwrite what is freed.
    loader.update(MALLOC_PERTURB_="255", MallocScribble="1")
    return {**loader, "HOME": home, "LC_ALL": "C.UTF-8", "OPENBLAS_NUM_THREADS": "1"}


def _end(owner: int, process: subprocess.Popen[bytes], streams: tuple[Any, ...], cwd: str) -> None:
    if os.getpid() != owner:  # a forked copy of the parent is exiting
        return
    process.kill()
    process.wait()
    for stream in (process.stdin, *streams):
        stream.close()  # type: ignore[union-attr]
    with suppress(OSError):
        os.rmdir(cwd)
