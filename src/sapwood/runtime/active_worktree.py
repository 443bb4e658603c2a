"""The worktree in which a session last started or took a prompt."""

import os
from pathlib import Path

from sapwood import paths
from sapwood.files import write_atomic


def note(root: Path) -> None:
    if last() != root:  # replacing a file makes ext4 flush it, which takes milliseconds
        write_atomic(_file(), os.fsencode(root), sync=False)


def last() -> Path | None:
    try:
        return Path(os.fsdecode(_file().read_bytes()))
    except FileNotFoundError:
        return None


def _file() -> Path:
    return paths.joined(paths.run_dir(), "active")
