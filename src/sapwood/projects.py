"""Which project a folder belongs to.

A project is a repository's git common directory, or a plain folder. The registry knows each by its path and by marks
that survive a move, so nothing has to be written in the repository.
"""

import fcntl
import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sapwood import git, paths
from sapwood.errors import NotFound
from sapwood.files import locked, private_dir, write_atomic

_FS_IOC_GETVERSION = 0x80087601


class Project(NamedTuple):
    id: str
    path: str  # the main worktree, or the plain folder
    marks: tuple[str, ...] = ()
    origin: str = ""  # a digest of the remote, which recognises a fresh clone at the same path

    @property
    def name(self) -> str:
        return os.path.basename(self.path) or self.path

    @property
    def folder(self) -> Path:
        """Where Sapwood keeps this project's data."""
        return paths.projects_dir() / self.id

    @property
    def database(self) -> Path:
        return self.folder / "memory.db"

    @property
    def is_off(self) -> bool:
        return (self.folder / "off").exists()


class Place(NamedTuple):
    """A project, and the worktree of it in which somebody stands."""

    project: Project
    root: Path
    checkout: git.Checkout | None


def locate(folder: Path) -> Place:
    """The place that holds `folder`. A project that is new, or has moved, is registered."""
    folder = Path(os.path.realpath(folder))
    checkout = git.find_checkout(folder)
    known = registered()
    root = checkout.root if checkout else _plain_root(folder, known)
    home = _home_of(checkout) if checkout else root
    marks = _marks(home, checkout)
    project = next((p for p in known if p.path == str(home) and p.marks == marks), None)
    return Place(project or _register(home, marks, checkout), root, checkout)


def find(folder: Path) -> Project | None:
    """The project that holds `folder`, without registering a folder that Sapwood has never been used in."""
    folder = Path(os.path.realpath(folder))
    checkout = git.find_checkout(folder)
    known = registered()
    home = _home_of(checkout) if checkout else _plain_root(folder, known)
    return _recognise(Project("", str(home), _marks(home, checkout), _origin(checkout)), known)


def registered() -> list[Project]:
    """Every project. Each has its own record, so one unreadable file cannot lose the others."""
    try:
        names = sorted(os.listdir(paths.projects_dir()))
    except FileNotFoundError:
        return []
    return [project for name in names if (project := by_id(name))]


def by_id(project_id: str) -> Project | None:
    try:
        with open(os.path.join(paths.projects_dir(), project_id, "project.json"), "rb") as file:
            record = json.load(file)
        return Project(project_id, record["path"], tuple(record["marks"]), record["origin"])
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None


def named(name: str) -> Project:
    """The one project with this id, id prefix, path or folder name."""
    path = os.path.realpath(name)
    found = [p for p in registered() if name == p.name or path == p.path or (len(name) >= 4 and p.id.startswith(name))]
    if len(found) != 1:
        problem = "Several projects match" if found else "No project matches"
        raise NotFound(f"{problem} {name!r}. Give a folder, or an id from `sapwood projects`.")
    return found[0]


def switch(project: Project, *, on: bool) -> None:
    if on:
        (project.folder / "off").unlink(missing_ok=True)
    else:
        write_atomic(project.folder / "off", b"")


def mark_active(root: Path) -> None:
    if last_active() != root:  # replacing a file makes ext4 flush it, which takes milliseconds
        write_atomic(paths.run_dir() / "active", os.fsencode(root), sync=False)


def last_active() -> Path | None:
    """The worktree in which a session last started or took a prompt."""
    try:
        return Path(os.fsdecode((paths.run_dir() / "active").read_bytes()))
    except FileNotFoundError:
        return None


def _home_of(checkout: git.Checkout) -> Path:
    return checkout.common_dir.parent if checkout.common_dir.name == ".git" else checkout.common_dir


def _plain_root(folder: Path, known: list[Project]) -> Path:
    """A subfolder belongs to the plain project above it, unless that is a folder which holds everything."""
    too_wide = {Path(os.path.realpath(os.path.expanduser(wide))) for wide in ("~", "/tmp", "/")}
    taken = {project.path for project in known}
    above = (parent for parent in (folder, *folder.parents) if str(parent) in taken and parent not in too_wide)
    return next(above, folder)


def _marks(home: Path, checkout: git.Checkout | None) -> tuple[str, ...]:
    """The folder's identity on its disk, and the moment of `git init`, which also survives a move between disks."""
    marks = []
    with suppress(OSError):
        marks.append(_folder_identity(home))
    if checkout:
        with suppress(OSError):
            made = os.stat(checkout.common_dir / "description").st_mtime_ns
            # Some builds of git copy the template's time, which is a whole second and the same for every repository.
            marks += [f"init:{made}"] if made % 10**9 else []
    return tuple(marks)


def _folder_identity(folder: Path) -> str:
    """Inode numbers are reused at once, so the inode's generation or birth time goes with it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        status = os.fstat(descriptor)
        born = getattr(status, "st_birthtime", "")
        if sys.platform == "linux":
            with suppress(OSError):
                born = fcntl.ioctl(descriptor, _FS_IOC_GETVERSION, bytes(8)).hex()
        return f"inode:{status.st_ino}:{born or status.st_dev}"
    finally:
        os.close(descriptor)


def _origin(checkout: git.Checkout | None) -> str:
    from hashlib import sha256  # a URL can hold credentials

    url = re.search(r"(?m)^\s*url\s*=\s*(\S+)", git.read_file(checkout.common_dir / "config")) if checkout else None
    return sha256(url[1].removesuffix(".git").encode()).hexdigest()[:16] if url else ""


def _register(home: Path, marks: tuple[str, ...], checkout: git.Checkout | None) -> Project:
    seen = Project(os.urandom(6).hex(), str(home), marks, _origin(checkout))
    with locked(paths.run_dir() / "projects.lock"):
        earlier = _recognise(seen, registered())
        project = seen._replace(id=earlier.id) if earlier else seen
        if marks or not earlier:
            record = {"path": project.path, "marks": project.marks, "origin": project.origin}
            write_atomic(private_dir(project.folder) / "project.json", json.dumps(record).encode())
    return project


def _recognise(seen: Project, known: list[Project]) -> Project | None:
    """The record of this project from before it was moved, cloned again or put under git."""
    here = [project for project in known if project.path == seen.path]
    related = [project for project in known if set(project.marks) & set(seen.marks)]
    same = [project for project in here if project in related]
    moved = [project for project in related if not _still_there(project)]
    remade = [project for project in here if _could_be_remade(project, seen)]
    return next(iter(same + moved + remade), None)


def _still_there(project: Project) -> bool:
    home = Path(project.path)
    return bool(set(project.marks) & set(_marks(home, git.find_checkout(home))))


def _could_be_remade(old: Project, new: Project) -> bool:
    """Two repositories that took turns at one path stay apart, unless they are clones of one remote."""
    both_in_git = all(any(mark.startswith("init:") for mark in project.marks) for project in (old, new))
    return not both_in_git or bool(old.origin and old.origin == new.origin)
