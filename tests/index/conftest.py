"""A store of random vectors, and real places to index it: the index process, and `chroma run` on loopback."""

import socket
import subprocess
import sys
from pathlib import Path

import httpx
import numpy as np
import pytest

from sapwood.index.backend import Space
from sapwood.index.embedded import Embedded
from sapwood.index.index import CHROMA_FOLDER, Index
from sapwood.index.metrics import distances
from sapwood.index.process import ChromaProcess
from sapwood.index.remote import Remote, Server
from sapwood.store import branches, vectors, versions
from sapwood.store.compact import compact
from sapwood.store.database import connect, transaction
from support import wait_until


class Store:
    """Knows what it holds, so it can tell a right answer."""

    def __init__(self, folder, dimension=16):
        self.folder = folder / "index"
        self.path = folder / "store.db"
        self.db = connect(self.path)
        self.random = np.random.default_rng(1)
        self.dimension = dimension
        self.held = {}
        self.made = 0
        self.reports = []

    def add(self, count, kind="doc"):
        rows = {f"{kind}-{self.made + number}": self.vector() for number in range(count)}
        self.made += count
        with transaction(self.db):
            for id, row in rows.items():
                versions.write(self.db, branches.ROOT, id, kind, "", vectors.intern(self.db, row.tobytes(), ""), "")
        self.held.update(rows)
        return list(rows)

    def remove(self, ids):
        with transaction(self.db):
            for id in ids:
                versions.write(self.db, branches.ROOT, id, "doc", "", None, "")
                del self.held[id]
        compact(self.db, 0, grace=0)

    def vector(self):
        return self.random.normal(size=self.dimension).astype("f4")

    def index(self, backend, space=None):
        return Index(backend, self.folder, space or Space(), self.reports.append)

    def embedded(self, process):
        return Embedded(process, self.folder / CHROMA_FOLDER)

    def finish(self, index):
        while index.catch_up(self.db, warm=True):
            pass
        assert index.pending(self.db) == 0
        return index

    def search(self, index, query, db=None, **filters):
        db = db or self.db
        return [near.version.id for near in index.nearest(db, branches.view_of(db, branches.ROOT), query, 5, **filters)]

    def truth(self, query, metric="cosine"):
        order = np.argsort(distances(metric, np.array(list(self.held.values())), query))
        return [list(self.held)[position] for position in order[:5]]

    def check(self, index, metric="cosine"):
        for query in [self.vector() for _ in range(5)]:
            assert self.search(index, query) == self.truth(query, metric)


class ChromaServer:
    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        options = ["--path", self.folder / "data", "--host", "127.0.0.1", "--port", str(self.port)]
        command = [Path(sys.executable).with_name("chroma"), "run", *options]
        self.process = subprocess.Popen(
            command, cwd=self.folder, env={"HOME": str(self.folder)}, stdout=subprocess.DEVNULL
        )
        wait_until(self._listens)
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()

    def request(self, method, path="", tenant="default_tenant", database="default_database", **options):
        address = f"{self.url}/api/v2/tenants/{tenant}/databases/{database}/collections{path}"
        return httpx.request(method, address, trust_env=False, timeout=30, **options).raise_for_status().json()

    def _listens(self):
        assert self.process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture
def store(tmp_path):
    opened = Store(tmp_path)
    yield opened
    opened.db.close()


@pytest.fixture(scope="session")
def process():
    shared = ChromaProcess()
    yield shared
    shared.stop()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    running = ChromaServer(tmp_path_factory.mktemp("chroma")).start()
    yield running
    running.stop()


@pytest.fixture(params=["embedded", "server"])
def backend(request, store, process):
    if request.param == "embedded":
        made = store.embedded(process)
    else:
        made = Remote(Server(request.getfixturevalue("server").url, timeout=60), owner="me")
    yield made
    made.close()
