"""Removes forgotten words from the files beside the database: queued events, damaged copies and the backup."""

from __future__ import annotations

import shutil
from pathlib import Path

from sapwood.erase.words import Words
from sapwood.errors import StoreError
from sapwood.model import Event
from sapwood.projects import Project, personal
from sapwood.runtime import asked_turns, error_log, queue, running_tasks
from sapwood.stops import runs
from sapwood.store import backup


def scrub_queue(project: Project, words: Words, sessions: set[str]) -> None:
    queue.rewrite(project.id, lambda event: None if event.session in sessions else _without(event, words))
    running_tasks.drop_all(project.id)
    runs.erase(project.id, lambda command: bool(sessions) or words.found_in(command))  # they name no session
    asked_turns.drop_sessions(project.id, sessions)
    asked_turns.mask(project.id, words.mask)


def delete_copies(project: Project) -> list[Path]:
    """Delete the backup, and the damaged databases that were kept aside, in which no text can be found for sure.

    Call it before the commit, so that no crash leaves a copy from which a repair could bring the memory back.
    """
    backup.delete(project.database)
    damaged = sorted(project.folder.glob(f"damaged-*/{project.database.name}"))
    for folder in project.folder.glob("damaged-*/"):
        shutil.rmtree(folder)
    return damaged


def renew_backup(project: Project) -> None:
    """Also that of the global memory, which has no tidy of its own.

    A failure is left for `doctor` to show, since the work that came before it is done.
    """
    for database in filter(Path.exists, {project.database, personal().database}):
        try:
            backup.make(database)
        except (StoreError, OSError) as error:
            error_log.record("backup", error)


def _without(event: Event, words: Words) -> Event | None:
    """A command or edit is dropped whole, since a masked one would teach a garbled copy of the lesson."""
    if any(map(words.found_in, (event.command, event.output, *(part for edit in event.edits for part in edit)))):
        return None
    return event._replace(text=words.mask(event.text))
