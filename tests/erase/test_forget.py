import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from sapwood.erase.forget import UNFINISHED, finish, forget
from sapwood.erase.turns import without_matched
from sapwood.errors import StoreError
from sapwood.learn.prompts import observe
from sapwood.manage.remember import remember
from sapwood.model import DOC, FACT_KINDS, REPO_FACT, Event, Memory
from sapwood.runtime import queue
from sapwood.store import backup
from sapwood.store.database import get_meta
from sapwood.team import folder
from sapwood.team.card import Card
from support import Repo, wait_until

SECRET = "The zanzibarquux cluster belongs to Okonkwo"
MISSING = "ModuleNotFoundError: No module named 'leftpadx'"
# The stem is what the full-text index holds.
TRACES = ("zanzibarquux", "anzibarqu", "Okonkwo", "okonkwo")


def traces(home, words=TRACES):
    """A scan from another process, since closing a file here would drop this process's SQLite locks."""
    patterns = [part for word in words for part in ("-e", word)]
    return subprocess.run(["grep", "-rlaF", *patterns, home], capture_output=True, text=True).stdout.split()


def queued(ws, type, **fields):
    place = {"project": ws.project.id, "root": str(ws.root), "branch": "main"}
    return Event(type, "claude", "queued", str(ws.root), id=os.urandom(4).hex(), at=time.time(), **place, **fields)


def learn_a_lesson(repo, noise=""):
    session = repo.session()
    session.shell(f"python app.py {noise}", 1, MISSING)
    session.shell("pip install leftpadx", 0, "Successfully installed leftpadx")
    session.shell(f"python app.py {noise}", 0, "shop")
    session.shell("pytest", 0, "3 passed in 0.1s")
    repo.drain()


def test_no_byte_remains_with_the_worker_and_chroma_running(repo, ws, home, with_model):
    fact = repo.json("remember", SECRET)
    repo.cli("remember", "Invoices are rounded half up")
    repo.cli("branch", "checkpoint", "before")
    repo.git("switch", "-qc", "feature")
    repo.cli("remember", SECRET.lower())
    session = repo.session()
    session.start()
    session.prompt("Ask Okonkwo why zanzibarquux is slow")
    session.shell("ping zanzibarquux", 2, "ping: zanzibarquux: Name or service not known")
    session.stop(f"I was told: {SECRET}")
    repo.drain()
    query = "SELECT vector FROM vectors JOIN contents ON content = id WHERE text = ?"
    (vector,) = ws.db.execute(query, (SECRET,)).fetchone()
    ws.close()
    holding_vector = [file for file in home.rglob("*") if file.is_file() and vector[:64] in file.read_bytes()]
    assert any("index" in file.parts for file in holding_vector)
    assert traces(home)

    message = repo.cli("forget", fact["id"][:6])

    assert traces(home) == []
    assert "zanzibarquux" not in message
    repo.drain()
    assert not [file for file in home.rglob("*") if file.is_file() and vector[:64] in file.read_bytes()]
    assert "Invoices" in repo.json("search", "how is money rounded")[0]["text"]
    repo.git("switch", "-q", "main")
    repo.cli("branch", "rollback", "before")
    assert [memory["text"] for memory in repo.json("list")] == ["Invoices are rounded half up"]


def test_queued_and_set_aside_events_give_up_the_words_and_others_stay(repo, ws, home):
    fact = remember(ws, SECRET, None, None, None, 1.0)
    queue.put(queued(ws, "command", command="ssh zanzibarquux", output="denied", exit_code=255))
    queue.set_aside(queue.waiting()[0])
    queue.put(queued(ws, "prompt", text="Remember that Okonkwo runs zanzibarquux. Never use yarn here."))
    repo.cli("forget", fact.id)
    assert traces(home) == []
    repo.drain()
    assert [memory.text for memory in ws.memories.all(FACT_KINDS)] == ["Never use yarn here."]


def test_earlier_wordings_and_deleted_relatives_go_too(ws, home):
    ws.memories.put(Memory("old-section", DOC, "Draft: zanzibarquux is down", path="a.md"))
    ws.memories.delete(ws.memories.get("old-section"))
    remember(ws, "Okonkwo owns it", None, "owner", None, 1.0)
    fact = remember(ws, "The zanzibarquux team owns it", None, "owner", None, 2.0)
    forget(ws, [fact.id])
    assert traces(home) == []


def test_a_large_store_keeps_no_copy_in_its_free_space(ws, home):
    for n in range(400):
        ws.memories.put(Memory(f"note{n}", REPO_FACT, f"note {n} " + "filler " * (n % 60), "manual"))
        if n % 40 == 0:
            fact = remember(ws, f"{SECRET} {'x' * n * 9}", None, "owner", None, float(n))
    forget(ws, [fact.id])
    assert (traces(home), len(ws.memories.all())) == ([], 400)


