"""Memory for coding agents. `sapwood.open` gives its branching vector store to any Python program."""

TYPE_CHECKING = False  # every hook imports this file, so it imports nothing until the API is asked for
if TYPE_CHECKING:
    from sapwood.api.collection import Collection
    from sapwood.api.opening import open
    from sapwood.api.types import BranchInfo, Compaction, Diff, Embedder, Hit, Record, Status
    from sapwood.index.backend import Hnsw
    from sapwood.store.merge import PromoteConflict, Promotion

__all__ = [
    "BranchInfo",
    "Collection",
    "Compaction",
    "Diff",
    "Embedder",
    "Hit",
    "Hnsw",
    "PromoteConflict",
    "Promotion",
    "Record",
    "Status",
    "open",
]
_HOMES = {
    "Collection": "api.collection",
    "Hnsw": "index.backend",
    "PromoteConflict": "store.merge",
    "Promotion": "store.merge",
    "open": "api.opening",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'sapwood' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"sapwood.{_HOMES.get(name, 'api.types')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
