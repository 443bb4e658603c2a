"""Writes the file with which the relay clears most calls by itself. `sapwood_hooks.cues` reads it."""

import marshal
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from sapwood import paths, projects
from sapwood.files import open_private
from sapwood.model import PROBE_SESSION, Event
from sapwood.stops import globs
from sapwood.stops.check import RuleCheck
from sapwood.stops.checked import Checked
from sapwood.stops.commands import spellings
from sapwood.stops.writes import REMOVERS
from sapwood.version import VERSION
from sapwood_hooks.cues import file_name, stamp, words

# A file may change again within one tick of the clock that stamps it, and a commit shows just after it is written.
SETTLED_NANOSECONDS = 50_000_000
_ALWAYS = [frozenset(words(text.encode())) for text in (PROBE_SESSION, "cursor_version")]
_UNSURE = r"[A-Za-z]*(?:\[[^]]*]|[*?]|[^\x00-\x7f])[A-Za-z]*"  # it may be part of a longer word, or be escaped

Stamps = list[tuple[bytes, tuple[int, int] | None]]
Cue = frozenset[bytes]


def stamps(place: projects.Place, cwd: str) -> Stamps:
    """Of every file that decides which checks act here. Take them before reading any."""
    git_dir = place.checkout.git_dir if place.checkout else f"{place.root}/.git"
    databases = (place.project.database, projects.personal().database)
    files = (
        *(f"{database}{suffix}" for database in databases for suffix in ("", "-wal")),
        f"{place.project.folder}/off",
        f"{place.project.folder}/project.json",
        f"{git_dir}/HEAD",
        f"{git_dir}/reftable/tables.list",
        f"{cwd}/.git/HEAD",
        f"{place.root}/{paths.REPOSITORY_CONFIG}",
        paths.config_file(),
    )
    return [(path, stamp(path)) for path in dict.fromkeys(os.fsencode(str(file)) for file in files)]


def are_settled(stamped: Stamps) -> bool:
    now = time.time_ns()
    return not any(known and abs(now - known[0]) < SETTLED_NANOSECONDS for _, known in stamped)


def write(cwd: str, stamped: Stamps, checks: Iterable[RuleCheck]) -> None:
    if not os.path.isdir(cwd):
        return
    cues = {*_ALWAYS, *(cue for check in checks for cue in cues_of(check))}
    file = _file(cwd)
    # Replacing a file makes ext4 flush it. A reader that finds none, or half of one, asks.
    file.unlink(missing_ok=True)
    with suppress(FileExistsError), open(open_private(file, os.O_WRONLY | os.O_EXCL), "wb") as stream:
        stream.write(marshal.dumps(((VERSION.encode(), os.fsencode(cwd)), stamped, list(cues))))


def exist_for(cwd: str) -> bool:
    return os.path.isdir(cwd) and _file(cwd).exists()


def relevant(rules: Iterable[Checked], event: Event) -> list[Checked]:
    """Those that the call has a cue for."""
    text = " ".join((event.cwd, event.command, *(edit.path for edit in event.edits)))
    present = set(words(text.encode("utf-8", "replace")))
    return [rule for rule in rules if any(map(present.issuperset, cues_of(rule.check)))]


def drop_all() -> None:
    """They hold words of rules, and the next call writes its own again."""
    shutil.rmtree(_folder(), ignore_errors=True)


@lru_cache(maxsize=512)
def cues_of(check: RuleCheck) -> tuple[Cue, ...]:
    return tuple(map(_cue, _spellings(check)))


def _spellings(check: RuleCheck) -> Iterator[list[str]]:
    for pattern in (*check.forbid_command, *check.before):
        yield from spellings(pattern)
    for glob in check.forbid_path:
        yield [globs.last_name(glob)]
        yield from ([program, name] for name, _ in globs.folders_above(glob) for program in REMOVERS)


def _cue(texts: Sequence[str]) -> Cue:
    return frozenset(words(re.sub(_UNSURE, " ", " ".join(texts)).encode()))


def _file(cwd: str) -> Path:
    return _folder() / file_name(os.fsencode(cwd)).decode()


def _folder() -> Path:
    return paths.run_dir() / "cues"
