import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import sapwood
from sapwood import Hnsw, Record
from sapwood.errors import Conflict, InUse, InvalidInput, ModelUnavailable, NotFound, StoreError


@pytest.fixture
def base(tmp_path):
    with sapwood.open(tmp_path / "store", dimension=2, metric="l2") as opened:
        yield opened


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)


def test_records_and_batches_round_trip(base, tmp_path):
    base.ingest([Record("é/1", [1, 2], "it's\0text", {"n": np.int64(3), "deep": {"list": (1, None)}})])
    base.ingest(np.eye(2), ids=np.array(["x", "y"]), texts=["ex", "why"], metadata=[{"axis": 0}, None])
    base.close()
    with sapwood.open(tmp_path / "store") as again:
        record = again.get("é/1")
        assert (record.vector.tolist(), record.text) == ([1, 2], "it's\0text")
        assert (record.metadata, record.branch) == ({"n": 3, "deep": {"list": [1, None]}}, "main")
        assert again.query([1, 0], 1) == [("x", 0.0, "main", "ex", {"axis": 0})]
        assert again.get("missing") is None


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("cosine", [("short", 0), ("long", 0.4)]),
        ("l2", [("short", 1), ("long", 17)]),
        ("ip", [("long", -5), ("short", -1)]),
    ],
)
def test_each_metric_has_chromas_distances(tmp_path, metric, expected):
    with sapwood.open(tmp_path, metric=metric) as store:
        store.ingest([[1, 0], [3, 4]], ids=["short", "long"])
        assert [(hit.id, round(hit.distance, 5)) for hit in store.query([2, 0])] == expected


def test_a_filter_applies_before_the_limit(base):
    base.ingest([Record(str(n), [n, 0], metadata={"n": n, "odd": n % 2 == 1}) for n in range(50)])
    assert [hit.id for hit in base.query([0, 0], 2, where={"odd": True})] == ["1", "3"]
    assert [hit.id for hit in base.query([0, 0], 2, where=lambda metadata: metadata["n"] > 47)] == ["48", "49"]
    with pytest.raises(InvalidInput, match="no \\$ operators"):
        base.query([0, 0], where={"n": {"$gt": 3}})


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        ({"id": "b", "vector": [1, 2, 3]}, "'b' has dimension 3"),
        ({"id": "b", "vector": [1, float("nan")]}, "'b' holds NaN"),
        ({"id": "b", "vector": [1, float("inf")]}, "infinity"),
        ({"id": "b", "vector": [1, 1e39]}, "a value over"),
        ({"id": "b", "vector": ["1", "2"]}, "real numbers"),
        ({"id": "b", "vector": [[1, 2], [3]]}, "real numbers"),
        ({"id": "b"}, "needs a vector"),
        ({"id": "b", "embedding": [1, 2]}, "embedding"),
        ({"id": 7, "vector": [1, 2]}, "must be a string"),
        ({"id": "\ud800", "vector": [1, 2]}, "Unicode"),
        ({"id": "a", "vector": [1, 2]}, "more than once"),
        ({"id": "b", "vector": [1, 2], "metadata": {"x": float("nan")}}, "metadata of 'b'"),
        ({"id": "b", "vector": [1, 2], "metadata": {1: 2}}, "key is not a string"),
        ({"id": "b", "vector": [1, 2], "metadata": {"x": b"raw"}}, "JSON"),
    ],
)
def test_one_bad_record_refuses_the_batch_by_name(base, bad, named):
    with pytest.raises(InvalidInput, match=named):
        base.ingest([{"id": "a", "vector": [0, 1]}, bad])
    assert (base.ids(), base.status().vectors) == ([], 0)


@pytest.mark.parametrize(
    "call",
    [
        lambda store: store.ingest(np.eye(2)),
        lambda store: store.ingest(np.eye(2), ids=["a"]),
        lambda store: store.ingest(np.eye(2), ids="ab"),
        lambda store: store.ingest("text"),
        lambda store: store.query([1, 2], 0),
        lambda store: store.query([1, float("nan")]),
        lambda store: store.delete(3),
        lambda store: store.fork(""),
        lambda store: store.checkpoint("two\nlines"),
        lambda store: store.promote(),
        lambda store: store.fork("child").promote(strategy="newest"),
        lambda store: store.drop(),
    ],
)
def test_wrong_calls_are_refused(base, call):
    with pytest.raises(InvalidInput):
        call(base)


def test_a_zero_vector_has_no_cosine(tmp_path):
    with sapwood.open(tmp_path) as store:
        with pytest.raises(InvalidInput, match="zero"):
            store.ingest([[0, 0]], ids=["a"])
        assert store.status().dimension is None


def test_settings_are_kept_and_checked(tmp_path):
    sapwood.open(tmp_path, 3, "ip", hnsw=Hnsw(m=8)).close()
    with pytest.raises(InvalidInput, match="dimension 3, not 4"):
        sapwood.open(tmp_path, dimension=4)
    with pytest.raises(InvalidInput, match="metric 'ip', not 'l2'"):
        sapwood.open(tmp_path, metric="l2")
    with sapwood.open(tmp_path) as store:
        assert store.status()[2:5] == (3, "ip", Hnsw(m=8))


