"""Answering the hook that runs before a tool. The call is only read: none of it is stored."""

import time
from pathlib import Path
from typing import TypeVar

from sapwood import config, projects
from sapwood.branches import current
from sapwood.model import FACT_KINDS, Event
from sapwood.recall.rules import in_force
from sapwood.stops import cues
from sapwood.stops.checked import Checked, acting
from sapwood.stops.decision import reason_to_stop
from sapwood.store import versions
from sapwood.store.branches import ROOT
from sapwood.store.database import get_meta
from sapwood.store.forgotten import LAST_FORGET
from sapwood.store.memories import Memories
from sapwood.workspace import Connections, Workspace, git_branch, personal_workspace

_MOST_KNOWN = 16
# Learning from a call changes the database's files, and mostly no fact.
_known: dict[object, list[Checked]] = {}
_written: dict[str, tuple[cues.Stamps, list[Checked]]] = {}  # for each working folder

Key = TypeVar("Key")
Value = TypeVar("Value")


def objection(place: projects.Place, planned: Event, hook: str, connections: Connections) -> str:
    """Why the call is stopped, or nothing. `hook` identifies this run of the hook."""
    cued = cues.relevant(_leaving_cues(place, planned.cwd, connections), planned)
    if not cued:
        return ""
    return reason_to_stop(place, cued, planned._replace(at=time.time(), branch=git_branch(place)), hook)


def renew_cues(cwd: str, connections: Connections) -> None:
    """Only for a folder in which this hook has run."""
    if cues.exist_for(cwd) and (place := projects.unchanged(Path(cwd))):
        _leaving_cues(place, cwd, connections)


def _leaving_cues(place: projects.Place, cwd: str, connections: Connections) -> list[Checked]:
    stamped = cues.stamps(place, cwd)
    written_for, rules = _written.get(cwd, (None, []))
    if written_for == stamped and cues.exist_for(cwd):
        return rules
    is_settled = cues.are_settled(stamped)
    rules = _rules(place, connections)
    if is_settled:
        cues.write(cwd, stamped, (rule.check for rule in rules))
        _keep(_written, cwd, (stamped, rules))
    return rules


def _keep(cache: dict[Key, Value], key: Key, value: Value) -> None:
    if len(cache) >= _MOST_KNOWN:
        cache.clear()
    cache[key] = value


def _rules(place: projects.Place, connections: Connections) -> list[Checked]:
    settings, personal = config.load(place.root).config, projects.personal()
    if place.project.is_off or not settings.enabled or not settings.rules_stop:
        return []
    own = connections.get(personal) if personal.database.exists() else None
    if place.project.database.exists():
        db = connections.get(place.project)
        ws = Workspace(place, settings, db, current.select(db, place, git_branch(place), create=False))
    elif own:
        ws = personal_workspace(own, settings)
    else:
        return []
    state = (_state(ws.memories), _state(Memories(own, ROOT)) if own else None)
    rules = _known.get(state)
    if rules is None:
        rules = acting(in_force(ws))
        _keep(_known, state, rules)
    return rules


def _state(memories: Memories) -> tuple[object, ...]:
    """It differs whenever the facts that the branch sees may. Only `forget` changes a version in place."""
    db, view = memories.db, memories.view()
    marks = (get_meta(db, name) for name in ("salt", "copy", LAST_FORGET))
    return *marks, view.spans, versions.extent(db, view.names, FACT_KINDS)
