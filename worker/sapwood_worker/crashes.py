"""Finding the event that kills the worker outright, which no exception handler can see."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sapwood.files import open_private

# High enough that kills from outside, which strike at random, do not land on one event this often.
FATAL_AFTER = 4
_WIDTH = 128


class CrashGuard:
    """A note names the batch in hand. After a death its events go one by one, and deaths are counted for each."""

    def __init__(self, note: Path) -> None:
        self._descriptor = open_private(note, os.O_RDWR)
        words = os.pread(self._descriptor, _WIDTH, 0).decode("ascii", "replace").split()
        self._first, self._last, self._deaths = "", "", 0
        if len(words) == 3 and words[2].isdigit():
            self._first, self._last, self._deaths = words[0], words[1], int(words[2]) + 1

    def suspects(self, file: Path) -> bool:
        return self._first <= file.name <= self._last

    def is_fatal(self, file: Path) -> bool:
        fatal = file.name == self._first == self._last and self._deaths >= FATAL_AFTER
        if fatal:  # so that `worker retry` gives it a real try
            self._deaths = 0
            self._write("")
        return fatal

    @contextmanager
    def applying(self, files: list[Path]) -> Iterator[None]:
        deaths = self._deaths if files[0].name == self._first else 0
        self._write(f"{files[0].name} {files[-1].name} {deaths}")
        try:
            yield
        finally:
            self._write("")

    def _write(self, text: str) -> None:
        os.pwrite(self._descriptor, text.ljust(_WIDTH).encode("ascii", "replace"), 0)
