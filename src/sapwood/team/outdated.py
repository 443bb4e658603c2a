"""Team files that still say what the user has since corrected or ruled out, and bringing them up to date."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from sapwood.errors import NotFound
from sapwood.facts.identity import normal
from sapwood.model import FACT_KINDS, Memory
from sapwood.store import memories, team_files, versions
from sapwood.team import folder
from sapwood.team.card import Card
from sapwood.team.share import TEAM, card_of, share
from sapwood.workspace import Workspace


class Outdated(NamedTuple):
    name: str
    card: Card
    is_own: bool
    successor: Memory | None  # the user's memory that took its place


def outdated(ws: Workspace) -> list[Outdated]:
    found = []
    for name, card in folder.read(ws.root).cards.items():
        if card.is_tombstone:
            continue
        is_own = team_files.wrote(ws.db, name, card.text)
        held = ws.memories.get_many([card.id, folder.spare_id(name)])
        holders = [each for each in held if each.source != TEAM]
        has_lost = any(each.data.get("retired") and each.data.get("team_file") == name for each in held)
        if any(_says(ws, holder, card) for holder in holders):
            continue
        if successor := next((each for each in holders if is_own or corrects(each, card)), None):
            found.append(Outdated(name, card, is_own, successor))
        elif is_dropped(ws, name, card):
            found.append(Outdated(name, card, is_own, _winner(ws, card)))
        elif has_lost and (winner := _winner(ws, card)):
            found.append(Outdated(name, card, is_own, winner))
    return found


def replaced_by(ws: Workspace, memory: Memory) -> list[Outdated]:
    return [file for file in outdated(ws) if file.successor and file.successor.id == memory.id]


def update(ws: Workspace, name: str, now: float) -> Path | None:
    """Put the successor in the file's place, and return its file. With no successor the file is only removed."""
    file = next((each for each in outdated(ws) if each.name == name), None)
    if file is None:
        raise NotFound(f"{folder.FOLDER}/{name} is up to date, or is gone.")
    written = None
    if file.successor:
        if file.successor.id == file.card.id:
            team_files.note_shared(ws.db, name, file.card.text)  # so that `share` writes to this very file
        [written] = share(ws, [file.successor.id], now)
    if written is None or written.name != name:
        (ws.root / folder.FOLDER / name).unlink(missing_ok=True)
    return written


def corrects(memory: Memory, card: Card) -> bool:
    """Whether the memory began as a copy of a teammate's file, and the user has reworded it."""
    earlier = memory.data.get("history", ())
    return any(each["source"] == TEAM and normal(each["text"]) == normal(card.text) for each in earlier)


def is_dropped(ws: Workspace, name: str, card: Card) -> bool:
    """Whether the user shared this, and the branch has since given the memory up."""
    if not team_files.wrote(ws.db, name, card.text):
        return False
    view = ws.memories.view()
    last = versions.newest(ws.db, view.spans, [card.id]).get(card.id)
    if last is None or last.content is not None:
        return False
    # A mere copy is deleted whenever its file leaves the checkout, and must return with it.
    before = [span._replace(until=min(span.until, last.seq - 1)) for span in view.spans]
    deleted = memories.load(ws.db, view.names, list(versions.newest(ws.db, before, [card.id]).values()))
    return all(memory.source != TEAM for memory in deleted)


def _winner(ws: Workspace, card: Card) -> Memory | None:
    for fact in ws.memories.all(FACT_KINDS):
        earlier = (fact._replace(text=each["text"]) for each in fact.data.get("history", ()))
        if fact.source != TEAM and any(_says(ws, each, card) for each in earlier):
            return fact
    return None


def _says(ws: Workspace, memory: Memory, card: Card) -> bool:
    return normal(card_of(ws, memory).text) == normal(card.text)
