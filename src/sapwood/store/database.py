"""Opening a database, migrating it, and changing it in transactions."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sapwood.errors import StoreDamaged, StoreError, StoreUnwritable
from sapwood.files import locked, private_dir

FORMAT_VERSION = 2
OLDEST_SQLITE = (3, 30)
BUSY_SECONDS = 15.0
BACKUP_NAME = "backup.db"
_OTHER_PYTHON = "Install it again with another Python, such as uv's or conda's: `PYTHON=PATH ./install.sh`."
_MIGRATIONS = Path(__file__).with_name("migrations")


def connect(path: Path, *, readonly: bool = False) -> sqlite3.Connection:
    """Open the database, creating and migrating it unless `readonly`. One thread at a time may use the connection.

    A commit survives the death of any process. A power cut may lose the last ones, but damages nothing.
    """
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        needed = ".".join(map(str, OLDEST_SQLITE))
        raise StoreError(f"Sapwood needs SQLite {needed} or newer, and has {sqlite3.sqlite_version}. {_OTHER_PYTHON}")
    try:
        return _connect(path, readonly)
    except StoreUnwritable:
        if not readonly:
            raise
        return _connect(path, readonly, shared=False)


def explain(error: sqlite3.Error, path: Path | str = "The database") -> StoreError:
    """The named error for what SQLite reported."""
    message = str(error)
    if any(sign in message for sign in ("malformed", "not a database", "corrupt", "unsupported file format")):
        return StoreDamaged(f"{path} is damaged ({message}). `sapwood doctor --repair` recovers what it can.")
    if message.startswith("Could not decode"):  # the rest of it quotes the text
        return explain(sqlite3.DatabaseError("some text in it is corrupt"), path)
    if "no such module: fts5" in message or "no such function: json" in message or "table: json_each" in message:
        return StoreError(f"Sapwood needs an SQLite built with FTS5 and JSON ({message}). {_OTHER_PYTHON}")
    if "locked" in message:
        return StoreError(f"{path} is locked by another program. Close that program and try again.")
    if "full" in message:
        return StoreUnwritable(f"{path} cannot grow: the disk is full. Free some space and try again.")
    if "readonly" in message or "unable to open" in message:
        return StoreUnwritable(
            f"{path} cannot be written ({message}). In an agent's sandbox, use the sapwood MCP tools, which run "
            "outside it. Otherwise check the folder's permissions and free space."
        )
    kind = StoreUnwritable if "I/O error" in message else StoreError  # which is how a full disk shows on opening
    return kind(f"{path} cannot be used ({message}). Check the folder's permissions and free space.")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """All of the block's writes, or none. It nests: an inner block that fails undoes only its own."""
    nested = db.in_transaction
    db.execute("SAVEPOINT step" if nested else "BEGIN IMMEDIATE")
    try:
        yield
        db.execute("RELEASE step" if nested else "COMMIT")
    except BaseException:
        if db.in_transaction:  # a full disk ends the transaction by itself
            db.execute("ROLLBACK TO step" if nested else "ROLLBACK")
            if nested:
                db.execute("RELEASE step")
        raise


