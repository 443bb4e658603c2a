"""What a forget or a rollback would do, to show before it is done. Nothing is written."""

from __future__ import annotations

from typing import NamedTuple

from sapwood.erase.survey import newest, survey
from sapwood.model import DOC, KINDS, Memory
from sapwood.store import branches, memories, versions
from sapwood.store.database import reading
from sapwood.store.history import Checkpoint
from sapwood.team.share import TEAM
from sapwood.workspace import Workspace

# Sections and teammates' memories follow their files, whatever is rolled back.
_ROLLED_BACK = [kind for kind in KINDS if kind != DOC]


class Forgetting(NamedTuple):
    others: list[Memory]  # that go with it
    turns: int
    holders: list[Memory]  # that stay, with some of its words


class RollingBack(NamedTuple):
    removed: list[Memory]  # or written over
    restored: list[Memory]  # as they were then
    staying: list[Memory]  # written since, on a branch that this one reads from


def forgetting(ws: Workspace, id: str) -> Forgetting:
    with reading(ws.db):
        plan = survey(ws.db, {id})
    return Forgetting([each for each in newest(plan.to_delete) if each.id != id], len(plan.turns), plan.holders)


def rolling_back(ws: Workspace, checkpoint: Checkpoint) -> RollingBack:
    branch = ws.memories.branch
    with reading(ws.db):
        view = ws.memories.view()
        inherited = [span for span in view.spans if span.branch != branch]
        earlier = view._replace(spans=(*branches.own_spans(ws.db, branch, checkpoint.seq), *inherited))
        now = {each.id: each for each in versions.visible(ws.db, view, _ROLLED_BACK)}
        then = {each.id: each for each in versions.visible(ws.db, earlier, _ROLLED_BACK)}
        groups = (
            [each for each in now.values() if each.id not in then or then[each.id].content != each.content],
            [each for each in then.values() if each.id not in now or now[each.id].content != each.content],
            [each for each in then.values() if each.seq > checkpoint.seq and now.get(each.id) == each],
        )
        loaded = [memories.load(ws.db, view.names, group) for group in groups]
    return RollingBack(*([each for each in group if each.source != TEAM] for group in loaded))
