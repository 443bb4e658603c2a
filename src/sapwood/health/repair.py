"""Recovering a damaged database. The file is kept aside, and a new one takes its place."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from sapwood.erase.report import some
from sapwood.errors import StoreDamaged
from sapwood.model import iso_time
from sapwood.projects import Project
from sapwood.runtime import client
from sapwood.store import backup, salvage
from sapwood.store.database import connect
from sapwood.text import plural

_SUFFIXES = ("", "-wal", "-shm")
_CONTENT = {
    "versions": "memories",
    "doc_sources": "imported paths",
    **dict.fromkeys(("branches", "checkpoints", "rollbacks", "promotions", "switches"), "branches and checkpoints"),
    **dict.fromkeys(("turns", "turn_starts", "turns_backfilled"), "history"),
    **dict.fromkeys(("team_shares", "team_buried"), "the record of what was shared"),
}


class Repaired(NamedTuple):
    kept: Path | None  # the folder with the damaged file, unless that was missing
    memories: int
    losses: list[str]  # a sentence each


def check(database: Path) -> None:
    """Raises `StoreDamaged` if it needs a repair, and another `StoreError` if it cannot be written."""
    with closing(connect(database)) as db:
        salvage.check_integrity(db)
        db.execute("PRAGMA busy_timeout = 3000")
        salvage.check_keywords(db)


def has_memory(project: Project) -> bool:
    return project.database.exists() or backup.file_of(project.database).exists()


def repair(project: Project) -> Repaired | None:
    """Replace the project's database if it is damaged or missing. None if it is sound."""
    try:
        check(project.database)
        return None
    except StoreDamaged:
        client.stop_worker()
    saved = backup.file_of(project.database)
    with tempfile.TemporaryDirectory(prefix="damaged-", dir=project.folder) as scratch:
        copy, fresh = Path(scratch, "damaged.db"), Path(scratch, "fresh.db")
        _copy(project.database, copy)
        with (
            closing(connect(fresh)) as db,
            closing(salvage.open_damaged(copy, fresh)) as damaged,
            closing(salvage.open_leniently(saved if saved.exists() else ":memory:")) as earlier,
        ):
            found = salvage.salvage(db, damaged, earlier)
        copy.unlink()
        kept = _keep(project, Path(scratch)) if project.database.exists() else None
        for suffix in _SUFFIXES[1:]:
            Path(f"{project.database}{suffix}").unlink(missing_ok=True)
        shutil.rmtree(project.folder / "index", ignore_errors=True)
        os.replace(fresh, project.database)
    return Repaired(kept, found.memories, _losses(found, saved))


def _keep(project: Project, scratch: Path) -> Path:
    """Copy the damaged files aside. A disk that fills up meanwhile is not left with half of them."""
    draft = Path(tempfile.mkdtemp(prefix=f"damaged-{time.strftime('%Y%m%d')}-", dir=scratch))
    _copy(project.database, draft / project.database.name)
    return draft.rename(project.folder / draft.name)


def _copy(database: Path, target: Path) -> None:
    for suffix in _SUFFIXES[:2]:
        with suppress(FileNotFoundError):
            shutil.copy2(f"{database}{suffix}", f"{target}{suffix}")


def _losses(found: salvage.Salvaged, saved: Path) -> list[str]:
    losses = []
    if found.lost:
        count = plural(len(found.lost), "memory", "memories")
        losses.append(f"Lost the text, or an earlier text, of {count}: {some([id[:8] for id in found.lost])}.")
    if found.incomplete:
        what = ", ".join(sorted({_CONTENT.get(name, name) for name in found.incomplete}))
        if saved.exists():
            losses.append(f"Changes since the backup of {iso_time(saved.stat().st_mtime)} may be lost, to: {what}.")
        else:
            losses.append(f"There was no backup yet, so some or all of these are lost: {what}.")
    if not found.knows_forgotten:
        losses.append("The record of what was forgotten is lost, so docs and team files may bring that back.")
    return losses
