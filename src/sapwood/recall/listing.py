"""Listing a branch's memories."""

from __future__ import annotations

from collections.abc import Sequence

from sapwood.model import KINDS, Memory
from sapwood.workspace import Workspace


def newest(ws: Workspace, kinds: Sequence[str] = KINDS) -> list[Memory]:
    """Most recently seen first. Sections that were read together keep the order of their file."""
    return sorted(ws.memories.all(kinds), key=lambda m: (-m.last_seen, m.path, m.data.get("lines") or [], m.id))
