"""Finding the transcripts that belong to a project."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sapwood import git
from sapwood.errors import InvalidInput, NotFound
from sapwood.hosts.transcripts.lines import Lines
from sapwood.hosts.transcripts.readers import READERS, events, host_of
from sapwood.install.targets import target
from sapwood.projects import Place

_FILE_NAMES = ("*.jsonl", "*.jsonl.zst", "*.jsonl.gz", "session-*.json")


@dataclass(frozen=True, order=True)
class Transcript:
    started: float
    path: Path
    host: str
    size: int
    foreign_root: str | None  # the folder it ran in, if that is not the project's and is taken to stand for it


@dataclass
class Found:
    transcripts: list[Transcript] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # each a file and the reason


def find(place: Place, named: Sequence[Path] = (), hosts: Sequence[str] = (), changed_since: float = 0) -> Found:
    """The project's transcripts, oldest first: those under the named paths, or else in the hosts' own folders.

    A named one may have run in a folder that is gone, but not in another repository.
    """
    if unknown := [host for host in hosts if host not in READERS]:
        raise InvalidInput(f"Backfill cannot read transcripts of {unknown[0]!r}. Choose from {', '.join(READERS)}.")
    found = Found()
    for host, path in dict.fromkeys(_named(named) if named else _kept_by(hosts or list(READERS))):
        try:
            if path.stat().st_mtime < changed_since:
                continue
            if transcript := _examine(place, path, host, hosts):
                found.transcripts.append(transcript)
        except (OSError, InvalidInput) as error:
            found.skipped.append(f"{path}: {getattr(error, 'strerror', None) or error}")
    found.transcripts.sort()
    return found


def place_of(project: Place, cwd: str) -> Place | None:
    """The worktree of the project that holds `cwd`, which need not exist any more."""
    folder = _real(cwd)
    checkout = git.find_checkout(folder) if folder else None
    if checkout and project.checkout and checkout.common_dir == project.checkout.common_dir:
        return Place(project.project, checkout.root, checkout)
    return project if folder and not checkout and folder.is_relative_to(project.root) else None


def _real(cwd: str) -> Path | None:
    try:
        return Path(os.path.realpath(cwd)) if os.path.isabs(cwd) and len(cwd) <= 4096 else None
    except ValueError:  # a NUL, or a lone surrogate
        return None


def _kept_by(hosts: Sequence[str]) -> Iterator[tuple[str | None, Path]]:
    for host in hosts:
        for pattern in READERS[host].PATTERNS:
            yield from ((host, path) for path in target(host).home.glob(pattern) if path.is_file())


def _named(paths: Sequence[Path]) -> Iterator[tuple[str | None, Path]]:
    for path in paths:
        if not path.exists():
            raise NotFound(f"{path} does not exist. Name a transcript, or a folder of them.")
        files = sorted(file for name in _FILE_NAMES for file in path.rglob(name)) if path.is_dir() else [path]
        yield from ((None, file.absolute()) for file in files)


def _examine(place: Place, path: Path, host: str | None, hosts: Sequence[str]) -> Transcript | None:
    """Only the first lines are read. `host` is None for a file that the user named."""
    named = host is None
    if host is None and (not path.is_file() or (host := host_of(path)) is None):
        raise InvalidInput("not a transcript of " + ", ".join(READERS))
    first = next(events(host, Lines(path)), None)
    if first is None or (hosts and host not in hosts):
        return None
    inside = place_of(place, first.cwd) is not None
    if not inside and named and (folder := _real(first.cwd)) and folder.is_dir() and git.find_checkout(folder):
        raise InvalidInput(f"it ran in another repository, at {folder}")
    return (
        Transcript(first.at, path, host, path.stat().st_size, None if inside else first.cwd)
        if inside or named
        else None
    )
