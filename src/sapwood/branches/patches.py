"""Recognising a branch's changes in commits that a squash or a rebase made from them.

A partial clone may lack some objects. What git can print without them is used, and its failure is no error.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sapwood.branches.repository import Repository

MAX_COMMITS = 1000
_MAX_PATHS = 1000
_DIFF = ("diff-tree", "-r", "--no-renames")
_PULL_REQUEST = re.compile(r"\([#!]\d+\)$")

Change = Counter[tuple[str, bool, str]]  # how often, in a file, a line was added or removed


class _Commit(NamedTuple):
    id: str
    author: str
    written: int
    committed: int
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def touched(repository: Repository, commits: Iterable[str]) -> dict[str, set[str]]:
    """The files that each commit changed."""
    files: dict[str, set[str]] = {commit: set() for commit in commits}
    current: set[str] = set()
    listing = repository.run(*_DIFF, "--stdin", "--root", "--name-only", "-z", lines=files, check=False)
    for word in listing.split("\0"):
        if word in files:
            current = files[word]
        elif word:
            current.add(word)
    return files


def arrived(repository: Repository, tip: str, target: str, *, start: str, share: float) -> bool:
    """Whether commits of `target` make at least this share of the changes that lead to `tip`, or say they do.

    `start` stands in for the common ancestor where a shallow clone has none.
    """
    ancestor = repository.run("merge-base", tip, target, check=False).strip()
    base = ancestor or start
    paths = repository.run(*_DIFF, "--name-only", "-z", base, tip, check=False).split("\0")[:-1][:_MAX_PATHS]
    theirs = _commits(repository, target, tip, paths) if paths else []
    if not theirs:
        return False
    wanted = _changes(repository, [f"{tip} {base}"], paths)
    found = _changes(repository, [commit.id for commit in theirs] if ancestor else [f"{target} {base}"], paths)
    if wanted and (wanted & found).total() >= share * wanted.total():
        return True
    return _named_in(theirs, _commits(repository, tip, base, paths), tip)


def _named_in(theirs: list[_Commit], ours: list[_Commit], tip: str) -> bool:
    """Resolving a conflict alters the changes, but a squash still lists our commits and a rebase keeps their dates."""
    for commit in theirs:
        if commit.message.startswith("Squashed commit") and f"commit {tip}" in commit.message:
            return True
        listed = all(own.subject in commit.message for own in ours)
        if listed and _PULL_REQUEST.search(commit.subject) and commit.author in {own.author for own in ours}:
            return True
    copies = {(commit.author, commit.written, commit.subject) for commit in theirs if commit.committed > commit.written}
    return bool(ours) and all((own.author, own.written, own.subject) in copies for own in ours)


def _commits(repository: Repository, tip: str, without: str, paths: list[str]) -> list[_Commit]:
    options = ("--no-merges", "--full-history", f"--max-count={MAX_COMMITS}", "--format=%x00%H%n%an%n%at%n%ct%n%B%x00")
    listing = repository.run("--literal-pathspecs", "rev-list", *options, tip, f"^{without}", "--", *paths, check=False)
    fields = (block.split("\n", 4) for block in listing.split("\0")[1::2])
    return [_Commit(id, author, int(at or 0), int(then or 0), message) for id, author, at, then, message in fields]


def _changes(repository: Repository, commits: list[str], paths: list[str]) -> Change:
    """The lines that these commits add and remove. Context is left out: the target may have changed it."""
    git_options = ("--literal-pathspecs", "-c", "core.bigFileThreshold=1m")  # larger files are compared by their ids
    options = ("--stdin", "--no-commit-id", "-p", "-U0", "--full-index", "--no-ext-diff", "--no-textconv")
    patch = repository.run(*git_options, *_DIFF, *options, "--", *paths, lines=commits, check=False)
    change: Change = Counter()
    for section in f"\n{patch}".split("\ndiff --git ")[1:]:
        header, _, hunks = section.partition("\n@@")
        file, *facts = header.split("\n")
        lines = [line for line in hunks.split("\n") if line[1:].strip()]
        added, removed = (Counter(line[1:] for line in lines if line[0] == sign) for sign in "+-")
        # What cancels out was only moved, or depends on how the diff happened to be aligned.
        added, removed = added - removed, removed - added
        if not added and not removed:
            added.update(fact.rpartition("..")[2] for fact in facts if fact.startswith(("index ", "new mode ")))
        change.update({(file, True, line): count for line, count in added.items()})
        change.update({(file, False, line): count for line, count in removed.items()})
    return change
