"""The records of Sapwood's own archive, and reading them back with every field checked."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple, get_args

from sapwood.archive.fields import count, flag, seconds, string
from sapwood.archive.lines import Header, Problems, Record
from sapwood.archive.memory import checked_memory
from sapwood.errors import InvalidInput
from sapwood.model import Memory
from sapwood.store.history import check_name

NAME = "Sapwood"
HEADER = Header(NAME, "sapwood_archive", 1, "records")
MAX_BRANCHES = 10_000
MAX_BRANCH_DEPTH = 1000


class Branch(NamedTuple):
    name: str
    parent: str  # empty for the trunk
    snapshot: bool
    seq: int
    created: float
    archived: float  # when its git branch was deleted, or 0


class Version(NamedTuple):
    branch: str
    seq: int
    base: int  # the inherited version that it replaced, or 0
    deleted: bool
    memory: Memory


class Checkpoint(NamedTuple):
    branch: str
    name: str
    seq: int
    created: float
    automatic: bool


class Rollback(NamedTuple):
    branch: str
    seq: int
    target: int


class Promotion(NamedTuple):
    branch: str  # the target
    seq: int
    version: int


class Switch(NamedTuple):
    branch: str
    sandbox: str


class Followed(NamedTuple):
    path: str
    use_ignore: bool


class Shared(NamedTuple):
    """A team file that was written here, with the digest of a wording; or without one, a file that was buried."""

    file: str
    digest: str


class Salt(NamedTuple):
    salt: str


class Forgotten(NamedTuple):
    digest: str


Entry = Branch | Version | Checkpoint | Rollback | Promotion | Switch | Followed | Shared | Salt | Forgotten
_TYPES: dict[str, Any] = {kind.__name__.lower(): kind for kind in get_args(Entry)}


class Archive(NamedTuple):
    """Branches come parents first, and everything else names one of them."""

    branches: dict[str, Branch]
    versions: dict[int, Version]
    others: list[Entry]


def recognises(record: Record) -> bool:
    return HEADER.mark in record or "record" in record


def to_record(entry: Entry) -> Record:
    record: Record = {"record": type(entry).__name__.lower(), **entry._asdict()}
    if isinstance(entry, Version):
        fields = {**record.pop("memory")._asdict(), "data": dict(entry.memory.data)}
        names = ("id", "kind", "path") if entry.deleted else [name for name in fields if name != "branch"]
        record.update({name: fields[name] for name in names})
    return record


def read(lines: Iterable[tuple[int, Record]], problems: Problems) -> Archive:
    archive = Archive({}, {}, [])
    for number, record in lines:
        try:
            _add(archive, _entry(record), number, problems)
        except InvalidInput as error:
            problems.add(number, str(error))
    return archive


def _entry(record: Record) -> Entry:
    if (kind := _TYPES.get(string(record, "record", required=True))) is None:
        raise InvalidInput(f"`record` must be one of {', '.join(_TYPES)}")
    entry: Entry = kind(*(_field(record, name) for name in kind._fields))
    return entry


def _field(record: Record, name: str) -> Any:
    if name == "memory":
        return checked_memory(record, deleted=flag(record, "deleted"))
    if name in ("seq", "base", "target", "version"):
        return count(record, name, 0 if name == "base" else None, least=0)
    if name in ("snapshot", "deleted", "automatic", "use_ignore"):
        return flag(record, name)
    if name in ("created", "archived"):
        return seconds(record, name)
    if name in ("branch", "name", "sandbox"):
        check_name("branch or checkpoint", string(record, name, required=True))
    return string(record, name)


def _add(archive: Archive, entry: Entry, number: int, problems: Problems) -> None:
    if isinstance(entry, Branch):
        if entry.name in archive.branches or (archive.branches and not entry.parent):
            raise InvalidInput("describes a branch or a trunk for the second time")
        if entry.parent:
            _require_branch(archive, entry.parent, number, problems)
        _add_branch(archive, entry)
        return
    _check(archive, entry)
    if not isinstance(entry, Followed | Shared | Salt | Forgotten):
        _require_branch(archive, entry.branch, number, problems)
    if isinstance(entry, Version):
        archive.versions[entry.seq] = entry
    else:
        archive.others.append(entry)


def _check(archive: Archive, entry: Entry) -> None:
    if isinstance(entry, Version) and (entry.seq in archive.versions or entry.base >= entry.seq):
        raise InvalidInput("needs a `seq` that no other version has, above its `base`")
    if isinstance(entry, Rollback) and entry.target >= entry.seq:
        raise InvalidInput("rolls back to a later moment")
    if isinstance(entry, Switch) and entry.sandbox not in archive.branches:
        raise InvalidInput("switches to a sandbox that the archive does not describe")
    if isinstance(entry, Followed) and (entry.path[:1] in "/" or ".." in entry.path.split("/")):
        raise InvalidInput("follows a path outside the project")
    if isinstance(entry, Salt | Forgotten) and not re.fullmatch(r"[0-9a-f]{32}", entry[0]):
        raise InvalidInput(f"needs a `{entry._fields[0]}` of 32 hexadecimal digits")


def _require_branch(archive: Archive, name: str, number: int, problems: Problems) -> None:
    """Make up for a branch whose own line is lost, so that its memories are not lost with it."""
    if name not in archive.branches:
        check_name("branch", name)
        _add_branch(archive, Branch(name, next(iter(archive.branches), ""), False, 0, 0.0, 0.0))
        problems.add(number, f"names the branch {name!r}, which no line describes; a plain one was made")


def _add_branch(archive: Archive, branch: Branch) -> None:
    depth, above = 0, branch
    while above.parent:
        depth, above = depth + 1, archive.branches[above.parent]
    if len(archive.branches) >= MAX_BRANCHES or depth > MAX_BRANCH_DEPTH:
        raise InvalidInput(f"is over the limit of {MAX_BRANCHES:,} branches, {MAX_BRANCH_DEPTH:,} deep")
    archive.branches[branch.name] = branch