@contextmanager
def reading(db: sqlite3.Connection) -> Iterator[None]:
    """Let several reads see one state of the database."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN")
    try:
        yield
    finally:
        db.rollback()


def empty_log(db: sqlite3.Connection, seconds: float = 0.0) -> bool:
    """Move the write-ahead log into the database. False if a reader still needs it after `seconds`.

    SQLite holds the write lock while it waits for readers, so each try is short and leaves writers a turn.
    """
    (usual,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute("PRAGMA busy_timeout = 50")
    deadline = time.monotonic() + seconds
    try:
        while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.15)  # a waiting writer tries every 0.1 s
        return True
    finally:
        db.execute(f"PRAGMA busy_timeout = {usual}")


def is_provisional(db: sqlite3.Connection) -> bool:
    """Whether this reader was opened before a migration or on a full disk. It misses later writes: do not keep it."""
    return any(name == "provisional" for _, name, _ in db.execute("PRAGMA database_list"))


def columns(db: sqlite3.Connection, table: str) -> list[str]:
    return [row[1] for row in db.execute(f"PRAGMA table_info({table})")]


def get_meta(db: sqlite3.Connection, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return default if row is None else row[0]


def set_meta(db: sqlite3.Connection, key: str, value: str | float | bytes | None) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def clock(db: sqlite3.Connection) -> int:
    """The number of the latest change to any branch. It orders history; the wall clock never does."""
    return int(get_meta(db, "clock"))


def tick(db: sqlite3.Connection, count: int = 1) -> int:
    """Reserve `count` numbers of the clock, inside a transaction, and return the last."""
    db.execute("UPDATE meta SET value = value + ? WHERE key = 'clock'", (count,))
    return clock(db)


def _connect(path: Path, readonly: bool, *, shared: bool = True) -> sqlite3.Connection:
    try:
        db = _open(path, readonly, shared)
        try:
            _prepare(db, path, readonly, shared)
        except BaseException:
            db.close()
            raise
    except sqlite3.Error as error:
        raise explain(error, path) from error
    return db


def _open(path: Path, readonly: bool, shared: bool) -> sqlite3.Connection:
    """Sharing a database takes a file beside it, even to read, and a full disk has no room for that.

    Without it, SQLite can ignore an empty write-ahead log, and can read any other under an exclusive lock.
    """
    if not readonly and not path.exists():
        _create(path)
    log = Path(f"{path}-wal")
    is_immutable = not shared and not (log.exists() and log.stat().st_size)
    quoted = str(path.absolute()).replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    address = f"file:{quoted}?{'immutable=1&mode=ro' if is_immutable else 'mode=rw'}"
    timeout = 0.1 if readonly else BUSY_SECONDS
    db = sqlite3.connect(address, timeout=timeout, isolation_level=None, check_same_thread=False, uri=True)
    if not shared:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
    return db


def _create(path: Path) -> None:
    """Build the file aside and rename it, so that nobody ever opens half a schema."""
    with locked(private_dir(path.parent) / "create.lock"):
        if path.exists():
            return
        # An empty database would replace the backup at the next tidy.
        backup = path.with_name(BACKUP_NAME)
        if backup.exists() and backup.with_suffix(".lock").exists():
            raise StoreDamaged(f"{path} is missing. `sapwood doctor --repair` restores it from its backup.")
        fresh = path.with_suffix(".new")
        os.close(os.open(fresh, os.O_CREAT | os.O_TRUNC | os.O_WRONLY, 0o600))
        db = sqlite3.connect(fresh, isolation_level=None)
        try:
            db.executescript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = MEMORY;")
            _migrate(db)
            db.execute("PRAGMA journal_mode = WAL")
        finally:
            db.close()
        os.replace(fresh, path)


def _prepare(db: sqlite3.Connection, path: Path, readonly: bool, shared: bool) -> None:
    version = _version(db)
    if version > FORMAT_VERSION:
        raise StoreError(f"{path} was written by a newer Sapwood (format {version}). Upgrade Sapwood to open it.")
    if version == 0:
        raise explain(sqlite3.DatabaseError("emptied, or not a database of Sapwood's"), path)
    if readonly:
        db.execute("PRAGMA temp_store = MEMORY")
        if version < FORMAT_VERSION or not shared:
            db.execute("ATTACH ':memory:' AS provisional")
        if version < FORMAT_VERSION:
            _add_what_is_missing(db)
        db.execute("PRAGMA query_only = ON")
        return
    db.executescript(
        "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;"
        "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 4194304;"
    )
    if version < FORMAT_VERSION:
        _migrate(db)


def _add_what_is_missing(db: sqlite3.Connection) -> None:
    """Let a reader use a database that is not migrated yet, since a migration may take longer than a hook has."""
    present = dict(db.execute("SELECT name, sql FROM sqlite_master"))
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as latest:
        _migrate(latest)
        for name, sql in latest.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'"):
            if name not in present:
                db.execute(sql.replace(" TABLE ", " TABLE IF NOT EXISTS provisional.", 1))
            elif sql != present[name] and (added := columns(latest, name)[len(columns(db, name)) :]):
                nulls = ", ".join(f"NULL AS {column}" for column in added)
                db.execute(f"CREATE TEMP TABLE {name} AS SELECT *, {nulls} FROM main.{name}")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: sqlite3.Connection) -> None:
    """Run each missing migration, a numbered folder of SQL files, together with the record that it ran."""
    db.create_function("terms", 1, _terms)
    with transaction(db):
        for number in range(_version(db) + 1, FORMAT_VERSION + 1):
            for file in sorted((_MIGRATIONS / f"{number:03}").glob("*.sql")):
                for statement in _statements(file.read_text(encoding="utf-8")):
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {number}")


def _terms(text: str) -> str:
    from sapwood.store.terms import terms

    return " ".join(terms(text))


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit the open transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
