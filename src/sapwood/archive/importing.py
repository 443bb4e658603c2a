"""Import an archive, in whichever of the three formats it is."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from sapwood.archive import astrocyte, caddis, native, seal
from sapwood.archive.absorb import Tally, absorb
from sapwood.archive.checking import MAX_COUNT
from sapwood.archive.lines import Header, Problem, Problems, Record, records
from sapwood.archive.restore import restore
from sapwood.erase.rows import trimmer
from sapwood.errors import InvalidInput
from sapwood.facts.merge import merge
from sapwood.facts.retention import has_faded
from sapwood.facts.standing import is_users_rule
from sapwood.model import FACT_KINDS, Memory
from sapwood.store.database import set_meta, transaction
from sapwood.workspace import Workspace

MAX_RIVALS = 50

Lines = Iterator[tuple[int, Record]]
Held = native.Archive | list[Memory]


class Imported(NamedTuple):
    format: str
    tally: Tally
    fading: int  # learned facts that are old enough to go at the next consolidation
    problems: tuple[Problem, ...]
    rules_as_records: int = 0


class Parsed(NamedTuple):
    """A file that has been read: Sapwood's own has a history, the others a list of memories."""

    format: str
    held: Held
    problems: tuple[Problem, ...]
    seal: str = ""


def import_archive(ws: Workspace, file: Path, now: float, *, dry_run: bool = False, is_own: bool = False) -> Imported:
    """Store the file's good lines in one transaction. A file that is refused changes nothing.

    Its rules stay the user's only if it was written with this data folder, or if the user says that it `is_own`.
    """
    name, held, problems, sealed = read(file)
    is_own = is_own or bool(sealed and sealed == seal.seal_of(_incoming(held)))
    rules = {memory.id for memory in _incoming(held) if is_users_rule(memory) and not is_own}
    held = held if is_own else _changed(held, seal.as_record)
    db = ws.db
    with transaction(db):
        held = _changed(held, trimmer(ws.memories))
        db.execute("SAVEPOINT trial")
        tally = absorb(ws.memories, held) if isinstance(held, list) else restore(db, held)
        # Old learned facts would fade at the worker's first look, before the user has seen what came in.
        set_meta(db, "tidied", now)
        facts = ws.memories.get_many({memory.id for memory in _incoming(held) if memory.kind in FACT_KINDS})
        fading = sum(has_faded(fact, now, ws.config.memory_prune_age_days) for fact in facts)
        if dry_run:
            db.execute("ROLLBACK TO trial")
    return Imported(name, tally, fading, problems, len(rules))


def _incoming(held: Held) -> list[Memory]:
    return held if isinstance(held, list) else [each.memory for each in held.versions.values() if not each.deleted]


def _changed(held: Held, change: Callable[[Memory], Memory]) -> Held:
    if isinstance(held, list):
        return list(map(change, held))
    versions = {seq: each._replace(memory=change(each.memory)) for seq, each in held.versions.items()}
    return held._replace(versions=versions)


def read(file: Path) -> Parsed:
    problems = Problems()
    lines = records(file, problems)
    held: Held
    for number, first in lines:
        rest = chain([(number, first)], lines)
        if native.recognises(first):
            name, held = native.NAME, native.read(_body(rest, native.HEADER, problems), problems)
        elif astrocyte.recognises(first):
            body = _body(rest, astrocyte.HEADER, problems)
            name, held = astrocyte.NAME, _memories(body, astrocyte.to_memory, file, problems)
        elif caddis.recognises(first):
            name, held = caddis.NAME, _memories(rest, caddis.to_memory, file, problems)
        else:
            problems.add(number, "has none of the fields of a known format")
            continue
        return Parsed(name, held, tuple(sorted(problems)), str(first.get(seal.HEADER_KEY, "")))
    why = f"line {problems[0].line} {problems[0].what}" if problems else "it is empty"
    raise InvalidInput(f"is not a JSON Lines archive of Sapwood's, Astrocyte's or caddis's: {why}")


def _body(lines: Lines, header: Header, problems: Problems) -> Lines:
    """The records after the header, which is checked against them."""
    promised, seen, has_header = 0, 0, False
    for number, record in lines:
        if header.version_key in record:
            has_header = True
            promised += _check_header(record, header, number, problems)
        else:
            seen += 1
            yield number, record
    if not has_header:
        problems.add(
            0, f"has no header line with `{header.version_key}`; its records were read as format {header.format}"
        )
    elif seen + len(problems) < promised:
        problems.add(0, f"ends after {seen:,} of the {promised:,} records that its header counts; it may be cut short")


def _check_header(record: Record, header: Header, number: int, problems: Problems) -> int:
    """Refuse a newer format, and return how many records should follow."""
    version = record[header.version_key]
    if str(version) not in map(str, range(1, header.format + 1)):
        raise InvalidInput(
            f"is in {header.owner} archive format {version!s:.20} (`{header.version_key}`), and this Sapwood"
            f" reads up to {header.format}. Upgrade Sapwood to import it"
        )
    count = record.get(header.count_key, 0)
    if isinstance(count, int):
        return count
    problems.add(number, f"has a `{header.count_key}` that is not a whole number")
    return 0


def _memories(lines: Lines, convert: Callable[[Record, float], Memory], file: Path, problems: Problems) -> list[Memory]:
    """One memory for each identity. A record without a date gets the file's, so a second import finds nothing new."""
    undated = file.stat().st_mtime
    found: dict[str, Memory] = {}
    for number, record in lines:
        try:
            memory = convert(record, undated)
            found[memory.id] = _with_twin(memory, found.get(memory.id))
        except InvalidInput as error:
            problems.add(number, str(error))
    return list(found.values())


def _with_twin(memory: Memory, twin: Memory | None) -> Memory:
    if twin is None or twin.kind != memory.kind or memory.kind not in FACT_KINDS:
        return memory
    if len(twin.data.get("rivals", ())) >= MAX_RIVALS:
        raise InvalidInput(f"gives one fact over {MAX_RIVALS} different wordings")
    return merge(twin, memory)._replace(hits=min(twin.hits + memory.hits, MAX_COUNT))
