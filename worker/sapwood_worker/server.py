"""What the worker answers to hooks and commands, and its life from start to exit.

A request is one header line, then a body up to the end of the stream:

    hook VERSION HOST EVENT CALL_ID [ROOT_ID]   the host's payload  ->  "+", the hook's stdout, NUL
    command VERSION NAME ROOT_ID                marshalled details  ->  "+", the command's stdout, NUL
    call VERSION OPERATION                      JSON arguments      ->  {"result": …} or {"error": …, "message": …}

No answer sends a hook or a command its own way, and makes a call start another worker.
"""

from __future__ import annotations

import gc
import json
import marshal
import os
import signal
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue
from typing import TYPE_CHECKING

from sapwood import config, paths, version
from sapwood.capture import hook, preparing
from sapwood.errors import SapwoodError
from sapwood.files import write_atomic
from sapwood.runtime import environment, error_log, launch, queue
from sapwood.store.database import explain
from sapwood.workspace import Connections, Workspace
from sapwood_hooks.command import time_zone
from sapwood_worker import logs
from sapwood_worker.calls import Calls
from sapwood_worker.jobs import Jobs
from sapwood_worker.listener import Listener
from sapwood_worker.worker_lock import WorkerLock

if TYPE_CHECKING:
    from sapwood.recall.hybrid import Semantic

TICK_SECONDS = 5.0
PROMPT_WAIT_SECONDS = 0.12  # well inside the relay's deadline
LEARN_DELAY_SECONDS = 0.01  # so that the hook has exited before learning competes with it for a core
# Learning outdates the relay's cues for a moment, so it waits for calls that come one straight after another.
TOOL_CALL_DELAY_SECONDS = 0.25
HOOKS_AT_ONCE = 3
COMMANDS_AT_ONCE = 3
CALL_THREADS = 12
# A reply gives up the interpreter at each system call, and by default a busy thread then keeps it for 5 ms.
SWITCH_SECONDS = 0.0002


def serve(lock: WorkerLock, *, foreground: bool, stay: bool) -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    paths.fix_folders()
    os.chdir(paths.run_dir())
    logs.configure(foreground=foreground)
    _retry_after_upgrade()
    Server(lock, stay=stay).run()


