"""Making the briefs that `prepared` gives while there is no worker."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from sapwood import config, projects, version
from sapwood.branches import changes
from sapwood.capture import prepared
from sapwood.capture.reply import without_request, workspace
from sapwood.model import Event, Memory, Reply
from sapwood.recall.brief import HEADING, brief
from sapwood.runtime import error_log
from sapwood.stops import cues
from sapwood.store.database import empty_log
from sapwood.store.fact_cache import facts_and_sessions
from sapwood.text import age
from sapwood.workspace import Connections, Workspace, git_branch, personal_facts
from sapwood_hooks.cues import stamp

MOST_KEPT = 8
# Facts fade at different rates. Two of them change places once at most, so where two of these moments have the same
# facts, so does the time between them. The last is four weeks ahead.
_SECONDS_AHEAD = (0, *(600 * 2**power for power in range(13)))


def renew_all() -> None:
    """Renew the latest few that are out of date. A failure costs only time at the next start."""
    try:
        files = sorted(prepared.files(), key=os.path.getmtime, reverse=True)
    except FileNotFoundError:
        return
    for file in files[MOST_KEPT:]:
        file.unlink(missing_ok=True)
    for file in reversed(files[:MOST_KEPT]):
        try:
            with suppress(FileNotFoundError):
                _renew(file)
        except Exception as error:
            if file.exists():  # or else its project is being removed
                file.unlink(missing_ok=True)
                error_log.record("preparing a brief", error)


def _renew(file: Path) -> None:
    """The file is open before any memory is read, so what `forget` erases meanwhile is written to a removed file."""
    with open(file, "r+", encoding="ascii") as stream, closing(Connections(readonly=True)) as connections:
        try:
            stored = json.load(stream)
        except ValueError:  # its writer was killed
            file.unlink()
            return
        if prepared.current(stored, time.time()):
            return
        host, cwd = stored["host"], stored["cwd"]
        made = _made(Event("start", host, "", cwd), connections)
        stream.seek(0)
        stream.truncate()
        stream.write(json.dumps({"host": host, "cwd": cwd, **made}))


def _made(start: Event, connections: Connections) -> dict[str, Any]:
    """Nothing where a start has more to do than to give the brief, or the brief depends on a host's own files."""
    place = projects.unchanged(Path(start.cwd)) if os.path.isdir(start.cwd) else None
    if place is None or not place.project.database.exists():
        return {}
    _let_settle(place, connections)
    stamped = [*cues.stamps(place, start.cwd), *_stamps(_more_sources(place, start.cwd))]
    settings = config.load(place.root).config
    start = start._replace(project=place.project.id, root=str(place.root), branch=git_branch(place))
    ws = workspace(place, settings, connections, start)
    if ws is None or not ws.is_on or projects.has_notice(place.project):
        return {}
    memories = [*personal_facts(ws), *facts_and_sessions(ws.memories)]
    stamped += _stamps(ws.root / memory.path for memory in memories if memory.path)
    if not cues.are_settled(stamped) or any(memory.data.get("promoted") for memory in memories):
        return {}
    return {
        "version": version.VERSION,
        "place": {"project": start.project, "root": start.root, "branch": start.branch},
        "stamps": [(os.fsdecode(path), known) for path, known in dict(stamped).items()],
        "briefs": list(_briefs(ws, start, {memory.id: memory for memory in memories})),
    }


def _let_settle(place: projects.Place, connections: Connections) -> None:
    """Empty the write-ahead logs now, or the next command to close a database would, and change its stamp."""
    for project in (place.project, projects.personal()):
        if project.database.exists():
            empty_log(connections.get(project))
    time.sleep(cues.SETTLED_NANOSECONDS / 1e9)


def _more_sources(place: projects.Place, cwd: str) -> Iterator[Path]:
    """What else decides the project, its branches and what a start says, beside what decides the rules."""
    folder = Path(os.path.realpath(cwd))
    yield from (above / ".git/HEAD" for above in (folder, *folder.parents))
    yield from (Path(version.__file__), place.project.folder / "notice")
    if place.checkout:
        yield place.checkout.common_dir / "config"
        yield from changes.watched(place.checkout.common_dir)
    else:  # a plain folder may be replaced, or a project made above it
        yield from (place.root, place.project.folder.parent)


def _stamps(files: Iterator[Path]) -> cues.Stamps:
    return [(bytes(file), stamp(bytes(file))) for file in files]


def _briefs(ws: Workspace, start: Event, memories: dict[str, Memory]) -> Iterator[dict[str, Any]]:
    """One for each stretch of time in which the same memories are told."""
    now = time.time()
    replies = {now + seconds: brief(ws, now + seconds, event=start) for seconds in _SECONDS_AHEAD}
    for told, group in groupby(replies, lambda moment: replies[moment].told):
        first, *later = group
        if later:
            rules = replies[first].text.partition(HEADING)[0]
            yield {
                "from": first,
                "until": later[-1],
                "told": told,
                "parts": list(_parts(replies[first], first, memories)),
                "longest": len(rules) + ws.config.recall_brief_chars,
            }


def _parts(reply: Reply, now: float, memories: dict[str, Memory]) -> Iterator[str | float]:
    """The text, with the age in each item's label replaced by the moment that it counts from."""
    heading, *items = without_request(reply.text).split("\n- [")
    yield heading
    for id, item in zip(reply.told, items, strict=True):
        seen = memories[id].last_seen
        before, found, after = item.partition(f", {age(seen, now)}")
        yield from ("\n- [", before, ", ", seen, after) if found and "]" not in before else ("\n- [", item)
