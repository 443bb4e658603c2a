import time

import pytest

from sapwood.errors import NotFound
from sapwood.model import DAY, DOC, REPO_FACT, Memory
from sapwood.store import branches, history, merge, vectors
from sapwood.store.compact import UNDO_LIFETIME, VECTOR_GRACE, compact
from sapwood.store.database import clock, transaction
from sapwood.store.memories import Memories


def section(text, id="section"):
    return Memory(id, DOC, text, path="README.md")


def embed(db):
    vectors.put(db, [(content, bytes(1536)) for content in vectors.missing(db)])


def texts(db):
    return sorted(text for (text,) in db.execute("SELECT text FROM contents"))


def test_only_what_a_branch_snapshot_or_checkpoint_reaches_is_kept(ws):
    for text in ("lost 1", "checkpointed", "lost 2", "snapshotted", "lost 3", "current"):
        ws.memories.put(section(text))
        if text == "checkpointed":
            history.checkpoint(ws.db, branches.ROOT)
        if text == "snapshotted":
            branches.create(ws.db, "snapshot", branches.ROOT, snapshot=True)
    assert compact(ws.db, time.time()) == (3, 3)
    assert texts(ws.db) == ["checkpointed", "current", "snapshotted"]


def test_a_snapshot_keeps_its_state_under_a_parent_younger_than_itself(ws):
    child, parent = (branches.create(ws.db, name, branches.ROOT).id for name in ("child", "parent"))
    ws.memories.put(section("snapshotted"))
    ws.db.execute("UPDATE branches SET parent = ?, snapshot = 1, born = ? WHERE id = ?", (parent, clock(ws.db), child))
    ws.memories.put(section("current"))
    compact(ws.db, 0)
    assert Memories(ws.db, child).get("section").text == "snapshotted"


def test_an_unused_vector_is_kept_for_a_while_and_reused(ws):
    ws.memories.put(section("moves"))
    embed(ws.db)
    ws.memories.delete(section("moves"))
    assert compact(ws.db, 0) == (2, 0)
    ws.memories.put(section("moves", id="elsewhere"))
    assert vectors.missing(ws.db) == []
    compact(ws.db, DAY)
    ws.memories.delete(section("moves", id="elsewhere"))
    assert compact(ws.db, VECTOR_GRACE + DAY).contents == 0
    assert compact(ws.db, 2 * VECTOR_GRACE + DAY).contents == 1
    assert vectors.count(ws.db) == 0


def test_a_rollback_can_be_undone_for_thirty_days_and_then_leaves_no_trace(ws):
    history.checkpoint(ws.db, branches.ROOT)
    ws.memories.put(section("rolled back"))
    undo = history.rollback(ws.db, branches.ROOT).undo
    compact(ws.db, undo.created + UNDO_LIFETIME - 1)
    assert texts(ws.db) == ["rolled back"]
    compact(ws.db, undo.created + UNDO_LIFETIME + 1)
    assert (texts(ws.db), len(ws.memories.view().spans)) == ([], 1)
    with pytest.raises(NotFound):
        history.rollback(ws.db, branches.ROOT, undo.name)


def test_disk_use_levels_off_over_a_year(ws):
    """Each day rewrites docs, counts hits, promotes from a long-lived branch and merges a short one."""
    db, pages = ws.db, []
    db.execute("PRAGMA synchronous = OFF")
    develop = Memories(db, branches.create(db, "develop", branches.ROOT).id)
    for day in range(365):
        with transaction(db):
            feature = Memories(db, branches.create(db, "feature", branches.ROOT).id)
            for side in (ws.memories, develop):
                side.put(section(f"words of day {day} on {side.name} " * 30, id=str(day)))
                side.delete(section("", id=str(day - 20)))
            for side in (feature, develop):
                side.put(Memory(side.name, REPO_FACT, "a fact", hits=day))
            for side in (feature, develop):
                merge.promote(db, side.branch, branches.ROOT, kinds=[REPO_FACT])
            branches.delete(db, feature.branch)
            embed(db)
        compact(db, day * DAY)
        pages.append(db.execute("PRAGMA page_count").fetchone()[0])
    assert max(pages[270:]) <= 1.05 * max(pages[90:180])
