"""Checks what a caller passes, before anything is changed."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from sapwood.api.types import Record
from sapwood.errors import InvalidInput
from sapwood.index.metrics import Floats, Metric

Where = Mapping[str, Any] | Callable[[dict[str, Any]], bool]

MAX_DIMENSION = 65_536
MAX_ID = 1024
# Squared and summed in float32, values beyond these would overflow, or vanish.
MAX_MAGNITUDE = 1e15
MIN_COSINE_MAGNITUDE = 1e-12
_FIELDS = ("id", "vector", "text", "metadata")


def records(
    data: object, ids: Iterable[str] | None, texts: Iterable[str] | None, metadata: Iterable[Any] | None
) -> list[Record]:
    """The records in a call of `ingest`, whichever form it has."""
    if ids is not None:
        found = _from_columns(ids=ids, vectors=data, texts=texts, metadata=metadata)
    elif data is None or isinstance(data, np.ndarray) or texts is not None or metadata is not None:
        raise InvalidInput("Pass either records, or `ids=` with a batch of vectors or `texts=`.")
    else:
        found = [
            _record(each) for each in ([data] if isinstance(data, (Record, Mapping)) else _listed("records", data))
        ]
    for record in found:
        _check_record(record)
    if repeated := [id for id, count in Counter(record.id for record in found).items() if count > 1]:
        raise InvalidInput(f"The id {repeated[0]!r} occurs more than once in this batch. Give each id once.")
    return found


def id_list(given: str | Iterable[str]) -> list[str]:
    listed = [given] if isinstance(given, str) else _listed("ids", given)
    return [check_id(id) for id in listed]


def check_id(id: object) -> str:
    if not (isinstance(id, str) and 0 < len(id) <= MAX_ID and "\0" not in id and _is_unicode(id)):
        raise InvalidInput(f"An id must be a string of 1 to {MAX_ID} Unicode characters without NUL, not {id!r:.80}.")
    return id


def check_count(name: str, value: object, most: float = float("inf")) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)) or not 1 <= value <= most:
        limit = f"from 1 to {most:,}" if isinstance(most, int) else "of 1 or more"
        raise InvalidInput(f"`{name}` must be a whole number {limit}, not {value!r:.80}.")
    return int(value)


def vector(given: object, label: str, dimension: int | None, metric: Metric) -> Floats:
    """The values as a float32 vector that this store can compare."""
    try:
        array = np.asarray(given)
    except (TypeError, ValueError):
        array = np.asarray(None)
    if array.dtype.kind not in "fiub" or array.ndim != 1 or not 0 < len(array) <= MAX_DIMENSION:
        raise InvalidInput(f"{label} must be a flat sequence of 1 to {MAX_DIMENSION:,} real numbers.")
    if dimension is not None and len(array) != dimension:
        raise InvalidInput(f"{label} has dimension {len(array)}, but this store has dimension {dimension}.")
    largest = np.abs(array, dtype=np.float64).max()
    if not largest <= MAX_MAGNITUDE:
        what = "NaN" if np.isnan(largest) else "infinity" if np.isinf(largest) else f"a value over {MAX_MAGNITUDE:g}"
        raise InvalidInput(f"{label} holds {what}, so no distance to it can be computed.")
    if metric == "cosine" and largest < MIN_COSINE_MAGNITUDE:
        raise InvalidInput(f"{label} is zero, or nearly, so it has no cosine distance. Leave it out, or use 'l2'.")
    return array.astype("<f4")


def encode_metadata(metadata: object, label: str) -> str:
    """Canonical JSON, so that equal metadata is equal text."""
    try:
        if not isinstance(metadata, Mapping):
            raise TypeError(f"it is a {type(metadata).__name__}")
        return json.dumps(_plain(metadata), allow_nan=False, sort_keys=True, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"{label} must be a mapping of strings to JSON values, without NaN: {error}.") from error


def matcher(where: Where) -> Callable[[dict[str, Any]], bool]:
    if callable(where):
        return where
    wanted = json.loads(encode_metadata(where, "`where`"))
    if any(name.startswith("$") for key, value in wanted.items() for name in (key, *_keys(value))):
        raise InvalidInput("`where` compares for equality and has no $ operators. Pass a function of the metadata.")
    return lambda metadata: all(key in metadata and metadata[key] == value for key, value in wanted.items())


def _keys(value: object) -> Sequence[str]:
    return list(value) if isinstance(value, dict) else ()


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            raise TypeError("a key is not a string")
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(inner) for inner in value]
    return value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value


def _from_columns(**columns: object) -> list[Record]:
    given = {name: _listed(name, column) for name, column in columns.items() if column is not None}
    count = len(given["ids"])
    for name, column in given.items():
        if len(column) != count:
            raise InvalidInput(f"There are {count} ids and {len(column)} {name}. Give one for each id.")
    filled = (given.get(name, [None] * count) for name in columns)
    return [_record(dict(zip(_FIELDS, row, strict=True))) for row in zip(*filled, strict=True)]


def _listed(name: str, given: Any) -> list[Any]:
    if isinstance(given, (str, bytes, Mapping)) or not np.iterable(given):
        raise InvalidInput(f"`{name}` must be a sequence, not a {type(given).__name__}.")
    return list(given)


def _record(given: object) -> Record:
    if isinstance(given, Record):
        return given
    if not isinstance(given, Mapping) or "id" not in given or not all(key in _FIELDS for key in given):
        found = f"the keys {list(given)}" if isinstance(given, Mapping) else f"a {type(given).__name__}"
        raise InvalidInput(
            f"A record is a Record, or a mapping with id and any of vector, text, metadata. Got {found}."
        )
    return Record(**{key: value for key, value in given.items() if value is not None or key == "id"})


def _check_record(record: Record) -> None:
    check_id(record.id)
    if not (isinstance(record.text, str) and _is_unicode(record.text)):
        raise InvalidInput(f"The text of {record.id!r} must be a string of valid Unicode.")
    if record.vector is None and not record.text.strip():
        raise InvalidInput(f"The record {record.id!r} needs a vector, or text to embed.")


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
