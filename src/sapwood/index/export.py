"""Writes records, with their text, as a plain collection that any Chroma client can open."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from sapwood.errors import InvalidInput
from sapwood.index.backend import Space
from sapwood.index.metrics import unpack
from sapwood.index.process import ChromaProcess

_BATCH = 1000


class Row(NamedTuple):
    id: str
    vector: bytes  # as stored
    text: str
    metadata: Mapping[str, Any]


def collection_name(name: str) -> str:
    """The nearest name that Chroma accepts."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "-", name)[:200].strip("-_")
    return plain if len(plain) >= 3 else f"branch-{plain}".strip("-")


def write_collection(folder: Path, name: str, rows: Iterable[Row], space: Space | None = None) -> str:
    """Fill a new or empty folder, whole or not at all. Returns the collection's name."""
    folder = folder.resolve()
    if folder.exists() and not (folder.is_dir() and next(folder.iterdir(), None) is None):
        raise InvalidInput(f"{folder} exists already. Name a new or empty folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = tempfile.mkdtemp(prefix=".sapwood-export-", dir=folder.parent)
    try:
        _fill(draft, collection_name(name), rows, space or Space())
        os.replace(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return collection_name(name)


def _fill(folder: str, name: str, rows: Iterable[Row], space: Space) -> None:
    process = ChromaProcess()  # not the index's own, which must never hold text
    try:
        pid = process.start()
        process.call(pid, "open", folder, name, space.configuration())
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH)):
            columns = {
                "ids": [row.id for row in batch],
                "embeddings": unpack([row.vector for row in batch]),
                "documents": [row.text for row in batch],
                "metadatas": [_flat(row.metadata) for row in batch],
            }
            process.call(pid, "add", folder, columns)
        process.call(pid, "close", folder)
    finally:
        process.stop()


def _flat(metadata: Mapping[str, Any]) -> dict[str, Any] | None:
    """Chroma takes only scalars, and no empty mapping."""
    present = {key: value for key, value in metadata.items() if value is not None}
    return {key: v if isinstance(v, (str, int, float)) else json.dumps(v) for key, v in present.items()} or None
