import socket
from contextlib import ExitStack
from queue import SimpleQueue

from sapwood import paths
from sapwood.runtime import client, error_log
from sapwood.version import VERSION
from sapwood_worker import listener
from sapwood_worker.job_queue import JobQueue
from support import wait_until


def connected(monkeypatch):
    monkeypatch.chdir(paths.run_dir())
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(paths.socket_file().name)
    return connection


def test_stalled_hooks_hold_up_nobody(monkeypatch):
    client.ensure_worker()
    with ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(connected(monkeypatch)).sendall(b"hook")
        assert client.call("ping", timeout=listener.TRANSFER_SECONDS - 1) == VERSION


def test_an_oversized_request_is_refused_with_a_trace(monkeypatch):
    client.ensure_worker()
    with connected(monkeypatch) as connection:
        connection.sendall(bytes(listener.MAX_REQUEST_BYTES + 1))
        assert connection.recv(1) == b""
    wait_until(lambda: any("over the limit" in entry.what for entry in error_log.since(0)))
    assert client.call("ping") == VERSION


def test_a_job_waits_for_the_earliest_of_its_requests():
    done = SimpleQueue()
    jobs = JobQueue("test", done.put)
    jobs.request("later", 3600)
    jobs.request("sooner", 3600)
    jobs.request("sooner", 0.01)
    jobs.request("sooner", 3600)
    assert done.get(timeout=60) == "sooner"
    assert done.empty() and jobs.is_busy
    jobs.finish("later")
    assert done.get_nowait() == "later"
    jobs.close(1)