def test_another_lesson_gives_up_the_words_and_still_works(repo, home):
    learn_a_lesson(repo, noise="--cluster zanzibarquux")
    repo.cli("forget", repo.json("remember", SECRET)["id"])
    assert traces(home) == []
    assert "pip install leftpadx" in repo.cli("brief")


def test_a_word_inside_another_lessons_own_text_does_not_retire_it(repo):
    learn_a_lesson(repo)
    repo.cli("forget", repo.json("remember", "Nobody likes leftpad")["id"])
    assert "pip install leftpadx" in repo.cli("brief")


def test_a_forgotten_lesson_is_not_learned_again(repo, home):
    learn_a_lesson(repo)
    repo.cli("forget", repo.json("list", "--kind", "failure-mode")[0]["id"])
    assert traces(home, ["leftpadx"]) == []
    learn_a_lesson(repo)
    assert repo.json("list", "--kind", "failure-mode") == []


def test_a_section_stays_out_of_imports_and_the_message_names_its_file(repo, home):
    repo.commit({"docs/ops.md": f"# Owner\n\n{SECRET}\n\n# Hours\n\nNine to five\n"})
    repo.cli("import", "docs")
    assert "docs/ops.md" in repo.cli("forget", repo.json("search", "zanzibarquux")[0]["id"])
    repo.git("mv", "docs/ops.md", "docs/moved.md")
    repo.cli("import", "docs")
    repo.drain()
    assert (traces(home), len(repo.json("list"))) == ([], 1)


def test_a_promoted_line_leaves_the_store_and_the_message_names_its_file(repo, home):
    fact = repo.json("remember", SECRET)
    repo.cli("promote", fact["id"], "--to", "AGENTS.md")
    repo.drain()
    assert "AGENTS.md" in repo.cli("forget", fact["id"])
    repo.drain()
    assert traces(home) == []


def test_only_saving_it_on_purpose_brings_it_back(ws):
    def prompt(text, at):
        observe(ws, queued(ws, "prompt", text=text)._replace(at=at))
        observe(ws, queued(ws, "stop", text="Noted")._replace(at=at))
        return ws.memories.all()

    fact = remember(ws, "Never use zanzibarquux", None, None, None, 1.0)
    forget(ws, [fact.id])
    assert prompt("don't use zanzibarquux here", time.time()) == []
    assert prompt("Remember that we never use zanzibarquux", 5.0) == []
    assert prompt("Remember that we never use zanzibarquux", time.time() + 1) != []
    assert remember(ws, fact.text, None, None, None, time.time() + 2).text == fact.text


def test_other_memories_keep_their_own_words_and_are_named(ws):
    fact = remember(ws, SECRET, None, None, None, 1.0)
    other = remember(ws, "Okonkwo reviews releases", None, None, None, 1.0)
    report = forget(ws, [fact.id])
    assert ws.memories.all() == [other]
    assert other.id[:8] in "\n".join(report.lines())


def test_a_damaged_copy_is_deleted_and_named(repo, ws, home):
    fact = remember(ws, SECRET, None, None, None, 1.0)
    remember(ws, "Invoices are rounded half up", None, None, None, 1.0)
    copy = ws.project.folder / "damaged-20300101-abcd" / "memory.db"
    copy.parent.mkdir()
    ws.db.execute("VACUUM INTO ?", (str(copy),))
    assert str(copy) in repo.cli("forget", fact.id)
    assert (traces(home), copy.parent.exists()) == ([], False)


@pytest.mark.parametrize("step", ["_wipe_database", "_wipe_index"])
def test_a_crash_halfway_is_finished_by_the_next_worker(repo, ws, home, step):
    fact = remember(ws, SECRET, None, None, None, 1.0)
    crash = (
        "import os, pathlib, sapwood.erase.forget as f, sapwood.workspace as w;"
        f"f.{step} = lambda *_: os._exit(9); f.forget(w.open_workspace(pathlib.Path.cwd()), [{fact.id!r}])"
    )
    assert subprocess.run([sys.executable, "-I", "-c", crash], cwd=repo.root).returncode == 9
    assert bool(traces(home)) == (step == "_wipe_database")
    repo.cli("worker", "start")
    wait_until(lambda: get_meta(ws.db, UNFINISHED) is None)
    assert (traces(home), ws.memories.all()) == ([], [])


def test_a_reader_that_pins_the_log_is_reported_and_outlived(ws, home, monkeypatch):
    monkeypatch.setattr("sapwood.erase.forget.CHECKPOINT_SECONDS", 0)
    fact = remember(ws, SECRET, None, None, None, 1.0)
    reader = sqlite3.connect(ws.project.database, isolation_level=None)
    reader.execute("BEGIN").execute("SELECT count(*) FROM versions")
    with pytest.raises(StoreError, match="write-ahead log"):
        forget(ws, [fact.id])
    reader.close()
    finish(ws)
    assert traces(home) == []


