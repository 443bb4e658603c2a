"""Records going into the store and coming out."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

import numpy as np

from sapwood.api import inputs
from sapwood.api.folder import Folder, dimension_of
from sapwood.api.types import Hit, Record
from sapwood.errors import InvalidInput
from sapwood.index.metrics import unpack
from sapwood.index.query import Near
from sapwood.store import contents, vectors, versions
from sapwood.store.branches import View
from sapwood.store.database import set_meta, transaction
from sapwood.store.versions import Draft, Version

KIND = "record"


def write(db: sqlite3.Connection, folder: Folder, branch: int, batch: Sequence[Record]) -> None:
    """Embed what has no vector, then store all of the batch or none."""
    data = [inputs.encode_metadata(record.metadata, f"The metadata of {record.id!r}") for record in batch]
    embedded = _embed(folder, [record for record in batch if record.vector is None])
    with transaction(db):
        dimension = dimension_of(db)
        drafts = []
        for record, metadata in zip(batch, data, strict=True):
            given = embedded.get(record.id, record.vector)
            vector = inputs.vector(given, f"The vector of {record.id!r}", dimension, folder.space.metric)
            dimension = len(vector)
            drafts.append(Draft(record.id, KIND, "", vectors.intern(db, vector.tobytes(), record.text), metadata))
        versions.write_many(db, branch, drafts)
        set_meta(db, "dimension", dimension)
        if embedded:
            set_meta(db, "embedder", folder.model().identity)


def hide(db: sqlite3.Connection, branch: int, view: View, ids: Sequence[str]) -> int:
    with transaction(db):
        visible = versions.lookup(db, view, ids)
        versions.write_many(db, branch, [Draft(id, KIND, "", None, "") for id in visible])
    return len(visible)


def read(db: sqlite3.Connection, view: View, version: Version) -> Record:
    (stored,) = vectors.of_contents(db, [version.content or 0])
    text = contents.load(db, [stored.content])[stored.content].text
    vector = unpack([stored.vector])[0].copy()
    return Record(version.id, vector, text, _metadata(version), view.names[version.branch])


def hits(db: sqlite3.Connection, view: View, found: Sequence[Near]) -> list[Hit]:
    texts = contents.load(db, [version.content or 0 for version, _ in found])
    return [
        Hit(version.id, distance, view.names[version.branch], texts[version.content or 0].text, _metadata(version))
        for version, distance in found
    ]


def _metadata(version: Version) -> dict[str, Any]:
    return {} if version.data == "{}" else json.loads(version.data)


def _embed(folder: Folder, batch: Sequence[Record]) -> dict[str, object]:
    if not batch:
        return {}
    rows = np.asarray(folder.model().passages([record.text for record in batch]))
    if rows.shape[:1] != (len(batch),):
        raise InvalidInput(f"The embedder must return one row for each of {len(batch)} texts, not shape {rows.shape}.")
    return {record.id: row for record, row in zip(batch, rows, strict=True)}
