"""The brief that is prepared for a start without a worker is the one that the hook would have made."""

import json
import os
import subprocess
import sys
import time

import pytest

from sapwood import paths, projects
from sapwood.capture import hook, prepared, preparing
from sapwood.manage.remember import remember
from sapwood.model import DAY
from sapwood.runtime import active_worktree, client, error_log, outage, queue
from sapwood.workspace import Connections, open_workspace
from support import RELAY, Repo, files_holding, keep_worker_down, teach_lesson, wait_until


def save(repo, text, ago=0.0, file=None):
    with open_workspace(repo.root) as ws:
        remember(ws, text, None, None, file, time.time() - ago)


@pytest.fixture
def ready(repo):
    """Facts on two branches and a rule, with a brief prepared and no worker."""
    repo.git("switch", "-qc", "feature")
    repo.commit({"pay.py": "pay = 1\n"})
    save(repo, "Payments go through the wombat gateway")
    repo.git("switch", "-q", "main")
    save(repo, "The quokka service listens on port 81", ago=5400, file="app.py")
    save(repo, "Never use npm, use pnpm")
    keep_worker_down()
    repo.session().start()
    preparing.renew_all()
    assert from_prepared(repo.session())
    return repo


def from_prepared(session, source="startup"):
    return prepared.answer(
        "claude", "SessionStart", os.urandom(4).hex(), session.payload("SessionStart", source=source)
    )


def made_now(session):
    call, connections = hook.Call("claude", "SessionStart", "id", session.payload("SessionStart")), Connections()
    try:
        return hook.answer_or_nothing(call, connections).stdout
    finally:
        connections.close()


