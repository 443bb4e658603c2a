"""What the Python API takes and returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from numpy.typing import ArrayLike

from sapwood.index.backend import Hnsw
from sapwood.index.metrics import Metric


@dataclass(frozen=True, eq=False)
class Record:
    """An id with a vector, or with text to embed, or both. On reading, `vector` is a float32 array."""

    id: str
    vector: ArrayLike | None = None
    text: str = ""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    branch: str = ""  # the branch that holds this version; set on reading


class Hit(NamedTuple):
    """A query result. A smaller distance is nearer."""

    id: str
    distance: float
    branch: str
    text: str
    metadata: dict[str, Any]


class Diff(NamedTuple):
    """The ids that a branch changed, sorted."""

    added: list[str]
    overridden: list[str]
    deleted: list[str]


class BranchInfo(NamedTuple):
    name: str
    kind: Literal["root", "branch", "fork"]
    parent: str | None
    created: float  # seconds since the epoch
    checkpoints: list[str]  # oldest first


class Status(NamedTuple):
    """`branch` and `records` are about one branch; the rest is about the folder."""

    branch: str
    records: int
    dimension: int | None  # None until it is given, or the first vector is
    metric: Metric
    hnsw: Hnsw
    branches: int
    vectors: int  # stored, for all branches and checkpoints
    unindexed: int  # of those, how many a query scans exactly
    index_problem: str  # why the index is not in use; empty if nothing is wrong
    disk_bytes: int


class Compaction(NamedTuple):
    """How much `compact` freed."""

    versions: int
    vectors: int


class Embedder(Protocol):
    """A model that turns text into vectors."""

    @property
    def identity(self) -> str:
        """A name that changes whenever the vectors would."""

    def passages(self, texts: Sequence[str], /) -> ArrayLike:
        """One row for each text to be stored."""

    def query(self, text: str, /) -> ArrayLike: ...
