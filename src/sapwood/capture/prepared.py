"""Answering a session's start from a brief that `preparing` left, since loading the store is most of that hook's time.

There is a file for each host and folder in which a session has started. It holds the stamps of all the files that the
brief was derived from, and is used only while every one is the same. Whatever is unusual is left to `hook`.
"""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sapwood import paths
from sapwood.capture.injected import Told
from sapwood.files import open_private
from sapwood.hosts.registry import adapter
from sapwood.model import PROBE_SESSION, SESSION, Event, memory_id
from sapwood.runtime import active_worktree, outage, queue
from sapwood.text import age
from sapwood.version import VERSION
from sapwood_hooks.cues import file_name, stamp

_SOURCES = ("", "startup", "resume")
_LONGEST_NAME = 200


def answer(host: str, event_name: str, call: str, payload: bytes) -> str | None:
    """The hook's stdout, with the event queued. None if `hook` must answer, which also reports what is wrong."""
    try:
        event = adapter(host).parse(event_name, json.loads(payload))
        if event is None or not _is_plain_start(event):
            return None
        stored, now = json.loads(_file(event).read_bytes()), time.time()
        brief = current(stored, now)
        if brief is None:
            return None
        text = with_ages(brief["parts"], now)
        if len(text) > brief["longest"] or memory_id(SESSION, event.session) in brief["told"]:
            return None
        event = event._replace(id=event.id or call, at=now, **stored["place"])
        if not _record(event, call, tuple(brief["told"])):
            text = ""
        return adapter(host).render(event_name, text, outage.notice_once(now))
    except Exception:
        return None


def current(stored: dict[str, Any], now: float) -> dict[str, Any] | None:
    """The brief for this moment, if there is one and nothing has changed."""
    if stored.get("version") != VERSION:
        return None
    if any(stamp(os.fsencode(path)) != (known and tuple(known)) for path, known in stored["stamps"]):
        return None
    return next((brief for brief in stored["briefs"] if brief["from"] <= now <= brief["until"]), None)


def with_ages(parts: Sequence[str | float], now: float) -> str:
    return "".join(part if isinstance(part, str) else age(part, now) for part in parts)


def ask_for(start: Event) -> None:
    """Have a brief prepared for the next session that starts where this one did."""
    if _is_plain_start(start):
        with suppress(OSError), open(open_private(_file(start), os.O_WRONLY | os.O_EXCL), "w") as file:
            json.dump({"host": start.host, "cwd": start.cwd}, file)


def files() -> list[Path]:
    return list(_folder().glob("*.json"))


def drop_all() -> None:
    """They quote memories."""
    for file in files():
        file.unlink(missing_ok=True)


def _is_plain_start(event: Event) -> bool:
    """Whether a session begins or resumes, with nothing in its event to redact or to cut."""
    if event.type != "start" or event.agent or event.text not in _SOURCES or event.session.startswith(PROBE_SESSION):
        return False
    names = event.session + event.id
    return names.isascii() and names.isprintable() and len(names) <= _LONGEST_NAME


def _record(start: Event, call: str, ids: tuple[str, ...]) -> bool:
    """Queue the start. False if this context has had its brief."""
    told = Told(start, call)
    with told.in_turn():
        is_new = not told.ids("start")
        if is_new and ids:
            told.add("start", ids)
    active_worktree.note(Path(start.root))
    queue.put(start._replace(told=ids if is_new else ()))
    return is_new


def _file(start: Event) -> Path:
    return _folder() / f"{memory_id(start.host, start.cwd, file_name(os.fsencode(start.cwd)).decode())}.json"


def _folder() -> Path:
    return paths.run_dir() / "briefs"