def test_a_leaving_worker_prepares_it_and_the_start_loads_no_store(repo):
    _, fix = teach_lesson(repo)
    keep_worker_down()
    repo.cli("list")
    command = [RELAY[0], "-X", "importtime", *RELAY[1:], "claude", "SessionStart"]
    done = subprocess.run(command, input=repo.session().payload("SessionStart", source="startup"), capture_output=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert fix in done.stdout.decode() and "sapwood.capture.prepared" in loaded
    assert not loaded & {"sqlite3", "sapwood.config", "sapwood.projects", "sapwood.redact"}
    assert error_log.since(0) == []


def test_it_starts_a_worker(ready):
    (paths.run_dir() / "starts").unlink()
    assert "quokka" in ready.session().start()
    wait_until(lambda: client.worker_pid() and not queue.waiting())


def test_it_says_and_queues_what_the_hook_would(ready, tmp_path):
    active_worktree.note(tmp_path)
    fast = from_prepared(ready.session(), "")
    assert active_worktree.last() == ready.root
    assert fast == made_now(ready.session())
    events = [queue.read(file)._replace(id="", at=0, session="") for file in queue.waiting()[-2:]]
    assert events[0] == events[1] and len(events[0].told) == 2


def test_a_context_is_briefed_once_and_again_after_compaction(ready):
    session = ready.session()
    assert "quokka" in from_prepared(session)
    assert from_prepared(session) == from_prepared(session, "resume") == ""
    assert from_prepared(session, "compact") is None
    assert "quokka" in session.start("compact")


def test_it_tells_of_an_outage(ready):
    outage.end()
    assert json.loads(from_prepared(ready.session()))["systemMessage"] == outage.NOTICE


def test_ages_and_ranks_follow_the_clock(ready, monkeypatch):
    for _ in range(3):
        save(ready, "Staging mirrors the numbat cluster", ago=4 * DAY)
    save(ready, "Invoices were last exported, 1 hour ago, by the bilby job", ago=4000)
    preparing.renew_all()
    now, answers = time.time(), []
    for seconds in (100, 3000, 40_000, DAY, 2 * DAY, 3 * DAY, 9 * DAY, 20 * DAY, 40 * DAY, -DAY):
        monkeypatch.setattr(time, "time", lambda moment=now + seconds: moment)
        answers.append(from_prepared(ready.session()))
        assert answers[-1] in (None, made_now(ready.session()))
    assert "1 hour ago]" in answers[0] and "20 days ago]" in answers[-3] and answers[-2:] == [None, None]


CHANGES = {
    "a new fact": lambda repo: save(repo, "Builds need the numbat toolchain"),
    "a global rule": lambda repo: repo.cli("remember", "--global", "Always answer in French"),
    "an edit": lambda repo: repo.cli("edit", repo.json("search", "quokka")[0]["id"], "It listens on port 82"),
    "a switch": lambda repo: repo.git("switch", "-q", "feature"),
    "a merge": lambda repo: repo.git("merge", "-q", "feature"),
    "a fetch": lambda repo: repo.git("update-ref", "refs/remotes/origin/main", "feature"),
    "a remote": lambda repo: repo.git("remote", "add", "origin", "https://example.com/other.git"),
    "off": lambda repo: repo.cli("off"),
    "the user's settings": lambda repo: paths.config_file().write_text("enabled = false"),
    "the repository's settings": lambda repo: repo.write({".sapwood/config.toml": "enabled = false"}),
    "a cited file": lambda repo: repo.write({"app.py": "print('SHOP')\n"}),
    "a notice": lambda repo: (projects.find(repo.root).folder / "notice").write_text("Copied."),
}


@pytest.mark.parametrize("change", CHANGES)
def test_it_is_not_used_after(ready, change):
    CHANGES[change](ready)
    assert from_prepared(ready.session()) is None


def test_it_is_not_used_in_a_folder_that_has_become_a_repository(ready):
    (ready.root / "vendor/lib").mkdir(parents=True)
    inner = Repo(ready.root / "vendor/lib")
    inner.session().start()
    preparing.renew_all()
    assert "quokka" in from_prepared(inner.session())
    ready.git("init", "-q", "vendor")
    assert from_prepared(inner.session()) is None


def test_none_is_prepared_where_a_hosts_own_file_decides(ready):
    ready.cli("promote", ready.json("search", "quokka")[0]["id"], "--to", "CLAUDE.md")
    keep_worker_down()
    preparing.renew_all()
    assert from_prepared(ready.session()) is None


def test_every_file_that_a_brief_opens_is_stamped(ready):
    code = """import sys
from sapwood.capture import hook, preparing
from sapwood.workspace import Connections
sys.addaudithook(lambda name, arguments: name == "open" and print(arguments[0]))
call = hook.Call("claude", "SessionStart", "id", sys.stdin.buffer.read())
hook.answer_or_nothing(call, Connections(readonly=True))"""
    opened = subprocess.check_output([sys.executable, "-c", code], input=ready.session().payload("SessionStart"))
    in_project = {path for path in opened.decode().splitlines() if path.startswith(str(ready.root))}
    (file,) = prepared.files()
    stamped = {path for path, _ in json.loads(file.read_text())["stamps"]}
    assert str(ready.root / "app.py") in in_project
    # The folder is in the file's name, and the other two change only with a `HEAD`.
    assert {os.path.basename(path) for path in in_project - stamped} <= {".git", "commondir", ready.root.name}


@pytest.mark.parametrize("meanwhile", [False, True])
def test_forget_leaves_no_copy(ready, home, monkeypatch, meanwhile):
    def forget():
        ready.cli("forget", ready.json("search", "quokka")[0]["id"], "--yes")

    def made_before_forget(*arguments, made=preparing._made):
        found = made(*arguments)
        assert "quokka" in str(found)
        forget()
        return found

    assert files_holding(paths.run_dir(), "quokka") == prepared.files()
    if meanwhile:
        save(ready, "Builds need the numbat toolchain")
        monkeypatch.setattr(preparing, "_made", made_before_forget)
        preparing.renew_all()
    else:
        forget()
    assert files_holding(home, "quokka") == [] == error_log.since(0)
    assert "quokka" not in ready.session().start()


def test_a_half_written_file_is_passed_over_and_replaced(ready):
    (file,) = prepared.files()
    file.write_bytes(file.read_bytes()[:300])
    assert "quokka" in ready.session().start()
    preparing.renew_all()
    ready.session().start()
    preparing.renew_all()
    assert "quokka" in from_prepared(ready.session())
