"""A small real file system that fills up or turns read-only. Mounting one needs root."""

import os
import subprocess
import sys

import pytest

from sapwood import projects
from sapwood.runtime import client, queue
from support import teach_lesson, wait_until, workers


@pytest.fixture
def disk(tmp_path, monkeypatch):
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("mounting a tmpfs needs root on Linux")
    monkeypatch.setenv("SAPWOOD_HOME", str(folder))
    (folder / "config.toml").write_text("model.enabled = false")
    yield folder
    client.stop_worker()
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with open(folder / "filler", "wb", buffering=0) as filler, pytest.raises(OSError, match="No space"):
        while True:
            filler.write(os.urandom(4096))


def assert_hooks_answer_and_commands_explain(repo, error, fix):
    session = repo.session()
    assert fix in session.start() and fix in session.shell("npm test", 1, error)
    done = repo.run("remember", "Invoices go out on Mondays. " * 140)
    assert done.returncode == 1 and "space" in done.stderr and "bug" not in done.stderr
    done = repo.run("doctor")
    assert done.returncode == 1 and "cannot be written" in done.stdout


def assert_all_is_well_again(repo, fix):
    repo.session().prompt("Remember that prices are stored in cents")
    repo.drain()
    brief = repo.session().start()
    assert fix in brief and "cents" in brief and "Mondays" not in brief and queue.aside() == []


@pytest.mark.parametrize("worker_up", [True, False])
def test_a_full_disk(repo, disk, worker_up):
    error, fix = teach_lesson(repo)
    if not worker_up:
        client.stop_worker()
    fill(disk)
    session = repo.session()
    assert fix in session.start() and fix in session.shell("npm test", 1, error)
    assert "free some space" in repo.run("doctor").stdout.lower()
    (disk / "filler").unlink()
    assert_all_is_well_again(repo, fix)


def test_a_read_only_disk(repo, disk):
    error, fix = teach_lesson(repo)
    client.stop_worker()
    wait_until(lambda: not workers())
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    assert_hooks_answer_and_commands_explain(repo, error, fix)
    subprocess.run(["mount", "-o", "remount,rw", disk], check=True)
    assert_all_is_well_again(repo, fix)


@pytest.mark.parametrize("state", ["closed", "with a log", "on a new git branch", "of the first format"])
def test_memory_can_be_read_from_a_full_disk_without_a_worker(repo, disk, tmp_path, state):
    repo.cli("remember", "I like tabs", "--global")
    repo.cli("remember", "Never use yarn here")
    repo.drain()
    client.stop_worker()
    repo.cli("list")  # the last connection to close removes the files beside the database
    database = projects.locate(repo.root).project.database
    if state == "on a new git branch":
        repo.git("switch", "-qc", "feature")
    elif state != "closed":
        change = "PRAGMA user_version = 1" if state == "of the first format" else "INSERT INTO meta VALUES (1, 1)"
        crash = "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript(sys.argv[2]); os._exit(0)"
        subprocess.run([sys.executable, "-c", crash, database, change], check=True)
        os.remove(f"{database}-shm")
    fill(disk)
    assert "yarn" in repo.session().start()
    assert "yarn" in repo.cli("list") and "yarn" in repo.cli("brief")
    assert "tabs" in repo.cli("list", "--global")
    repo.cli("export", tmp_path / "out.jsonl")
    assert "yarn" in (tmp_path / "out.jsonl").read_text()
    done = repo.run("remember", "Invoices go out on Mondays. " * 140)
    assert done.returncode == 1 and "space" in done.stderr