def test_a_forget_that_waits_for_a_reader_lets_others_write(repo, ws, home):
    fact = remember(ws, SECRET, None, None, None, 1.0)
    ws.db.execute("PRAGMA busy_timeout = 60000")
    reader = sqlite3.connect(ws.project.database, isolation_level=None)
    reader.execute("BEGIN").execute("SELECT count(*) FROM versions")
    is_waiting = threading.Event()
    ws.db.set_trace_callback(lambda statement: "wal_checkpoint" in statement and is_waiting.set())
    with ThreadPoolExecutor() as pool, closing(reader):
        forgetting = pool.submit(forget, ws, [fact.id])
        assert is_waiting.wait(30)
        repo.cli("remember", "Invoices are rounded half up")
        assert not forgetting.done()
    assert forgetting.result().forgotten and traces(home) == []


def test_another_fix_for_the_error_of_a_forgotten_lesson_is_learned(repo):
    learn_a_lesson(repo)
    repo.cli("forget", repo.json("list", "--kind", "failure-mode")[0]["id"])
    session = repo.session()
    session.shell("python app.py", 1, "ModuleNotFoundError: No module named 'leftpadx'")
    session.shell("uv add leftpadx", 0, "Installed 1 package")
    session.shell("python app.py", 0, "shop")
    repo.drain()
    assert "uv add leftpadx" in repo.json("list", "--kind", "failure-mode")[0]["text"]


def test_other_usual_commands_are_learned_and_the_forgotten_one_is_not(repo):
    def usual_after(*commands):
        for session in (repo.session(), repo.session()):
            for command in commands:
                session.shell(command, 0, "ok")
        repo.drain()
        return repo.json("list", "--kind", "workflow-success")[0]

    repo.cli("forget", usual_after("npm test")["id"])
    assert usual_after("cargo build", "npm test")["text"] == "Build with `cargo build`."


def test_the_backup_gives_up_the_memory_and_keeps_the_rest(repo, ws, home):
    fact = remember(ws, SECRET, None, None, None, 1.0)
    remember(ws, "Invoices are rounded half up", None, None, None, 1.0)
    repo.cli("consolidate")
    saved = backup.file_of(ws.project.database)
    assert str(saved) in traces(home) and saved.stat().st_mode & 0o777 == 0o600
    forget(ws, [fact.id])
    assert traces(home) == [] and b"Invoices are" in saved.read_bytes()


def test_the_name_of_an_imported_file_goes_with_its_history(repo, home):
    repo.commit({"notes/okapi-layoffs.md": "# Plan\n\nWe cut staff.\n\n# Date\n\nIn May.\n"})
    repo.cli("import", "notes/okapi-layoffs.md")
    repo.cli("branch", "checkpoint", "before")
    repo.commit({"notes/okapi-layoffs.md": "# Plan\n\nWe cut staff.\n"})
    repo.cli("import", "notes/okapi-layoffs.md")
    repo.cli("forget", *(memory["id"] for memory in repo.json("list")))
    repo.drain()
    assert traces(home, ["okapi"]) == []


def test_team_files_and_commits_that_still_hold_the_text_are_named(repo, ws):
    fact = remember(ws, SECRET, None, None, None, 1.0)
    repo.cli("share", fact.id)
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Share")
    commit = repo.git("rev-parse", "--short", "HEAD").strip()
    repo.cli("unshare", fact.id)
    repo.git("commit", "-qam", "Take it back")
    folder.write(ws.root, "theirs.md", Card("cd" * 8, f"Ada says: {SECRET}."))
    folder.write(ws.root, "other.md", Card("ef" * 8, "Invoices are rounded half up"))
    message = repo.cli("forget", fact.id)
    assert f"team: {commit}." in message and "theirs.md" in message and "other.md" not in message


def test_a_copy_of_the_project_that_began_with_the_memory_is_named(repo, tmp_path):
    fact = repo.json("remember", SECRET)
    copy = Repo(shutil.copytree(repo.root, tmp_path / "copy"))
    copy.cli("remember", "Invoices are rounded half up")
    assert str(copy.root) in repo.cli("forget", fact["id"])


