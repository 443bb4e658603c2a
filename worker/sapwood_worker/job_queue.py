"""A thread that runs one kind of job, so that a long job of one kind never holds up another."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from sapwood_worker import logs

Key = TypeVar("Key", bound=Hashable)

RETRY_SECONDS = (1.0, 5.0, 30.0, 120.0)


@dataclass
class _Job:
    waiters: list[Future[None]] = field(default_factory=list)
    failures: int = 0
    not_before: float = 0.0


class JobQueue(Generic[Key]):
    """`step(key)` does a slice of work and returns true while more remains. Keys take turns.

    Requests for a key that is waiting are merged. A step that fails is tried again a few times, ever later.
    """

    def __init__(self, name: str, step: Callable[[Key], bool], retries: tuple[float, ...] = RETRY_SECONDS) -> None:
        self._name, self._step, self._retries = name, step, retries
        self._jobs: dict[Key, _Job] = {}
        self._changed = threading.Condition()
        self._running = self._closed = False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def request(self, key: Key, delay: float = 0.0) -> None:
        due = time.monotonic() + delay
        with self._changed:
            job = self._jobs.setdefault(key, _Job(not_before=due))
            if not job.failures and due <= job.not_before:  # waking the thread for nothing would slow a hook's reply
                job.not_before = due
                self._changed.notify()

    def finish(self, key: Key) -> None:
        """Run the job now and wait until none of it remains. Its failure is raised here."""
        done: Future[None] = Future()
        self._enqueue(key, _Job([done]))
        done.result()

    @property
    def is_busy(self) -> bool:
        with self._changed:
            return self._running or any(not job.failures for job in self._jobs.values())

    def close(self, seconds: float) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(seconds)

    def _enqueue(self, key: Key, job: _Job) -> None:
        with self._changed:
            if other := self._jobs.get(key):
                job.waiters += other.waiters
            if job.waiters:
                job.not_before = 0.0
            self._jobs[key] = job
            self._changed.notify()

    def _take(self) -> tuple[Key, _Job] | None:
        with self._changed:
            self._running = False
            while not self._closed:
                now = time.monotonic()
                for key, job in self._jobs.items():
                    if job.not_before <= now:
                        self._running = True
                        return key, self._jobs.pop(key)
                self._changed.wait(min((job.not_before - now for job in self._jobs.values()), default=None))
            return None

    def _run(self) -> None:
        while taken := self._take():
            key, job = taken
            try:
                if self._step(key):
                    self._enqueue(key, _Job(job.waiters))
                    continue
            except Exception as error:
                self._fail(key, job, error)
                continue
            for waiter in job.waiters:
                waiter.set_result(None)

    def _fail(self, key: Key, job: _Job, error: Exception) -> None:
        if not job.failures:
            logs.failure(self._name, error)
        for waiter in job.waiters:
            waiter.set_exception(error)
        if job.failures < len(self._retries):
            self._enqueue(key, _Job([], job.failures + 1, time.monotonic() + self._retries[job.failures]))
