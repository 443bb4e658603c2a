import random
import sqlite3
from contextlib import closing

import pytest

from sapwood import projects
from sapwood.errors import StoreDamaged
from sapwood.health.repair import repair
from sapwood.model import REPO_FACT, Memory, memory_id
from sapwood.runtime import client, queue
from sapwood.store import backup
from sapwood.store.database import connect, transaction
from sapwood.workspace import open_workspace
from support import keep_worker_down

COUNT = 600


@pytest.fixture
def database(repo):
    with open_workspace(repo.root) as ws, transaction(ws.db):
        for number in range(COUNT):
            text = f"Service {number} " + "of the quokka fleet " * 20
            ws.memories.put(Memory(memory_id(text), REPO_FACT, text, "manual"))
    return projects.locate(repo.root).project.database


def garble(raw, start, length):
    return raw[:start] + random.Random(1).randbytes(length) + raw[start + length :]


DAMAGE = {
    "header": (lambda raw: garble(raw, 0, 100), 1.0),
    "first page": (lambda raw: garble(raw, 0, 4096), 1.0),
    "middle": (lambda raw: garble(raw, raw.index(b"Service %d of" % (COUNT // 2)) // 4096 * 4096, 3 * 4096), 0.8),
    "truncated": (lambda raw: raw[: len(raw) * 3 // 4], 0.4),
    "emptied": (lambda raw: b"", 0.0),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_is_named_kept_aside_and_recovered(repo, database, damage):
    harm, share = DAMAGE[damage]
    damaged = harm(database.read_bytes())
    database.write_bytes(damaged)
    keep_worker_down()
    repo.session().prompt("Remember that invoices are sent on Mondays")
    assert len(queue.waiting()) == 1
    assert database.read_bytes() == damaged

    done = repo.run("doctor", "--repair")
    is_whole = share == 1
    assert (done.returncode, "Nothing was lost" in done.stderr) == ((0, True) if is_whole else (1, False))
    (kept,) = database.parent.glob("damaged-*/memory.db")
    assert kept.read_bytes() == damaged
    repo.drain()
    texts = [memory["text"] for memory in repo.json("list", "--kind", "repo-fact")]
    assert len(texts) > share * COUNT and any("Mondays" in text for text in texts)
    assert bool(repo.json("search", "quokka fleet")) == bool(share)


def test_commands_and_doctor_say_how_to_recover(repo, database):
    database.write_bytes(garble(database.read_bytes(), 0, 100))
    for command in ("list", "doctor"):
        done = repo.run(command)
        assert done.returncode == 1 and "sapwood doctor --repair" in done.stdout + done.stderr


def test_a_sound_database_is_left_alone(repo, database):
    assert "sound" in repo.run("doctor", "--repair").stderr
    assert not list(database.parent.glob("damaged-*"))


def test_a_database_from_a_newer_version_is_refused_and_untouched(repo, database):
    with closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA user_version = 99")
    before = database.read_bytes()
    assert repo.session().start() == ""
    for command in (["list"], ["remember", "Prices are in cents"], ["worker", "drain"], ["doctor", "--repair"]):
        done = repo.run(*command)
        assert done.returncode == 1 and "newer Sapwood" in done.stderr
    assert database.read_bytes() == before and len(queue.waiting()) == 1


def zero_first_page_of(database, table):
    client.stop_worker()
    with closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    with open(database, "r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))


@pytest.mark.parametrize("table", ["contents", "versions", "meta", "keywords_data"])
def test_a_current_backup_makes_good_a_lost_page(repo, database, table):
    backup.make(database)
    zero_first_page_of(database, table)
    done = repo.run("doctor", "--repair")
    assert (done.returncode, "Nothing was lost" in done.stderr) == (0, True)
    assert len(repo.json("list")) == COUNT and repo.json("search", "quokka fleet")


@pytest.mark.parametrize(("table", "loss"), [("contents", "of 1 memory"), ("versions", "since the backup")])
def test_what_came_after_the_backup_is_reported_as_lost(repo, database, table, loss):
    backup.make(database)
    repo.cli("remember", "Prices are in cents")
    zero_first_page_of(database, table)
    done = repo.run("doctor", "--repair")
    assert (done.returncode, loss in done.stderr, len(repo.json("list"))) == (1, True, COUNT)


def test_a_damaged_database_never_replaces_the_backup(database):
    backup.make(database)
    before = backup.file_of(database).read_bytes()
    zero_first_page_of(database, "versions_by_id")
    with pytest.raises(StoreDamaged):
        backup.make(database)
    assert backup.file_of(database).read_bytes() == before


@pytest.mark.parametrize("table", ["meta", "forgotten", "versions"])
def test_a_repair_brings_back_nothing_forgotten(repo, table):
    repo.commit({"docs/a.md": "# Deal\n\nWe acquire Quokkatron in March.\n"})
    repo.drain()
    repo.cli("consolidate")
    repo.cli("forget", "--matching", "Quokkatron", "--yes")
    zero_first_page_of(projects.locate(repo.root).project.database, table)
    repo.run("doctor", "--repair")
    repo.commit({"docs/a.md": "# Deal\n\nWe acquire Quokkatron in March.\n\n# Other\n\nA new section.\n"})
    repo.drain()
    listed = repo.cli("list", "--json")
    assert "new section" in listed and "Quokkatron" not in listed


def test_losing_the_record_of_what_was_forgotten_is_said(repo, database):
    repo.cli("forget", repo.json("remember", "Prices are in cents")["id"])
    backup.delete(database)
    zero_first_page_of(database, "meta")
    done = repo.run("doctor", "--repair")
    assert (done.returncode, "forgotten is lost" in done.stderr) == (1, True)


def test_a_damaged_database_of_the_first_format_keeps_its_rows(repo, monkeypatch):
    file = projects.locate(repo.root).project.database
    with monkeypatch.context() as earlier:
        earlier.setattr("sapwood.store.database.FORMAT_VERSION", 1)
        with closing(connect(file)) as db:
            db.execute("INSERT INTO switches VALUES (1, 1, 5.0)")
    zero_first_page_of(file, "versions_by_id")
    assert repair(projects.locate(repo.root).project).losses == []
    with closing(connect(file)) as db:
        assert db.execute("SELECT home, target, at FROM switches").fetchall() == [(1, 1, 5.0)]


@pytest.mark.parametrize("junk", [b"\xff\xfe" * 20, bytes(40)])
def test_overwritten_text_is_noticed_and_taken_from_the_backup(repo, database, junk):
    backup.make(database)
    before = repo.json("list")
    database.write_bytes(database.read_bytes().replace(b"Service 77 of the quokka fleet of the qu", junk))
    assert repo.run("doctor").returncode == 1
    done = repo.run("doctor", "--repair")
    assert (done.returncode, "Nothing was lost" in done.stderr, repo.json("list")) == (0, True, before)


def test_a_keyword_index_that_is_damaged_within_its_pages_is_rebuilt(repo, database):
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE keywords_data SET block = zeroblob(length(block)) WHERE id > 10")
    assert "Nothing was lost" in repo.run("doctor", "--repair").stderr
    assert repo.json("search", "quokka fleet")


def test_a_missing_database_is_not_made_anew_over_its_backup(repo, database):
    backup.make(database)
    database.unlink()
    assert "doctor --repair" in repo.run("consolidate").stderr
    assert "since the backup" in repo.run("doctor", "--repair").stderr
    assert len(repo.json("list")) == COUNT


def test_the_tidy_backs_up_the_global_memory(repo):
    repo.cli("remember", "I like tabs", "--global")
    repo.cli("consolidate")
    client.stop_worker()
    projects.personal().database.write_bytes(b"")
    repo.run("doctor", "--repair")
    assert [memory["text"] for memory in repo.json("list", "--global")] == ["I like tabs"]


def test_a_forget_does_not_cost_a_damaged_database_its_backup(repo, database):
    first = repo.json("list")[0]["id"]
    backup.make(database)
    zero_first_page_of(database, "hint_days")
    assert "doctor --repair" in repo.run("forget", first).stderr
    assert backup.file_of(database).exists()
