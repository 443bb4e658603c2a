"""Databases that begin as a copy of another."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Literal

from sapwood.errors import StoreError
from sapwood.store import switches
from sapwood.store.database import connect, explain, set_meta, transaction

Kinship = Literal["copy", "clone", "replaced"]  # what the target's repository is to the source's


def copy(source: Path, target: Path, kinship: Kinship) -> None:
    """Copy a database that may be in use, with its vectors and what it has forgotten. A failure leaves no file."""
    target.touch(0o600)
    try:
        with closing(connect(source, readonly=True)) as old, closing(sqlite3.connect(target)) as new:
            old.backup(new)
        with closing(connect(target)) as db, transaction(db):
            set_meta(db, "copy", os.urandom(8).hex())  # caches tell databases apart by this and the salt
            if kinship == "replaced":  # the clone that took its place saw its branches as deleted
                db.execute("DELETE FROM followed")
            if kinship != "copy":
                _drop_git_state(db)
    except (sqlite3.Error, StoreError) as error:
        for file in target.parent.glob(f"{target.name}*"):
            file.unlink()
        if isinstance(error, sqlite3.Error):
            raise explain(error, source) from error
        raise


def empty() -> sqlite3.Connection:
    """A new database that lives in memory."""
    from tempfile import TemporaryDirectory

    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    with TemporaryDirectory() as folder, closing(connect(Path(folder, "memory.db"))) as new:
        new.backup(db)
    return db


def _drop_git_state(db: sqlite3.Connection) -> None:
    """Another clone never had these git branches. Their collections wait, as sandboxes, for a branch of their name."""
    db.execute("DELETE FROM followed WHERE ended IS NULL")
    db.execute("DELETE FROM git_merges WHERE branch NOT IN (SELECT branch FROM followed)")
    db.execute("DELETE FROM git_names")
    switches.clear(db)
    db.execute("DELETE FROM meta WHERE key LIKE 'git.%'")
