"""Which project a folder belongs to.

A project is a repository with its worktrees, or a plain folder. It is known by signs that survive a move, so nothing
has to be written in it.
"""

from sapwood.projects.places import (
    Place,
    find,
    locate,
    named,
    on_trial,
    peek,
    place_of,
    root_of,
    unchanged,
)
from sapwood.projects.registry import (
    Project,
    by_id,
    has_notice,
    note_removed,
    personal,
    registered,
    relatives,
    switch,
    take_notice,
)

__all__ = [
    "Place",
    "Project",
    "by_id",
    "find",
    "has_notice",
    "locate",
    "named",
    "note_removed",
    "on_trial",
    "peek",
    "personal",
    "place_of",
    "registered",
    "relatives",
    "root_of",
    "switch",
    "take_notice",
    "unchanged",
]
