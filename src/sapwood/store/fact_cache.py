"""A branch's facts and session summaries, parsed once per version, since the worker reads them again and again."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from sapwood.model import FACT_KINDS, SESSION, Memory
from sapwood.store import memories, versions
from sapwood.store.database import clock, get_meta, reading
from sapwood.store.memories import Memories
from sapwood.store.versions import Version

MOST_BRANCHES = 4

T = TypeVar("T")


class _Cached(NamedTuple):
    clock: int | None
    names: dict[int, str]
    memories: dict[Version, Memory]
    derived: dict[object, Any]  # by the function that gave it


_cache: dict[tuple[str, str, int], _Cached] = {}


def facts_and_sessions(branch: Memories) -> list[Memory]:
    return list(_current(branch).memories.values())


def derived(branch: Memories, derive: Callable[[list[Memory]], T]) -> T:
    """What a pure function makes of them, kept until they change. The caller must not alter it."""
    cached = _current(branch)
    if derive not in cached.derived:
        cached.derived[derive] = derive(list(cached.memories.values()))
    result: T = cached.derived[derive]
    return result


def _current(branch: Memories) -> _Cached:
    db = branch.db
    may_roll_back = db.in_transaction  # and then the clock would read the same for another state
    with reading(db):
        key, now = (get_meta(db, "salt"), get_meta(db, "copy", ""), branch.branch), clock(db)
        cached = _cache.pop(key, None) or _Cached(None, {}, {}, {})
        if cached.clock != now:
            cached = _refreshed(branch, cached, None if may_roll_back else now)
    _cache[key] = cached
    for stale in list(_cache)[:-MOST_BRANCHES]:
        _cache.pop(stale, None)
    return cached


def _refreshed(branch: Memories, old: _Cached, now: int | None) -> _Cached:
    view = branch.view()
    visible = versions.visible(branch.db, view, (*FACT_KINDS, SESSION))
    known = old.memories if old.names == view.names else {}
    new = [version for version in visible if version not in known]
    loaded = dict(zip(new, memories.load(branch.db, view.names, new), strict=True))
    return _Cached(now, view.names, {version: known.get(version) or loaded[version] for version in visible}, {})
