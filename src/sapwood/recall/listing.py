"""Listing a branch's memories."""

from __future__ import annotations

import time
from collections.abc import Sequence

from sapwood.model import KINDS, Memory, was_dated_ahead
from sapwood.workspace import Workspace


def newest(ws: Workspace, kinds: Sequence[str] = KINDS) -> list[Memory]:
    """Most recently seen first. Sections that were read together keep the order of their file."""
    memories, now = ws.memories.in_order_written(kinds), time.time()
    seen, later = {}, now
    for memory in reversed(memories):
        # What was dated before the clock was put back goes just behind the next thing that was written.
        later = later - 0.001 if was_dated_ahead(memory.last_seen, now) else memory.last_seen
        seen[memory.id] = later
    return sorted(memories, key=lambda m: (-seen[m.id], m.path, m.data.get("lines") or [], m.id))
