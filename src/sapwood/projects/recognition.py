"""Telling whether a folder is a known project after a change, a clone or copy of one, or something new."""

import os
from pathlib import Path
from typing import NamedTuple

from sapwood import git
from sapwood.errors import GitError
from sapwood.projects import registry, remotes, sites
from sapwood.projects.registry import Record
from sapwood.projects.sites import Site

_SECOND = 10**9


class Sighting(NamedTuple):
    site: Site
    record: Record  # without an id

    @property
    def path(self) -> str:
        return str(self.site.path)


def observe(site: Site) -> Sighting:
    record = Record("", (str(site.path),), sites.folder_id(site.holder), stamp=sites.stamp(site))
    if site.git_dir:
        entries = _first_and_latest_entry(site.git_dir)
        record = record._replace(
            init_time=_init_time(site.git_dir),
            git_dir_id=sites.unique_id(site.git_dir),
            remote=remotes.digest(site),
            commits=tuple(dict.fromkeys(entry.partition(" ")[0] for entry in entries)),
            first_entry=entries[0] if entries else "",
        )
    return Sighting(site, record)


def same_project(seen: Sighting, known: list[Record]) -> Record | None:
    """The record that this folder continues. The surest sign is tried first."""
    for has_sign in (_is_same_folder, _is_moved_copy, _is_made_again):
        found = [record for record in known if has_sign(record, seen) and not _is_elsewhere(record, seen)]
        if found:
            return max(found, key=lambda record: _likeness(record, seen))
    return None


def source_for(seen: Sighting, known: list[Record]) -> Record | None:
    """The project that a new one starts from. Of several clones, it is the first that is still there."""
    if seen.site.git_dir is None or registry.was_removed(seen.record):
        return None
    used = [_as_today(record) for record in known if record.project().database.exists() or record.project().is_off]
    for is_source in (was_replaced, is_copy, _has_remote_of, _was_pushed_unseen):
        if found := [record for record in used if is_source(record, seen)]:
            return max(found, key=lambda record: (record.site() is not None, *_likeness(record, seen)))
    return None


def was_replaced(record: Record, seen: Sighting) -> bool:
    """It was moved aside, and before anything looked at it again a clone at its old path took its project."""
    return seen.record.git_dir_id in record.replaced


def is_copy(record: Record, seen: Sighting) -> bool:
    if not record.init_time or seen.site.git_dir is None:
        return False
    if record.init_time == seen.record.init_time:
        return True
    if not record.first_entry or record.first_entry != seen.record.first_entry:
        return False
    # A script can make two repositories with the same first entry, but only a copy is younger than its own reflog.
    logged = int(record.first_entry.partition(" ")[2])
    original = int(record.init_time.removeprefix("init:")) // _SECOND
    made = _made_at(seen.site.git_dir)
    return original <= logged < made // _SECOND or made == original * _SECOND  # tar keeps whole seconds


def _is_same_folder(record: Record, seen: Sighting) -> bool:
    """Renamed, mounted elsewhere, given another remote, or put under git."""
    new = seen.record
    if record.git_dir_id and new.git_dir_id:
        return record.git_dir_id == new.git_dir_id
    if not record.folder_id or record.folder_id != new.folder_id:
        return False
    if record.init_time and new.init_time:
        return record.init_time == new.init_time
    is_from_first_release = not record.stamp  # which never noticed a change of remote
    return is_from_first_release or not record.remote or not new.remote or record.remote == new.remote


def _is_moved_copy(record: Record, seen: Sighting) -> bool:
    """Moved to another disk, or restored from a backup. A copy that is gone does not stand for its original."""
    if not is_copy(record, seen):
        return False
    source = registry.by_id(record.source) if record.source else None
    if source and seen.path not in record.paths and os.path.isdir(source.path):
        return os.path.basename(seen.path) == os.path.basename(record.paths[0])
    return True


def _is_made_again(record: Record, seen: Sighting) -> bool:
    """Cloned again at the same path, or a plain folder that was made again."""
    if seen.site.git_dir is None:
        return not record.is_git and record.paths == (seen.path,)
    if not {seen.path, str(seen.site.holder)}.intersection(record.paths):
        return False
    return _has_remote_of(record, seen) or _was_pushed_unseen(record, seen)


def _was_pushed_unseen(record: Record, seen: Sighting) -> bool:
    """It got its remote, and was moved or deleted, before anything looked at it again."""
    if record.remote or not seen.record.remote or seen.site.git_dir is None or _is_elsewhere(record, seen):
        return False
    return any(_has_commit(seen.site.git_dir, commit) for commit in record.commits)


def _is_elsewhere(record: Record, seen: Sighting) -> bool:
    site = record.site()
    return site is not None and not os.path.samefile(site.holder, seen.site.holder)


def _likeness(record: Record, seen: Sighting) -> tuple[bool, bool, bool, float]:
    """Among equals: the same path, the same remote, an original before its copies, and the one used last."""
    used = record.project().folder.stat().st_mtime
    return seen.path in record.paths, record.remote == seen.record.remote, not record.source, used


def _has_remote_of(record: Record, seen: Sighting) -> bool:
    if not seen.record.remote:
        return False
    if record.remote == seen.record.remote:
        return True
    return not record.stamp and record.remote == remotes.old_digest(seen.site)


def _as_today(record: Record) -> Record:
    site = record.site()
    if site is None or site.git_dir is None:
        return record
    first_entry = next(iter(_first_and_latest_entry(site.git_dir)), "")
    return record._replace(remote=remotes.digest(site), first_entry=first_entry)


def _init_time(git_dir: Path) -> str:
    made = _made_at(git_dir)
    # Some builds of git copy the template's time, which is a whole second and the same for every repository.
    return f"init:{made}" if made % _SECOND else ""


def _made_at(git_dir: Path) -> int:
    try:
        return os.stat(git_dir / "description").st_mtime_ns
    except OSError:  # a custom template may have no such file
        return 0


def _first_and_latest_entry(git_dir: Path) -> list[str]:
    """Of the reflog, each as its commit and its time."""
    lines = git.read_file(git_dir / "logs/HEAD").split("\n")
    entries = (line.partition("\t")[0].split() for line in (lines[0], lines[-1]))
    return [f"{each[1]} {each[-2]}" for each in entries if len(each) > 4 and each[1].isalnum() and each[-2].isdecimal()]


def _has_commit(git_dir: Path, commit: str) -> bool:
    try:
        git.run(git_dir, "--git-dir=.", "cat-file", "-e", commit)
    except GitError:
        return False
    return True
