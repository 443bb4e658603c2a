"""Find the doc files under a project's followed paths."""

from __future__ import annotations

import os
import stat
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from sapwood.docs.ignore import Ignores

SUFFIXES = (".md", ".mdx", ".mdc", ".markdown", ".txt")
UNREAD_SUFFIXES = (
    *(".rst", ".adoc", ".asciidoc", ".org", ".textile", ".wiki", ".mediawiki", ".pod", ".rdoc", ".tex", ".typ"),
    *(".html", ".htm", ".ipynb", ".qmd", ".rmd", ".mdoc", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx", ".epub"),
    *(".canvas", ".base"),  # Obsidian's
)
BARE_NAMES = ("readme", "contributing")
HOST_FILES = ("agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", "copilot-instructions.md")
HOST_FOLDERS = (".claude/rules/", ".cursor/rules/", ".github/instructions/")
SKIPPED_FOLDERS = frozenset(
    ("node_modules", "bower_components", "vendor", "vendored", "third_party", "third-party", "site-packages", "venv")
) | frozenset(("pods", "build", "_build", "_site", "dist", "target", "__pycache__", "htmlcov"))
# A folder that holds one of these is another repository, a Python environment or a cache.
FOREIGN_NAMES = frozenset((".git", "pyvenv.cfg", "CACHEDIR.TAG"))


class Source(NamedTuple):
    """A followed file or folder: from the project root, or absolute for one that the user named outside it."""

    path: str
    is_pattern: bool = False  # the last part may hold wildcards, and matches in any letter case
    use_ignore: bool = True

    def covers(self, path: str) -> bool:
        if self.path == ".":
            return not os.path.isabs(path)
        if not self.is_pattern:
            return path == self.path or path.startswith(self.path + "/")
        head = "/".join(path.split("/")[: self.path.count("/") + 1])
        return fnmatchcase(head.lower(), self.path.lower())


class DocScope(NamedTuple):
    """The followed paths, and the patterns that exclude files besides those in `.gitignore` files."""

    sources: tuple[Source, ...]
    excluded: str = ""


class DocFile(NamedTuple):
    location: str
    status: os.stat_result
    loaded_by_host: bool


class DocScan:
    """One look at the followed paths. Files are keyed by the path that their sections carry."""

    def __init__(self, root: Path, scope: DocScope) -> None:
        self.files: dict[str, DocFile] = {}
        self.unreadable: dict[str, str] = {}
        self.passed_over: dict[str, str] = {}  # links and named paths that were left out on purpose, and why
        self.unread: set[str] = set()  # docs in other formats
        self.folders: set[str] = set()  # where a change could alter this scan
        self._root = os.path.realpath(root)
        self._links: list[tuple[str, Ignores | None]] = []
        self._entered: set[tuple[int, int]] = set()
        self._path_of: dict[tuple[int, int], str] = {}
        self._excluded = Ignores().plus(self._root, scope.excluded)
        for source in scope.sources:
            self._start(source)
        # Links come last, so that a file reached both ways goes by its own name.
        while self._links:
            self._take_link(*self._links.pop(0))

    def _start(self, source: Source) -> None:
        parent, name = os.path.split(os.path.normpath(os.path.join(self._root, source.path)))
        names = [name]
        if source.is_pattern and source.path != ".":
            names = [found for found in _names_in(parent) if fnmatchcase(found.lower(), name.lower())]
        if source.path != ".":
            self._add_folders_above(parent)
        for location in (os.path.join(parent, found) for found in names):
            ignores, hidden = self._ignores_at(location) if source.use_ignore else (None, False)
            if hidden:
                self.passed_over[self._path(location)] = "is ignored by .gitignore or `docs.exclude`"
            elif os.path.realpath(location) != location and is_under(location, self._root):
                self._links.append((location, ignores))
            else:
                self._take(location, ignores, named=True)

    def _add_folders_above(self, folder: str) -> None:
        """These are the folders in which a path that is missing now could appear."""
        self.folders.add(folder)
        while folder != self._root and is_under(folder, self._root):
            folder = os.path.dirname(folder)
            self.folders.add(folder)

    def _ignores_at(self, location: str) -> tuple[Ignores, bool]:
        """The rules that the folders above give, and whether they hide the location."""
        ignores, here = self._excluded, self._root
        if not is_under(location, here):
            return Ignores(), False
        for name in filter(None, location[len(here) :].split(os.sep)):
            ignores, here = ignores.within(here), os.path.join(here, name)
            if ignores.hide(here, os.path.isdir(here)):
                return ignores, os.path.lexists(location)
        return ignores, False

    def _take(self, location: str, ignores: Ignores | None, named: bool = False, linked: bool = False) -> None:
        try:
            status = os.stat(location)
            if stat.S_ISDIR(status.st_mode):
                self._enter(location, status, ignores, named)
            elif is_doc_name(location):
                self._add(location, status, linked)
            elif location.lower().endswith(UNREAD_SUFFIXES):
                self.unread.add(self._path(location))
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            self.unreadable[self._path(location)] = f"cannot be read ({error.strerror})"

    def _enter(self, folder: str, status: os.stat_result, ignores: Ignores | None, named: bool) -> None:
        if (status.st_dev, status.st_ino) in self._entered and not (named and ignores is None):
            return
        with os.scandir(folder) as found:
            entries = sorted(found, key=lambda entry: entry.name)
        if not named and any(entry.name in FOREIGN_NAMES for entry in entries):
            return
        self._entered.add((status.st_dev, status.st_ino))
        self.folders.add(folder)
        ignores = ignores and ignores.within(folder)
        for entry in entries:
            is_folder = os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()
            if not is_wanted(entry.name, is_folder) or (ignores and ignores.hide(entry.path, is_folder)):
                continue
            if entry.is_symlink():
                self._links.append((entry.path, ignores))
            else:
                self._take(entry.path, ignores)

    def _take_link(self, link: str, ignores: Ignores | None) -> None:
        target = os.path.realpath(link)
        if not is_under(target, self._root):
            self.passed_over[self._path(link)] = "is a link that leads out of the project"
        elif ".git" in target[len(self._root) :].split(os.sep) or (os.path.isfile(target) and not is_doc_name(target)):
            self.passed_over[self._path(link)] = "is a link to something that is not a doc"
        elif ignores and self._ignores_at(target)[1]:
            self.passed_over[self._path(link)] = "is a link to an ignored path"
        else:
            self.folders.add(os.path.dirname(target))
            self._take(link, ignores, linked=True)

    def _add(self, location: str, status: os.stat_result, linked: bool) -> None:
        path = self._path(location)
        loaded = os.path.basename(path).lower() in HOST_FILES or path.startswith(HOST_FOLDERS)
        first = self._path_of.setdefault((status.st_dev, status.st_ino), path)
        if not linked or first == path:
            self.files.setdefault(path, DocFile(location, status, loaded))
        elif loaded:
            self.files[first] = self.files[first]._replace(loaded_by_host=True)

    def _path(self, location: str) -> str:
        return stored_path(location, self._root)


def is_doc_name(location: str) -> bool:
    name = os.path.basename(location).lower()
    return name.endswith(SUFFIXES) or name in BARE_NAMES


def is_wanted(name: str, is_folder: bool) -> bool:
    """Whether a walk takes an entry of this name that it comes across."""
    if name.startswith("."):
        return False
    if is_folder:
        return name.lower() not in SKIPPED_FOLDERS
    return is_doc_name(name) or name.lower().endswith(UNREAD_SUFFIXES)


def stored_path(location: str, root: str) -> str:
    """The path as memories carry it. Bytes of a name that are not UTF-8 are written as escapes."""
    path = (location[len(root) :].lstrip(os.sep) or ".") if is_under(location, root) else location
    return os.fsencode(path).decode("utf-8", "backslashreplace").replace(os.sep, "/")


def is_under(location: str, folder: str) -> bool:
    return location == folder or location.startswith(folder.rstrip(os.sep) + os.sep)


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
