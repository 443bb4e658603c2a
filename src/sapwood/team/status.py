"""What is shared, by whom, and what git has yet to hear of."""

from __future__ import annotations

from typing import NamedTuple

from sapwood import git
from sapwood.docs.checkout import is_checked_out
from sapwood.store import team_files
from sapwood.team import folder
from sapwood.team.card import Card
from sapwood.team.outdated import is_dropped
from sapwood.team.share import TEAM, card_of
from sapwood.workspace import Workspace

COMMITTED = "committed"
IGNORED = "ignored by git"
_CHANGES = {"??": "new", "A ": "new", "AM": "new", " D": "removed", "D ": "removed"}


class Entry(NamedTuple):
    """One team file. One that was removed or cannot be read has no card."""

    name: str
    git_state: str
    card: Card | None = None
    mine: bool = False
    note: str = ""
    problem: str = ""

    @property
    def is_committed(self) -> bool:
        return self.git_state == COMMITTED


def entries(ws: Workspace) -> list[Entry]:
    listing, own = folder.read(ws.root), team_files.own_files(ws.db)
    changes = _uncommitted(ws)
    found = []
    for name in sorted({*listing.cards, *listing.problems, *changes}):
        card = listing.cards.get(name)
        state = changes.get(name, COMMITTED) if ws.checkout else "not in git"
        note = _note(ws, name, card) if card and name in own else ""
        found.append(Entry(name, state, card, name in own, note, listing.problems.get(name, "")))
    return found


def wrong_checkout(ws: Workspace) -> str:
    """Why a change to the team folder is not one of the workspace's branch, if it is not."""
    if is_checked_out(ws):
        return ""
    return f"{ws.memories.name} is not checked out, and team files change on the branch that is."


def obstacle(ws: Workspace) -> str:
    """Why files that were just shared will not reach teammates, if they will not."""
    if ws.checkout is None:
        return "This folder is not in git, so nothing will carry the files to teammates."
    if IGNORED in _uncommitted(ws).values():
        return f"Git ignores {folder.FOLDER}. Take it out of .gitignore, or teammates will not get the files."
    return ""


def _note(ws: Workspace, name: str, card: Card) -> str:
    if is_dropped(ws, name, card):
        return "given up here; delete the file"
    memory = ws.memories.get(card.id)
    if memory is None or memory.source == TEAM or card.is_tombstone or card.text == card_of(ws, memory).text:
        return ""
    return "changed here; share it again" if team_files.wrote(ws.db, name, card.text) else "the file was edited"


def _uncommitted(ws: Workspace) -> dict[str, str]:
    if ws.checkout is None:
        return {}
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
    lines = git.run(ws.root, "--no-optional-locks", "status", *options, "--", folder.FOLDER).split("\0")
    states = {line[3:].removeprefix(f"{folder.FOLDER}/"): _state(line[:2]) for line in lines}
    return {name: state for name, state in states.items() if folder.is_card_name(name)}


def _state(code: str) -> str:
    return IGNORED if code == "!!" else f"uncommitted ({_CHANGES.get(code, 'changed')})"