def test_a_session_goes_with_the_commands_and_files_that_only_working_state_holds(repo, home):
    learn_a_lesson(repo)
    session = repo.session("doomed")
    session.prompt("From now on handle the export properly")
    session.shell("pytest -k quokkafailing", 1, "FAILED test_a.py::test_x - assert 1 == 2\nquokkaoutput\n1 failed")
    session.edit("notes.py", "", "print('quokkawritten')")
    session.shell("make quokkapassing " + "x" * 200, 0, "ok")
    repo.drain()
    words = ("quokkafailing", "quokkaoutput", "quokkawritten", "quokkapassing", "handle the export")
    assert all(traces(home, [word]) for word in words)
    repo.cli("forget", "--session", "doomed")
    assert traces(home, words) == []
    assert "pip install leftpadx" in repo.cli("list")


def test_a_phrase_is_found_in_a_command_that_is_stored_word_by_word(repo, home):
    session = repo.session()
    session.shell("make audit Okonkwo zanzibarquux", 2, "make: *** No rule to make target 'audit'.  Stop.")
    session.shell("./notify Okonkwo zanzibarquux " + "x" * 200, 0, "sent")
    repo.drain()
    assert traces(home)
    repo.cli("forget", "--matching", "okonkwo zanzibarquux", "--yes")
    assert traces(home) == []


@pytest.mark.parametrize("how", [(), ("--global",)])
def test_a_global_rule_leaves_each_project_in_which_it_was_said_and_no_other(repo, home, tmp_path, how):
    other, unrelated = Repo.create(tmp_path / "other"), Repo.create(tmp_path / "unrelated")
    for each in (repo, other):
        session = each.session()
        session.prompt("In all my projects, always ask Okonkwo before touching zanzibarquux or kubernetes.")
        session.stop("I will write to Okonkwo first.")
    unrelated.session().prompt("Why is kubernetes slow today?")
    repo.drain()
    (rule,) = repo.json("list", "--global")
    repo.cli("forget", rule["id"], *how)
    assert traces(home) == []
    assert "kubernetes" in unrelated.cli("history")


@pytest.mark.parametrize("name", ["old.jsonl", "old.ama.jsonl"])
def test_an_old_archive_brings_back_no_word_in_a_summary_or_a_path(repo, home, tmp_path, name):
    repo.commit({"notes/okonkwo.md": f"# Plan\n\n{SECRET}.\n"})
    repo.cli("import", "notes/okonkwo.md")
    session = repo.session()
    session.prompt("Find out why zanzibarquux is slow")
    session.stop("It swaps.")
    repo.drain()
    repo.cli("export", tmp_path / name)
    other = Repo.create(tmp_path / "other")
    other.cli("forget", other.json("remember", SECRET)["id"])
    repo.cli("forget", repo.json("list", "--kind", "doc")[0]["id"])
    repo.cli("import", tmp_path / name)
    assert traces(home) == []
    other.cli("import", tmp_path / name)
    (summary,) = other.json("list", "--kind", "session")
    assert "why [forgotten] is slow" in summary["text"]


def test_an_old_archive_brings_back_no_earlier_wording(repo, home, tmp_path):
    fact = repo.json("remember", SECRET)
    repo.cli("export", tmp_path / "old.jsonl")
    repo.cli("edit", fact["id"], "The cluster belongs to nobody")
    repo.cli("forget", "--matching", "zanzibarquux", "--yes")
    repo.cli("import", tmp_path / "old.jsonl")
    assert traces(home, ["zanzibarquux"]) == []
    assert [memory["text"] for memory in repo.json("list")] == ["The cluster belongs to nobody"]


def test_an_imported_lesson_keeps_the_words_of_its_own_text(repo, tmp_path):
    learn_a_lesson(repo)
    repo.cli("export", tmp_path / "old.jsonl")
    other = Repo.create(tmp_path / "other")
    other.cli("forget", other.json("remember", "We dropped leftpadx")["id"])
    other.cli("import", tmp_path / "old.jsonl")
    assert "pip install leftpadx" in other.session().shell("python app.py", 1, MISSING)


def test_only_a_matched_word_keeps_an_old_command_from_teaching(ws):
    forget(ws, [remember(ws, "We dropped leftpadx", None, None, None, 1.0).id], literal="Okonkwo")
    events = [queued(ws, "shell", command="pip install leftpadx"), queued(ws, "shell", output="No user okonkwo")]
    assert without_matched(ws.db, events) == events[:1]


def test_team_files_in_other_worktrees_and_unreadable_ones_are_named(repo, ws, tmp_path):
    fact = remember(ws, SECRET, None, None, None, 1.0)
    repo.git("worktree", "add", "-q", tmp_path / "tree")
    theirs = folder.write(tmp_path / "tree", "theirs.md", Card("cd" * 8, f"Ada says: {SECRET}."))
    repo.write({f"{folder.FOLDER}/torn.md": f"<<<<<<< HEAD\n{SECRET}\n"})
    message = repo.cli("forget", fact.id)
    assert str(theirs) in message and "torn.md" in message
