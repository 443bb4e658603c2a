"""Which branch collection a worktree reads and writes."""

import sqlite3
import time
from collections.abc import Iterable
from typing import NamedTuple

from sapwood.branches import changes, records, reflog
from sapwood.errors import NotFound
from sapwood.git import Checkout
from sapwood.projects import Place
from sapwood.runtime import error_log
from sapwood.store import branches, switches
from sapwood.store.branches import ROOT

_MAX_BASES = 20
_DETACHED = ("", "HEAD")


class Selection(NamedTuple):
    """The collection in use, and the one that takes lessons about the environment."""

    branch: int
    shared: int
    is_base: bool = False  # the git branch has no collection yet, and `branch` is that of its base


def select(
    db: sqlite3.Connection, place: Place, git_branch: str, *, create: bool, at: float | None = None, number: int = 0
) -> Selection:
    """The collection for a git branch (empty when detached or without git), as it was checked out at time `at`.

    `number` is the event's in the queue, if it came through that.
    With `create`, git is followed first; inside a transaction it is not, so `prepare` must have come before.
    Without `create` nothing is written, and a new branch reads its base's collection.
    """
    if create:
        _catch_up(db, place)
    home = home_of(db, place, git_branch, at, create=create)
    if not create and _is_new(db, place, git_branch):
        return Selection(home, ROOT, is_base=True)
    target = switches.target_of(db, home, at, number)
    if target != home and not branches.exists(db, target):
        from sapwood.branches import unknown_branches

        target = unknown_branches.for_deleted_sandbox(db, home, target) if create else home
    if target != home:
        return Selection(target, target)
    return Selection(home if at is None else _after_merges(db, home, at), ROOT)


def prepare(db: sqlite3.Connection, place: Place, moments: Iterable[tuple[str, float]]) -> None:
    """Ask git all that `select` needs to know of these git branches at these times."""
    _catch_up(db, place)
    settled = set(_DETACHED)
    for name, at in sorted(moments):
        if name not in settled:
            home_of(db, place, name, at, create=True)
            if records.branch_at(db, name, at):  # and so at every later time
                settled.add(name)


def select_named(db: sqlite3.Connection, place: Place, name: str) -> Selection:
    """The collection that `--branch` names."""
    _catch_up(db, place)
    branch = named(db, name).id
    return Selection(branch, ROOT if branch == ROOT or records.get(db, branch) else branch)


def named(db: sqlite3.Connection, name: str) -> branches.Branch:
    found = branches.find(db, name.encode("utf-8", "replace").decode())
    if found is None:
        raise NotFound(f"There is no branch named {name!r}. `sapwood branch list` shows them.")
    return found


def home_of(db: sqlite3.Connection, place: Place, name: str, at: float | None = None, *, create: bool = False) -> int:
    """The collection of the git branch itself, whatever sandbox is on."""
    if name in _DETACHED:
        return _detached(db, place.checkout, time.time() if at is None else at) if place.checkout else ROOT
    if not create:
        return _as_it_stands(db, place.checkout, name) if place.checkout else ROOT
    if at is None and (record := records.live(db, name)):
        return record.branch
    at = time.time() if at is None else at
    if branch := records.branch_at(db, name, at):
        return branch
    from sapwood.branches import unknown_branches  # too slow to import for a hook

    if place.checkout is None or db.in_transaction:
        return unknown_branches.without_git(db, name)
    return unknown_branches.for_unknown_name(db, place.checkout, name, at)


def _catch_up(db: sqlite3.Connection, place: Place) -> None:
    if not db.in_transaction and changes.pending(db, place):
        from sapwood.branches import follow  # too slow to import for a hook, or when nothing changed

        try:
            follow.catch_up(db, place, time.time())
        except sqlite3.OperationalError as error:
            if "locked" in str(error):
                raise
            error_log.record("following git", error)  # on a full or read-only disk, memory can still be read


def _after_merges(db: sqlite3.Connection, branch: int, at: float) -> int:
    """Where a late event would be by now, had it been learned from at once."""
    passed = {branch}
    while branch != ROOT and (record := records.get(db, branch)) and (merges := records.merges(db, branch)):
        targets = [merge.target for merge in merges if not records.came_before(merge.at, at)]
        if record.ended is None:  # it must go on seeing the event
            targets = [target for target in targets if target in records.lineage(db, branch)]
        else:
            targets += records.merged_into(db, record)
        if not targets or targets[0] in passed:
            break
        branch = targets[0]
        passed.add(branch)
    return branch


def _is_new(db: sqlite3.Connection, place: Place, name: str) -> bool:
    if place.checkout is None or name in _DETACHED or records.get(db, ROOT) is None:
        return False
    return _followed_as(db, place.checkout, name) is None


def _followed_as(db: sqlite3.Connection, checkout: Checkout, name: str) -> records.Followed | None:
    """By reading alone, the record of a git branch that may be renamed or made again."""
    record = records.live(db, name)
    if record and (record.branch == ROOT or record.stamp == reflog.stamp_of(checkout.common_dir, name)):
        return record
    log = reflog.branch_log(checkout.common_dir, name)
    known = (found for former in {name, *log.names} if (found := records.live(db, former)))
    return records.continued_by(log, name, known)


def _as_it_stands(db: sqlite3.Connection, checkout: Checkout, name: str) -> int:
    """The collection of a git branch, or of the nearest base that has one."""
    for _ in range(_MAX_BASES):
        if record := _followed_as(db, checkout, name):
            return record.branch
        log = reflog.branch_log(checkout.common_dir, name)
        if not (name := reflog.source_of(log, lambda: reflog.checkout_spans(checkout.git_dir))):
            break
    return ROOT


def _detached(db: sqlite3.Connection, checkout: Checkout, at: float) -> int:
    """A detached HEAD uses the branch whose commit was checked out, and otherwise the trunk."""
    later = None
    begun = [span for span in reflog.checkout_spans(checkout.git_dir) if records.came_before(span.since, at)]
    for span in reversed(begun):
        if later and later.arrived != span.left and not later.names[0].startswith("HEAD"):
            break
        for revision in map(reflog.revision_base, reversed(span.names)):
            if branch := records.branch_at(db, revision, at) or records.branch_at(db, revision.partition("/")[2], at):
                return branch
        later = span
    if later is None:
        return ROOT
    commit = later.arrived or (later.entries[0].new if later.entries else "")
    for record in records.every(db):
        came_from = reflog.branch_log(checkout.common_dir, record.name).commits if record.name == later.source else ()
        if record.ended is None and (commit == record.tip or commit in came_from):
            return record.branch
    return ROOT
