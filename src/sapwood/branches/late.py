"""Collections for events whose branch was gone before it was ever seen."""

from __future__ import annotations

import sqlite3
import time

from sapwood import git, trace
from sapwood.branches import changes, follow, records, reflog
from sapwood.branches.records import Followed
from sapwood.branches.repository import USUAL_TRUNKS, Repository
from sapwood.branches.tracking import Tracker, claim_name, spare_name
from sapwood.errors import GitError
from sapwood.store import branches
from sapwood.store.branches import ROOT
from sapwood.store.database import transaction


def for_unknown_name(db: sqlite3.Connection, checkout: git.Checkout, name: str, at: float) -> int:
    """The collection for a git branch that no record knows by this name at this time."""
    stays = (stay for git_dir in changes.git_dirs(checkout.common_dir) for stay in reflog.stays(git_dir))
    stay = next((stay for stay in stays if name in stay.names and stay.since <= at < stay.until + 1), None)
    is_over = stay is not None and stay.until != float("inf")
    with transaction(db):
        if branch := records.bearer(db, name, at):  # another process was first
            return branch
        if (later := records.bearers(db, name)) and not is_over:
            return later[0][0]
        if name in USUAL_TRUNKS:
            return ROOT
        if not later and name in changes.checked_out(checkout.common_dir):  # git itself could not be run
            record = Followed(claim_name(db, name, ROOT), name)
            records.save(db, record)
            records.add_name(db, name, record.branch, 0.0)
            return record.branch
        return _trace(db, checkout, name, stay)


def for_deleted_sandbox(db: sqlite3.Connection, home: int, sandbox: int) -> int:
    """An archive for the events that were still queued when their sandbox was deleted."""
    with transaction(db):
        archive = _archive(db, "deleted-sandbox", home)
        db.execute("UPDATE switches SET target = ? WHERE target = ?", (archive.branch, sandbox))
    return archive.branch


def _trace(db: sqlite3.Connection, checkout: git.Checkout, name: str, stay: reflog.Stay | None) -> int:
    """Archive the branch, and find out whether it was merged."""
    base = records.bearer(db, stay.source, stay.since + 1) if stay else None
    record = _archive(db, name, base or ROOT)
    if stay:
        record = record._replace(born=stay.since, start=stay.arrived, tip=stay.arrived)
    records.add_name(db, name, record.branch, record.born)
    try:
        tracker = Tracker(db, Repository(checkout), time.time())
        tracker.end(record)
        follow.promote_merged(tracker)
    except GitError as error:
        trace.record("following git", error)
    return record.branch


def _archive(db: sqlite3.Connection, name: str, base: int) -> Followed:
    record = Followed(branches.create(db, spare_name(db, name), base).id, name, ended=time.time())
    records.save(db, record)
    return record
