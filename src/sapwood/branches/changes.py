"""Telling from a few file stats whether a repository's branches may have changed."""

from __future__ import annotations

import os
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path

from sapwood import git
from sapwood.model import DAY
from sapwood.projects import Place
from sapwood.store.database import get_meta

KEEP_SECONDS = 30 * DAY
SEEN_FINGERPRINT = "git.fingerprint"
SEEN_AT = "git.seen_at"
_OF_A_WORKTREE = ("HEAD", "logs/HEAD", "reftable/tables.list")


def pending(db: sqlite3.Connection, place: Place) -> bool:
    """Whether git has moved since it was last followed."""
    return place.checkout is not None and fingerprint(place.checkout.common_dir) != get_meta(db, SEEN_FINGERPRINT)


def fingerprint(common_dir: Path) -> str:
    """A value that changes whenever a branch does, and is the same from every worktree."""
    # Git replaces a ref by renaming a new file over it, so inodes tell what a coarse clock would miss.
    seen: list[object] = [_stat(f"{common_dir}/packed-refs")]
    folders = [f"{common_dir}/refs/heads", f"{common_dir}/refs/remotes"]
    for folder in folders:
        entries = _entries(folder)
        seen += [_stat(folder), [(entry.name, entry.inode()) for entry in entries]]
        folders += [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
    seen += [_stat(f"{git_dir}/{name}") for git_dir in git_dirs(common_dir) for name in _OF_A_WORKTREE]
    text = ascii(seen).encode()
    return f"{zlib.crc32(text):08x}{zlib.adler32(text):08x}"


def watched(common_dir: Path) -> list[Path]:
    """The files and folders of which one is modified whenever the fingerprint changes."""
    of_refs = (Path(folder) for name in ("heads", "remotes") for folder, _, _ in os.walk(common_dir / "refs" / name))
    of_worktrees = (git_dir / name for git_dir in git_dirs(common_dir) for name in _OF_A_WORKTREE)
    return [*(common_dir / name for name in ("packed-refs", "refs", "worktrees")), *of_refs, *of_worktrees]


def git_dirs(common_dir: Path) -> list[Path]:
    """The git directory of every worktree."""
    return [common_dir, *(Path(entry.path) for entry in _entries(f"{common_dir}/worktrees"))]


def checked_out(common_dir: Path) -> list[str]:
    """The branches that worktrees are on, among them any that has no commit yet."""
    heads = (git.read_file(git_dir / "HEAD").partition(git.BRANCH_PREFIX)[2] for git_dir in git_dirs(common_dir))
    return [name for name in heads if name and not name.startswith(".")]


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: entry.name)
    return []


def _stat(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
