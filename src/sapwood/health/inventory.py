"""Every project that Sapwood knows: what it holds, and removing one."""

from __future__ import annotations

import os
import shutil
import sqlite3
from contextlib import closing
from typing import Any

from sapwood import config, projects
from sapwood.capture import prepared
from sapwood.errors import StoreError
from sapwood.files import folder_size
from sapwood.health.status import counts
from sapwood.model import KINDS
from sapwood.runtime import asked_turns, client, queue, running_tasks
from sapwood.stops import cues, runs
from sapwood.store.branches import ROOT
from sapwood.store.database import connect
from sapwood.store.memories import Memories


def describe(project: projects.Project) -> dict[str, Any]:
    """Counts are those of the trunk. They are None, with the reason, if the database cannot be read."""
    held, problem = None, None
    try:
        held = _trunk_counts(project)
    except (StoreError, sqlite3.Error) as error:
        problem = str(error)
    return {
        "id": project.id,
        "name": project.name,
        "path": project.path,
        "exists": os.path.isdir(project.path),
        "enabled": not project.is_off,
        "memories": held,
        "bytes": folder_size(project.folder),
        "problem": problem,
    }


def remove(project: projects.Project) -> None:
    """Delete all that is stored of a project. The worker is ended first, since it holds the files open."""
    client.stop_worker()
    settings = config.load().config
    if settings.index_url:
        from sapwood.index.project import remove_from_server  # loads numpy

        remove_from_server(project, settings)
    queue.rewrite(project.id, lambda _: None)
    running_tasks.drop_all(project.id)
    asked_turns.drop_all(project.id)
    runs.erase(project.id)
    cues.drop_all()
    prepared.drop_all()
    shutil.rmtree(project.folder)


def _trunk_counts(project: projects.Project) -> dict[str, int]:
    if not project.database.exists():
        return dict.fromkeys(KINDS, 0)
    with closing(connect(project.database, readonly=True)) as db:
        return counts(Memories(db, ROOT))
