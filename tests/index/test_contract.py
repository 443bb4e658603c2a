"""What holds for the embedded index and for a Chroma server alike."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from sapwood.index import index as index_module
from sapwood.index import scan, state
from sapwood.index.backend import Hnsw, Space
from sapwood.store import vectors
from sapwood.store.database import connect


def noted(store):
    return state.read(store.folder / index_module.STATE_FILE)


@pytest.mark.parametrize("metric", ["cosine", "l2", "ip"])
def test_a_current_index_answers_rightly_without_a_scan(store, backend, metric, monkeypatch):
    store.add(700)
    index = store.finish(store.index(backend, Space(metric)))
    monkeypatch.setattr("sapwood.index.remote.QUERY_TIMEOUT", 60)
    monkeypatch.delattr(scan, "ranked")
    store.check(index, metric)
    assert index.status(store.db)[1:] == (700, 0, 0, "")


def test_answers_are_right_before_during_and_after_indexing(store, backend):
    index = store.index(backend)
    assert store.search(index, store.vector()) == []
    assert not index.catch_up(store.db, warm=True)
    store.add(700)
    store.check(index)
    while index.catch_up(store.db):
        store.check(index)
    (late,) = store.add(1)
    assert store.search(index, store.held[late])[0] == late


def test_a_rare_kind_or_filter_still_fills_the_answer(store, backend):
    docs, facts = store.add(700), store.add(5, kind="fact")
    index = store.finish(store.index(backend))
    assert sorted(store.search(index, store.vector(), kinds=["fact"])) == facts
    assert sorted(store.search(index, store.vector(), accept=lambda version: version.id in docs[:3])) == docs[:3]


def test_a_closed_index_is_reused_and_opens_only_when_wanted(store, backend):
    store.add(300)
    store.finish(store.index(backend)).close()
    again = store.index(backend)
    assert (again.catch_up(store.db), again.is_ready) == (False, not backend.is_local)
    store.check(again)
    assert (again.catch_up(store.db), again.is_ready, store.reports) == (False, True, [])


def test_churn_is_shed_by_a_rebuild(store, backend):
    ids = store.add(300)
    index = store.finish(store.index(backend))
    store.remove(ids[:30])
    store.check(store.finish(index))
    assert backend.count() == 300
    store.remove(ids[30:100])
    store.check(store.finish(index))
    assert (backend.count(), store.reports) == (200, [])


def test_erasing_removes_a_deleted_vector(store, backend):
    secret, *_ = store.add(50)
    vector = store.held[secret]
    index = store.finish(store.index(backend))
    store.remove([secret])
    index.erase(store.db)
    assert [file for file in store.folder.rglob("*") if file.is_file()] == []
    store.check(store.finish(index))
    ((ids, distances),) = backend.query(vector[None], 50)
    assert (len(ids), min(distances) > 0.01) == (49, True)


def test_a_new_model_or_new_settings_start_a_new_index(store, backend):
    store.add(50)
    index = store.finish(store.index(backend))
    vectors.adopt(store.db, "another model")
    store.dimension, store.held = 8, {}
    store.add(50)
    store.check(index)
    store.check(store.finish(index))
    store.check(store.finish(store.index(backend, Space("l2", Hnsw(m=8)))), "l2")
    assert (backend.count(), store.reports) == (50, [])


def test_a_database_restored_from_a_backup_gets_a_new_index(store, backend, tmp_path):
    store.add(50)
    store.db.execute("VACUUM INTO ?", (str(tmp_path / "backup.db"),))
    held = dict(store.held)
    store.add(50)
    store.finish(store.index(backend)).close()
    store.db.close()
    store.db, store.held = connect(tmp_path / "backup.db"), held
    store.add(50)  # other vectors, under the same numbers
    store.check(store.finish(store.index(backend)))
    assert "distances" in str(store.reports[0])


@pytest.mark.parametrize("note", [b"", b"[]", b'{"name": 1, "setup": null}', b"\xff\x00", None])
def test_an_index_without_its_note_is_not_trusted(store, backend, note):
    ids = store.add(50)
    store.finish(store.index(backend)).close()
    store.remove(ids[:1])
    if note is None:
        shutil.rmtree(store.folder)
    else:
        (store.folder / index_module.STATE_FILE).write_bytes(note)
    store.check(store.finish(store.index(backend)))
    assert backend.count() == 49


def test_vectors_that_the_graph_serves_badly_get_a_wider_search(store, backend):
    store.dimension = 128
    store.add(2000)
    index = store.finish(store.index(backend, Space(hnsw=Hnsw(m=8))))
    assert noted(store).width != 1
    queries = [store.vector() for _ in range(20)]
    assert np.mean([len({*store.search(index, query)} & {*store.truth(query)}) for query in queries]) >= 4.9


def test_searches_are_right_while_another_thread_loads_and_erases(store, backend):
    store.add(1500)
    index = store.index(backend)
    query = store.vector()
    truth = store.truth(query)

    def maintain():
        store.finish(index).erase(store.db)
        store.finish(index)

    with ThreadPoolExecutor(1) as pool, closing(connect(store.path)) as db:
        job = pool.submit(maintain)
        while not job.done():
            assert store.search(index, query, db) == truth
        job.result()
    assert store.reports == []