@pytest.mark.parametrize("options", [{"metric": "dot"}, {"dimension": 0}, {"hnsw": {"m": 8}}, {"branch": "other"}])
def test_a_refused_open_creates_nothing(tmp_path, options):
    with pytest.raises((InvalidInput, NotFound)):
        sapwood.open(tmp_path / "new", **options)
    assert not (tmp_path / "new").exists()


def test_a_file_is_not_a_store(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(StoreError, match="Name a folder"):
        sapwood.open(tmp_path / "file")


def test_a_branch_is_reopened_by_name(base, tmp_path):
    base.fork("feature/é").ingest([[1, 1]], ids=["a"])
    with pytest.raises(Conflict):
        base.branch("feature/é")
    with sapwood.open(tmp_path / "store", branch="feature/é") as feature:
        base.close()
        assert feature.ids() == ["a"]
        assert [branch[:3] for branch in feature.lineage()] == [("feature/é", "fork", "main"), ("main", "root", None)]
    with pytest.raises(StoreError, match="closed"):
        feature.ids()


def test_a_dropped_branch_refuses_writes_and_its_name_starts_clean(base):
    old = base.fork("try")
    old.ingest([[1, 1]], ids=["a"])
    old.drop()
    assert base.fork("try").ids() == []
    with pytest.raises(NotFound):
        old.ingest([[1, 1]], ids=["b"])


def test_a_second_process_is_refused_until_the_first_closes(base, tmp_path):
    code = "import sapwood, sys; sapwood.open(sys.argv[1])"
    assert "InUse: " + str(tmp_path / "store") in python(code, tmp_path / "store").stderr
    base.close()
    assert python(code, tmp_path / "store").returncode == 0


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_cannot_use_a_handle(base):
    if (pid := os.fork()) == 0:
        try:
            base.ingest([[1, 1]], ids=["a"])
        except InUse:
            os._exit(0)
        os._exit(1)
    assert os.waitpid(pid, 0)[1] == 0
    assert base.ids() == []


@pytest.mark.parametrize("fsync", [False, True])
def test_every_change_survives_a_kill(tmp_path, fsync):
    code = f"""if True:
        import os, sys, sapwood
        base = sapwood.open(sys.argv[1], fsync={fsync})
        base.ingest([[1, 0], [0, 1]], ids=["a", "b"])
        work = base.branch("work")
        work.delete("a")
        work.checkpoint("safe")
        work.delete("b")
        work.rollback()
        os.kill(os.getpid(), 9)"""
    assert python(code, tmp_path).returncode == -signal.SIGKILL
    with sapwood.open(tmp_path, branch="work") as work:
        assert (work.ids(), work.diff().deleted, work.open("main").ids()) == (["b"], ["a"], ["a", "b"])


def test_threads_share_a_store(base):
    def work(number):
        fork = base.fork(f"agent-{number}")
        fork.ingest([[number, 0]], ids=[str(number)])
        fork.promote()
        return fork.query([number, 0], 1)[0].id

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(20))) == [str(number) for number in range(20)]
    assert len(base.ids()) == 20


def test_compact_frees_the_disk_of_a_dropped_branch(tmp_path):
    with sapwood.open(tmp_path) as base:
        scratch = base.fork("scratch")
        scratch.ingest(np.random.default_rng(0).normal(size=(400, 1024)), ids=map(str, range(400)))
        assert base.compact() == (0, 0)
        full = base.status()
        assert (full.vectors, full.unindexed) == (400, 0)
        scratch.drop()
        assert base.compact().vectors == 400
        assert base.status().disk_bytes < full.disk_bytes / 5


def test_text_is_embedded_by_the_real_model_and_no_other(tmp_path, with_model):
    class Other:
        identity = "another model"

    with sapwood.open(tmp_path) as store:
        store.ingest(ids=["db", "pet"], texts=["Run the database migrations.", "The cat sleeps."])
        assert [hit.id for hit in store.query("a kitten naps")] == ["pet", "db"]
    with sapwood.open(tmp_path, embedder=Other()) as store, pytest.raises(InvalidInput, match="another model"):
        store.query("a kitten naps")


def test_text_without_a_model_changes_nothing(base):
    with pytest.raises(ModelUnavailable):
        base.ingest([{"id": "a", "vector": [1, 1]}, {"id": "b", "text": "words"}])
    assert base.ids() == []


def test_importing_the_package_loads_nothing_and_a_store_never_loads_chroma(tmp_path):
    code = """if True:
        import sys, sapwood
        assert "numpy" not in sys.modules and "sqlite3" not in sys.modules
        store = sapwood.open(sys.argv[1])
        store.ingest([[n, 1] for n in range(200)], ids=map(str, range(200)))
        assert store.status().unindexed == 0 and "chromadb" not in sys.modules
        assert all(getattr(sapwood, name) for name in sapwood.__all__)"""
    assert python(code, tmp_path).stderr == ""


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert python(manual.split("```python")[1].split("```")[0]).stderr == ""
