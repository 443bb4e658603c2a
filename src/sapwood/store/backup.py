"""The one backup beside a database: its rows as plain tables, without what can be made again. Repair reads it."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from sapwood.files import locked, open_private
from sapwood.store import tables
from sapwood.store.database import BACKUP_NAME, connect, explain
from sapwood.store.salvage import check_integrity


def file_of(database: Path) -> Path:
    return database.with_name(BACKUP_NAME)


def make(database: Path) -> None:
    """Replace the backup with what is committed now. If the database is damaged, the earlier backup stays."""
    backup = file_of(database)
    draft = backup.with_suffix(".new")
    with locked(backup.with_suffix(".lock")), closing(connect(database)) as db:
        check_integrity(db)
        os.close(open_private(draft, os.O_WRONLY | os.O_TRUNC))
        try:
            _copy(db, draft)
            os.replace(draft, backup)
        except sqlite3.Error as error:
            raise explain(error, backup) from error
        finally:
            draft.unlink(missing_ok=True)


def delete(database: Path) -> None:
    backup = file_of(database)
    with locked(backup.with_suffix(".lock")):
        backup.unlink(missing_ok=True)
        backup.with_suffix(".new").unlink(missing_ok=True)


def _copy(db: sqlite3.Connection, draft: Path) -> None:
    db.execute("ATTACH ? AS draft", (str(draft),))
    db.execute("PRAGMA draft.journal_mode = OFF")
    db.execute("BEGIN")  # one state of the database, and no lock that would hold up its writers
    for name in tables.stored():
        if name not in ("vectors", "turn_vectors"):  # most of the bytes, and made again from the text
            db.execute(f"CREATE TABLE draft.{name} AS SELECT * FROM main.{name} NOT INDEXED")
    db.execute("COMMIT")