class Server:
    def __init__(self, lock: WorkerLock, *, stay: bool) -> None:
        self._lock, self._stay = lock, stay
        self._jobs = Jobs()
        self._calls = Calls(self._jobs)
        self._call_threads = ThreadPoolExecutor(CALL_THREADS, "call")
        self._commands = threading.Semaphore(COMMANDS_AT_ONCE)
        # The last one used has the warmest caches.
        self._readers: LifoQueue[Connections] = LifoQueue()
        for _ in range(HOOKS_AT_ONCE):
            self._readers.put(Connections(readonly=True))
        self._reason_to_leave = ""
        self._last_used = time.monotonic()
        self._is_released = False
        self._installed = _installation()
        # A relative address fits however long the home's path is.
        self._listener = Listener(paths.socket_file().name, self._respond)

    def run(self) -> None:
        for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(ending, lambda number, _: self._leave(signal.Signals(number).name))
        launch.note_started()
        gc.freeze()  # a full collection over the imported modules would hold up a reply for tens of milliseconds
        logs.info("started", pid=os.getpid(), version=version.VERSION)
        while not self._reason_to_leave:
            settings = config.load().config
            self._tick(settings)
            shortest = min(settings.worker_idle_seconds, settings.worker_release_seconds)
            self._listener.accept_for(min(TICK_SECONDS, shortest / 2))
        logs.info("leaving", reason=self._reason_to_leave)
        self._listener.close()
        self._jobs.close()
        if self._lock.is_current() and _installation() == self._installed:
            preparing.renew_all()
        self._jobs.vectors.shut_down()  # last, or a job that is still running would report the end of its process

    def _tick(self, settings: config.Config) -> None:
        """Look after the worker itself."""
        if self._listener.is_busy or self._jobs.is_busy:
            self._last_used = time.monotonic()
        idle = time.monotonic() - self._last_used
        if not self._lock.is_current() or not os.path.exists(paths.socket_file().name):
            self._leave("its files were removed")
        elif _installation() != self._installed:
            self._leave("upgraded")
        elif idle > settings.worker_idle_seconds and not self._stay:
            self._leave("idle")
        else:
            self._jobs.look_around()
        should_release = idle > settings.worker_release_seconds
        if should_release and not self._is_released:
            self._call_threads.submit(self._jobs.release)
        self._is_released = should_release

    def _leave(self, reason: str) -> None:
        """Any thread may call it, and so may a signal's handler."""
        if not self._reason_to_leave:
            self._lock.announce_leaving()
            self._reason_to_leave = reason
            self._listener.wake()

    def _respond(self, request: bytes) -> bytes:
        header, _, body = request.partition(b"\n")
        words = header.decode().split()
        if not words:  # a hook that has just queued an event itself
            self._jobs.learn()
            return b""
        if _release(words[1]) > _release(version.VERSION):
            self._leave("a newer version called")
        elif _installation() != self._installed:
            self._leave("upgraded")
        elif words[0] == "call" and words[2] == "stop":
            self._leave("asked to stop")
        if self._reason_to_leave:
            return b""
        if words[2] not in ("ping", "status"):
            self._last_used = time.monotonic()
        if words[0] == "hook":
            if words[5:] and words[5] != environment.root_id():  # its paths mean something else here
                return b""
            return self._hook(hook.Call(words[2], words[3], words[4], body))
        if words[0] == "command":
            with self._commands:
                return _command(words[2], body) if words[3] == environment.root_id() else b""
        return self._call_threads.submit(self._call, words[2], body).result()

    def _hook(self, call: hook.Call) -> bytes:
        connections = self._readers.get()
        try:
            answer = hook.answer_or_nothing(call, connections, self._semantic, in_worker=True)
        finally:
            self._readers.put(connections)
        if answer.event:
            is_tool_call = answer.event.type in ("command", "edit")
            self._jobs.learn(TOOL_CALL_DELAY_SECONDS if is_tool_call else LEARN_DELAY_SECONDS)
        return b"" if answer.is_declined else b"+" + answer.stdout.encode("utf-8", "replace") + b"\0"

    def _semantic(self, ws: Workspace) -> Semantic | None:
        return self._jobs.vectors.semantic(ws, PROMPT_WAIT_SECONDS)

    def _call(self, operation: str, body: bytes) -> bytes:
        try:
            if operation.startswith("_") or not hasattr(self._calls, operation):
                raise SapwoodError("The worker is of another version. Run `sapwood worker stop` and try again.")
            return json.dumps({"result": getattr(self._calls, operation)(**json.loads(body))}).encode()
        except Exception as error:
            named = explain(error) if isinstance(error, sqlite3.Error) else error
            if not isinstance(named, SapwoodError):
                logs.failure(f"worker {operation}", error)
                named = SapwoodError(f"The worker failed: {error_log.describe(error)}. Run `sapwood doctor`.")
            return json.dumps({"error": type(named).__name__, "message": str(named)}).encode()


def _command(name: str, body: bytes) -> bytes:
    from sapwood.cli.in_worker import output_of  # most workers never need it

    arguments, folder, colour, zone = marshal.loads(body)
    output = output_of(name, arguments, folder, colour) if zone == time_zone() else None
    return b"" if output is None else b"+" + output.encode("utf-8", "replace") + b"\0"


def _retry_after_upgrade() -> None:
    """Events that another version set aside may work in this one, as may those that failed while it was replaced."""
    last_run = paths.run_dir() / "version"
    with suppress(OSError):  # on a full disk they can wait for the next start
        if not last_run.exists() or last_run.read_bytes() != version.VERSION.encode():
            queue.retry_set_aside()
            write_atomic(last_run, version.VERSION.encode(), sync=False)


def _release(text: str) -> tuple[int, ...]:
    return tuple(int(part) for part in text.split(".") if part.isdigit())


def _installation() -> tuple[int, int] | None:
    """Changes when the package is installed again, after which this process would import a mix of old and new."""
    try:
        status = os.stat(version.__file__)
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns
