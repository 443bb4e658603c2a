"""Removes forgotten words from the files beside the database: queued events and damaged copies."""

from __future__ import annotations

import mmap
import sqlite3
from pathlib import Path

from sapwood import spool
from sapwood.erase.words import Words, words_in
from sapwood.model import Event
from sapwood.projects import Project


def scrub_queue(project: Project, words: Words) -> None:
    spool.rewrite(project.id, lambda event: _without(event, words))


def damaged_copies(project: Project) -> list[Path]:
    """Databases that were kept aside, with their logs."""
    return sorted(
        file
        for file in project.folder.rglob("*")
        if "damaged" in str(file.relative_to(project.folder)) and file.is_file()
    )


def scrub_copies(project: Project, db: sqlite3.Connection, words: Words) -> list[Path]:
    """Overwrite the words in place, so that the rest can still be recovered. Returns the files that had any."""
    schema = " ".join(sql or "" for (sql,) in db.execute("SELECT sql FROM sqlite_master"))
    copies = [file for file in damaged_copies(project) if file.stat().st_size]
    pattern = words.byte_pattern(spared=words_in(schema)) if copies else None
    changed = []
    for file in copies if pattern else ():
        with open(file, "r+b") as stream, mmap.mmap(stream.fileno(), 0) as content:
            spans = [found.span() for found in pattern.finditer(content)] if pattern else []
            for start, end in spans:
                content[start:end] = b"x" * (end - start)
            content.flush()
        changed += [file] if spans else []
    return changed


def _without(event: Event, words: Words) -> Event | None:
    """A command or edit is dropped whole, since a masked one would teach a garbled copy of the lesson."""
    if any(map(words.found_in, (event.command, event.output, *(part for edit in event.edits for part in edit)))):
        return None
    return event._replace(text=words.mask(event.text))
