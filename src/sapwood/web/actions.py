"""What each form does: the operation behind the command of the same name."""

from __future__ import annotations

import time
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from sapwood.errors import Conflict
from sapwood.manage import branch_tree, branches, conflicts, previews, rules
from sapwood.manage.edit import edit as correct
from sapwood.manage.forget import Reach, forget_ids, forget_sessions
from sapwood.manage.homes import holding
from sapwood.manage.remarks import remarks
from sapwood.model import Memory
from sapwood.store import history
from sapwood.team import outdated, status
from sapwood.team import share as sharing
from sapwood.text import plural
from sapwood.web.forms import Fields, changed, digest, require_unchanged
from sapwood.workspace import GLOBAL, Workspace, open_personal

_SCOPES: dict[str, Reach] = {"team": "team", "local": "local"}


class Done(NamedTuple):
    """What to tell the user, and on which page."""

    notice: list[str]
    path: str
    query: Mapping[str, str] = MappingProxyType({})


def edit(ws: Workspace, fields: Fields) -> Done:
    _require_same_memory(ws, fields)
    text = fields["text"].replace("\r\n", "\n")  # as browsers send every line break
    edited = correct(ws, fields["id"], text, time.time())
    return Done([f"Saved {_reach(ws, edited)}.", *remarks(ws, edited, text)], "/memory", {"id": edited.id})


def forget(ws: Workspace, fields: Fields) -> Done:
    if fields["scope"] == "team":
        _require_checkout(ws)
    if fields["shown"]:
        with holding(ws, fields["id"]) as owner:
            memory = owner.memories.resolve(fields["id"])
            require_unchanged(fields, [memory, *previews.forgetting(owner, memory.id).others], "What would be erased")
    return Done(forget_ids(ws, [fields["id"]], _SCOPES.get(fields["scope"])).lines(), "/memories")


def forget_turn(ws: Workspace, fields: Fields) -> Done:
    return Done(forget_ids(ws, [fields["id"]]).lines(), "/history")


def forget_session(ws: Workspace, fields: Fields) -> Done:
    return Done(forget_sessions(ws, [fields["session"]]).lines(), "/history")


def share(ws: Workspace, fields: Fields) -> Done:
    _require_checkout(ws)
    _require_same_memory(ws, fields)
    [file] = sharing.share(ws, [fields["id"]], time.time())
    return Done([_wrote(ws, file)], "/memory", {"id": fields["id"]})


def unshare(ws: Workspace, fields: Fields) -> Done:
    _require_checkout(ws)
    _require_same_memory(ws, fields)
    files = ", ".join(str(file.relative_to(ws.root)) for file in sharing.unshare(ws, [fields["id"]]))
    return Done([f"Removed {files}. Commit that to take it back."], "/memories")


def update_file(ws: Workspace, fields: Fields) -> Done:
    _require_checkout(ws)
    files = [file for file in outdated.outdated(ws) if file.name == fields["name"]]
    require_unchanged(fields, [file.successor for file in files if file.successor], "That memory")
    if written := outdated.update(ws, fields["name"], time.time()):
        return Done([_wrote(ws, written)], "/conflicts")
    return Done([f"Removed {fields['name']}. Commit that to take it back."], "/conflicts")


def resolve(ws: Workspace, fields: Fields) -> Done:
    both = bool(fields["both"])
    with open_personal() if fields["global"] else nullcontext(ws) as owner:
        shown = next((each for each in conflicts.conflicts(owner) if digest(each.sides) == fields["shown"]), None)
        if fields["shown"] and shown is None:
            raise changed("That conflict")
        kept = conflicts.resolve(owner, fields["id"], time.time(), both, within=shown)
    return Done(
        ["Kept every side." if both else f"Kept {kept.id[:8]}. The other side is in its history."], "/conflicts"
    )


def accept(ws: Workspace, fields: Fields) -> Done:
    _require_same_memory(ws, fields)
    text = fields["text"].replace("\r\n", "\n")
    rule = rules.accept(ws, fields["id"], time.time(), text, "global" if fields["global"] else None)
    return Done([f"It is your rule {_reach(ws, rule)}.", *remarks(ws, rule, text or rule.text)], "/rules")


def drop(ws: Workspace, fields: Fields) -> Done:
    rules.drop(ws, fields["id"], time.time())
    return Done(["Dropped. The same words are not suggested again."], "/rules")


def promote(ws: Workspace, fields: Fields) -> Done:
    changes = branch_tree.diff(ws, ws.memories.branch).signed()
    require_unchanged(fields, [memory for _, memory in changes], "That branch")
    return Done([str(branches.promote(ws, ws.memories.branch, fields["into"] or None))], "/branches")


def checkpoint(ws: Workspace, fields: Fields) -> Done:
    return Done([f"Made the checkpoint {branches.checkpoint(ws, fields['name'].strip() or None).name}."], "/branches")


def rollback(ws: Workspace, fields: Fields) -> Done:
    for target in history.checkpoints(ws.db, ws.memories.branch):
        if target.name == fields["name"]:
            preview = previews.rolling_back(ws, target)
            require_unchanged(fields, [*preview.removed, *preview.restored], "What would be rolled back")
    done = branches.rollback(ws, fields["name"] or None)
    notice = [f"Rolled back to {done.to.name}. To undo that, roll back to {done.undo.name}."]
    if staying := previews.rolling_back(ws, done.to).staying:
        notice.append(f"Left as it is: {plural(len(staying), 'later memory', 'later memories')} of other branches.")
    return Done(notice, "/branches")


def _require_same_memory(ws: Workspace, fields: Fields) -> None:
    if fields["shown"]:
        with holding(ws, fields["id"]) as owner:
            require_unchanged(fields, [owner.memories.resolve(fields["id"])], "That memory")


def _require_checkout(ws: Workspace) -> None:
    """Viewing a branch does not ask for its memory to go into another's files, as `--branch` does."""
    if reason := status.wrong_checkout(ws):
        raise Conflict(f"{reason} Check it out first. Nothing was done.")


def _reach(ws: Workspace, memory: Memory) -> str:
    if memory.branch == GLOBAL:
        return "for all your projects"
    is_trunk = memory.branch == list(ws.memories.view().names.values())[-1]
    return f"on {memory.branch}, for the whole project" if is_trunk else f"on {memory.branch}"


def _wrote(ws: Workspace, file: Path) -> str:
    return f"Wrote {file.relative_to(ws.root)}. {status.obstacle(ws) or 'Commit it to share it.'}"


_OF_MEMORIES = (edit, forget, forget_turn, forget_session, share, unshare, update_file, resolve, accept, drop)
ACTIONS = {f"/{action.__name__}": action for action in (*_OF_MEMORIES, promote, checkpoint, rollback)}
