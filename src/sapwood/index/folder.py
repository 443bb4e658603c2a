"""A Chroma directory, handled from outside: it is locked, fingerprinted and removed without being opened."""

from __future__ import annotations

import fcntl
import os
import shutil
import time
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from sapwood.errors import InUse

# Long enough for the index process of a parent that was just killed to notice and exit.
LOCK_WAIT = 3.0


def lock(folder: Path, wait: float = LOCK_WAIT) -> int:
    """Take the folder for this process until the returned descriptor is closed."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    deadline = time.monotonic() + wait
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return descriptor
        except BlockingIOError:
            if time.monotonic() >= deadline:
                os.close(descriptor)
                raise InUse(f"{folder} is already open, in this or another process. Close it there first.") from None
            time.sleep(0.02)


def remove(folder: Path) -> None:
    """Delete the folder, unless a process has it open."""
    if folder.is_symlink() or not folder.is_dir():
        folder.unlink(missing_ok=True)
        return
    descriptor = lock(folder)
    try:
        shutil.rmtree(folder)
    finally:
        os.close(descriptor)


def fingerprint(folder: Path) -> str:
    """A digest of the files' names, sizes and change times. No write leaves it as it was."""
    facts = [(name, status.st_size, status.st_ctime_ns) for name, status in _files(folder)]
    return blake2b(repr(facts).encode(), digest_size=8).hexdigest()


def _files(folder: Path) -> list[tuple[str, os.stat_result]]:
    found = {}
    for parent, _, names in os.walk(folder):
        for name in names:
            path = os.path.join(parent, name)
            with suppress(FileNotFoundError):
                found[path.removeprefix(str(folder))] = os.stat(path)
    return sorted(found.items())
