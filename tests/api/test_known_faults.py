"""The wrong answers of agenticow 0.2.3, another copy-on-write vector store, one test each."""

import os
import signal
import sqlite3

import numpy as np
import psutil
import pytest

import sapwood
from sapwood.errors import InvalidInput, StoreError


@pytest.fixture
def base(tmp_path):
    with sapwood.open(tmp_path, dimension=2, metric="l2") as opened:
        opened.ingest([[1, 0], [2, 0], [3, 0]], ids=["a", "b", "c"])
        yield opened


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    """Points along a line, enough for queries to go through Chroma."""
    with sapwood.open(tmp_path_factory.mktemp("indexed"), metric="l2") as opened:
        opened.ingest([[n, 0] for n in range(1000)], ids=map(str, range(1000)))
        assert opened.status().unindexed == 0
        yield opened


def nearest(collection, k=3):
    return [hit.id for hit in collection.query([0, 0], k)]


def position(collection, id):
    return collection.get(id).vector[0]


@pytest.mark.parametrize("deleted", [60, 200, 997])
def test_deleting_the_nearest_still_gives_k_results(indexed, deleted):
    child = indexed.branch(f"without-{deleted}")
    child.delete(map(str, range(deleted)))
    assert nearest(child) == [str(deleted + n) for n in range(3)]


def test_an_override_that_moved_away_still_hides_its_ancestor(indexed):
    child = indexed.fork("moved")
    child.ingest([[5000, 0]], ids=["0"])
    assert nearest(child) == ["1", "2", "3"]
    assert child.query([5000, 0], 1)[0][:3] == ("0", 0, "moved")


def test_a_failed_index_query_is_not_an_empty_result(indexed):
    for child in psutil.Process().children():
        if "sapwood.index.child" in " ".join(child.cmdline()):
            os.kill(child.pid, signal.SIGKILL)
    assert nearest(indexed) == nearest(indexed) == ["0", "1", "2"]


def test_diff_and_promote_see_past_a_checkpoint(base):
    child = base.branch("child")
    child.ingest([[4, 0]], ids=["early"])
    child.checkpoint()
    child.ingest([[5, 0]], ids=["late"])
    assert child.diff().added == child.promote().added == ["early", "late"]


def test_tombstones_overrides_and_lineage_last_without_a_save(base, tmp_path):
    child = base.branch("child").fork("grandchild")
    child.ingest([[9, 0]], ids=["a"])
    child.delete("b")
    base.close()
    with sapwood.open(tmp_path, branch="grandchild") as again:
        assert again.diff() == ([], ["a"], ["b"])
        assert nearest(again) == ["c", "a"]
        assert [branch.name for branch in again.lineage()] == ["grandchild", "child", "main"]


@pytest.mark.parametrize(("strategy", "winner"), [("source", 10), ("target", 20)])
def test_conflicting_edits_are_reported_and_never_overwritten_silently(base, strategy, winner):
    child = base.branch("child")
    child.ingest([[10, 0], [4, 0]], ids=["a", "new"])
    base.ingest([[20, 0]], ids=["a"])
    with pytest.raises(sapwood.PromoteConflict) as refusal:
        child.promote()
    assert (refusal.value.ids, position(base, "a"), base.get("new")) == (("a",), 20, None)
    assert child.promote(strategy=strategy).conflicts == ["a"]
    assert (position(base, "a"), position(base, "new")) == (winner, 4)


def test_a_promotion_that_fails_halfway_changes_nothing(base, tmp_path):
    child = base.fork("child")
    child.ingest(np.eye(2), ids=["x", "y"])
    db = sqlite3.connect(tmp_path / "sapwood.db", isolation_level=None)
    db.execute("CREATE TRIGGER fault BEFORE INSERT ON versions WHEN new.id = 'y' BEGIN SELECT raise(FAIL, 'full'); END")
    with pytest.raises(StoreError):
        child.promote()
    assert base.ids() == ["a", "b", "c"]
    db.execute("DROP TRIGGER fault")
    db.close()
    assert child.promote().added == ["x", "y"]


def test_add_then_delete_leaves_the_targets_own_record(base):
    child = base.branch("child")
    child.ingest([[7, 0]], ids=["x"])
    child.delete("x")
    base.ingest([[8, 0]], ids=["x"])
    assert child.promote() == ([], [], [], [])
    assert position(base, "x") == 8


def test_closing_a_child_leaves_its_ancestors_and_siblings_open(base):
    child, sibling = base.fork("child"), base.fork("sibling")
    grandchild = child.fork("grandchild")
    child.close()
    assert nearest(base) == nearest(sibling) == nearest(grandchild) == ["a", "b", "c"]


def test_a_rollback_takes_nothing_that_another_branch_holds(base):
    base.checkpoint()
    base.ingest([[4, 0]], ids=["later"])
    snapshot, fork = base.branch("snapshot"), base.fork("fork")
    fork.ingest([[5, 0]], ids=["own"])
    undo = base.rollback()
    base.compact()
    assert (position(snapshot, "later"), fork.ids()) == (4, ["a", "b", "c", "own"])
    base.rollback(undo)
    assert position(base, "later") == position(fork, "later") == 4


def test_a_short_vector_is_refused_not_padded(base):
    with pytest.raises(InvalidInput, match="dimension 1, but this store has dimension 2"):
        base.ingest([[1]], ids=["short"])
    with pytest.raises(InvalidInput, match="dimension 1"):
        base.query([1])
