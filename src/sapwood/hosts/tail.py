"""Looking up, from a transcript's end, what a hook's payload leaves out."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable

from sapwood.hosts.fields import Json, decoded

_WINDOWS = (64 * 1024, 1024 * 1024, 16 * 1024 * 1024)


def last_record(path: str, needle: str, wanted: Callable[[Json], bool]) -> Json:
    """The last wanted JSON line that holds `needle`. Empty if there is none near the end, or no file to read."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (OSError, ValueError):
        return {}
    try:
        status = os.fstat(descriptor)
        for window in _WINDOWS if stat.S_ISREG(status.st_mode) else ():
            tail = os.pread(descriptor, window, max(0, status.st_size - window))
            found = _search(tail, needle.encode("utf-8", "replace"), wanted)
            if found or window >= status.st_size:
                return found
        return {}
    finally:
        os.close(descriptor)


def _search(tail: bytes, needle: bytes, wanted: Callable[[Json], bool]) -> Json:
    for line in reversed(tail.split(b"\n")):
        if needle in line and wanted(record := decoded(line.decode("utf-8", "replace"))):
            return record
    return {}
