"""The projects that Sapwood knows. Each has its own record, so one unreadable file cannot lose the others."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sapwood import paths
from sapwood.files import append_line, write_atomic
from sapwood.projects import sites

UNREGISTERED = "unregistered"
TRIAL_STAMP = "trial"  # no folder has it, so the first real use replaces it
PERSONAL = "personal"  # holds the person's own memory, and has no record
_RECORD_FILES = ("project.json", "project.spare")  # without a record, the memory beside it could not be found


class Project(NamedTuple):
    id: str
    path: str  # the main worktree, or the plain folder
    source: str = ""  # the id of the project whose memory this one began with

    @property
    def name(self) -> str:
        return os.path.basename(self.path).removesuffix(".git") or self.path

    @property
    def folder(self) -> Path:
        """Where Sapwood keeps this project's data."""
        return paths.joined(paths.projects_dir(), self.id)

    @property
    def database(self) -> Path:
        return paths.joined(self.folder, "memory.db")

    @property
    def is_off(self) -> bool:
        return paths.joined(self.folder, "off").exists()

    @property
    def is_registered(self) -> bool:
        return self.id != UNREGISTERED

    @property
    def is_personal(self) -> bool:
        return self.id == PERSONAL


class Record(NamedTuple):
    """What a project is recognised by. Whatever is not known is empty."""

    id: str
    paths: tuple[str, ...]  # newest first: a move adds one, and so does a bind mount
    folder_id: str = ""
    init_time: str = ""  # the moment of `git init`, which a copy keeps
    git_dir_id: str = ""
    remote: str = ""  # a digest, since a URL can hold credentials
    commits: tuple[str, ...] = ()
    stamp: str = ""
    source: str = ""
    first_entry: str = ""  # the commit and time with which the reflog begins, which even a plain copy keeps
    replaced: tuple[str, ...] = ()  # git directories that it had before, and that may only have been moved aside

    @property
    def is_git(self) -> bool:
        return bool(self.git_dir_id or self.init_time or self.remote)

    def site(self) -> sites.Site | None:
        """Where this process sees the project, if it does."""
        for path in self.paths:
            site = sites.site_at(Path(path))
            if site.git_dir and self.git_dir_id:
                if sites.unique_id(site.git_dir) == self.git_dir_id:
                    return site
            elif self.folder_id and sites.folder_id(site.holder) == self.folder_id:
                return site
        return None

    def project(self) -> Project:
        site = self.site() if len(self.paths) > 1 else None
        return Project(self.id, str(site.path) if site else self.paths[0], self.source)


def records() -> Iterator[Record]:
    folder = str(paths.projects_dir())
    try:
        names = sorted(os.listdir(folder))
    except FileNotFoundError:
        return
    for name in names:
        if not name.startswith(".") and (record := _read(folder, name)):
            yield record


def registered() -> list[Project]:
    return [record.project() for record in records()]


def personal() -> Project:
    return Project(PERSONAL, str(paths.joined(paths.projects_dir(), PERSONAL)))


def by_id(project_id: str) -> Project | None:
    record = _read(str(paths.projects_dir()), project_id)
    return record.project() if record else None


def relatives(project: Project) -> list[Project]:
    """The other projects that began with this one's memory, or with which it shares a beginning."""
    known = registered()
    family = {project.id, project.source} - {""}
    while joining := [other for other in known if (other.id in family) != (other.source in family) and other.source]:
        family.update(member for other in joining for member in (other.id, other.source))
    return [other for other in known if other.id in family and other.id != project.id]


def save(record: Record, folder: Path) -> None:
    stored = {
        "path": record.paths[0],
        "other_paths": record.paths[1:],
        "marks": [sign for sign in (record.folder_id, record.init_time) if sign],
        "git_dir": record.git_dir_id,
        "origin": record.remote,
        "commits": record.commits,
        "stamp": record.stamp,
        "source": record.source,
        "first_entry": record.first_entry,
        "replaced": record.replaced,
    }
    for name in _RECORD_FILES:
        write_atomic(folder / name, json.dumps(stored).encode())


def _read(folder: str, project_id: str) -> Record | None:
    readable = (record for name in _RECORD_FILES if (record := _read_file(f"{folder}/{project_id}/{name}", project_id)))
    return next(readable, None)


def _read_file(path: str, project_id: str) -> Record | None:
    try:
        with open(path, "rb", buffering=0) as file:
            stored = json.load(file)
        signs = {sign.partition(":")[0]: sign for sign in stored["marks"]}
        return Record(
            project_id,
            (stored["path"], *stored.get("other_paths", ())),
            signs.get("inode", ""),
            signs.get("init", ""),
            stored.get("git_dir", ""),
            stored["origin"],
            tuple(stored.get("commits", ())),
            stored.get("stamp", ""),
            stored.get("source", ""),
            stored.get("first_entry", ""),
            tuple(stored.get("replaced", ())),
        )
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError, AttributeError):
        return None


def switch(project: Project, *, on: bool) -> None:
    if on:
        (project.folder / "off").unlink(missing_ok=True)
    else:
        write_atomic(project.folder / "off", b"")


def has_notice(project: Project) -> bool:
    return os.path.exists(project.folder / "notice")


def take_notice(project: Project) -> str:
    """What the user has yet to be told about how the project began. It is given once."""
    with suppress(OSError):
        file = project.folder / "notice"
        notice = os.fsdecode(file.read_bytes())
        file.unlink()
        return notice
    return ""


def note_removed(project: Project) -> None:
    """Keep the folder of a project that is being erased from starting again with another clone's memory."""
    record = _read(str(paths.projects_dir()), project.id)
    if record and record.is_git:
        append_line(paths.data_dir() / "removed", record.git_dir_id or record.folder_id)


def was_removed(seen: Record) -> bool:
    try:
        removed = (paths.data_dir() / "removed").read_text(encoding="ascii", errors="replace").split()
    except FileNotFoundError:
        return False
    return seen.git_dir_id in removed or seen.folder_id in removed
