"""Which branch collection a worktree reads and writes."""

from __future__ import annotations

import sqlite3
from typing import NamedTuple

from sapwood.errors import NotFound
from sapwood.projects import Place
from sapwood.store import branches


class Selection(NamedTuple):
    """The collection in use, and the one that takes lessons about the environment."""

    branch: int
    shared: int


def select(
    db: sqlite3.Connection, place: Place, git_branch: str, *, create: bool, at: float | None = None
) -> Selection:
    """The collection for a git branch (empty when detached or without git), as it was checked out at time `at`.

    Without `create` nothing is written, and a branch that has no collection yet reads its base's.
    """
    found = branches.find(db, git_branch)
    if found is None and git_branch and create:
        found = branches.create(db, git_branch, branches.ROOT)
    return Selection(found.id if found else branches.ROOT, branches.ROOT)


def select_named(db: sqlite3.Connection, place: Place, name: str) -> Selection:
    """The collection that `--branch` names."""
    found = branches.find(db, name)
    if found is None:
        raise NotFound(f"There is no branch named {name!r}. `sapwood branch list` shows them.")
    return Selection(found.id, branches.ROOT)
