"""`sapwood history`: questions, the timeline and its filters."""

from datetime import datetime

import numpy as np
import pytest

from sapwood import paths
from sapwood.errors import InvalidInput
from sapwood.history import since
from sapwood.history.ask import Question, ask
from sapwood.index import scan
from sapwood.index.metrics import as_bytes, unpack
from sapwood.index.process import ChromaProcess
from sapwood.index.project import project_index
from sapwood.runtime import client
from sapwood.store import turn_vectors, turns, vectors
from sapwood_worker.vectors import FEW_TURNS
from support import Repo, files_holding

FILLER = "The linter was run and found nothing of note. " * 30


@pytest.fixture
def story(past):
    reason = "Redis gave stale totals at checkout, so prices come from Postgres."
    past.play(
        "aaaa-1",
        "Speed up the cart",
        past.edit("src/cart/prices.py"),
        past.reply(f"{FILLER}{reason} {FILLER}"),
        days_ago=40,
    )
    past.play(
        "aaaa-2",
        "Translate the mails",
        past.edit("mail/de.txt"),
        past.reply("They are in German now."),
        host="codex",
        days_ago=3,
    )
    past.play("aaaa-2", "Round the totals", past.edit("src/cart/totals.py"), past.reply("Half to even."), host="codex")


def prompts(repo, *arguments):
    return [turn["prompt"] for turn in repo.json("history", *arguments)]


def test_a_result_shows_the_passage_that_matched_and_how_to_go_back(story, repo):
    said = repo.cli("history", "why not Redis for prices?")
    assert "Redis gave stale totals at checkout" in said and len(said) < 700
    assert "claude on main" in said and "src/cart/prices.py" in said and "claude --resume aaaa-1" in said
    assert "codex resume aaaa-2" in repo.cli("history", "German")
    assert "No turn is a good match" in repo.cli("history", "how is the Kubernetes ingress of the cart configured?")


def test_a_match_in_the_prompt_alone_is_shown(past, repo):
    past.play("s", f"{FILLER}Please keep the aardvark. {FILLER}", past.reply(f"Done, see `a.py`. {FILLER}"))
    assert "keep the aardvark" in repo.json("history", "aardvark")[0]["excerpt"]


def test_an_excerpt_marks_where_the_reply_begins(past, repo):
    past.play("s", "Do we keep Lua?", past.reply("No. Lua leaks."))
    assert repo.json("history", "Lua")[0]["excerpt"] == "Do we keep Lua? → No. Lua leaks."


def test_a_clock_that_was_put_back_reorders_no_timeline(past, repo):
    past.play("s", "First", past.reply("One"), days_ago=-1)
    past.play("s", "Second", past.reply("Two"))
    assert [(turn["prompt"], turn["reply"]) for turn in repo.json("history")] == [("Second", "Two"), ("First", "One")]


def test_the_timeline_and_its_filters(story, repo):
    cart, mails, totals = "Speed up the cart", "Translate the mails", "Round the totals"
    assert prompts(repo) == [totals, mails, cart]
    assert prompts(repo, "-n", "1") == prompts(repo, "--since", "today") == [totals]
    assert prompts(repo, "--since", "last week") == prompts(repo, "--session", "aaaa-2") == [totals, mails]
    for path in ("src/cart", "./src/cart/", "src/**/*.py", repo.root / "src"):
        assert prompts(repo, "--file", path) == [totals, cart]
    assert prompts(repo, "--file", "prices.py") == [cart] and prompts(repo, "--file", "rices.py") == []
    assert prompts(repo, "totals", "--since", "last week") == [totals]
    turn = repo.json("history", "German")[0]["id"][:8]
    assert "They are in German now." in repo.cli("show", turn) and repo.json("show", turn)["prompt"] == mails
    whole = repo.cli("history", "--session", "aaaa-2")
    assert whole.index(mails) < whole.index("German") < whole.index(totals)


def test_bad_input_is_explained_and_query_syntax_is_text(story, repo, ws):
    for arguments, cause in (
        (["--since", "whenever"], "not a time"),
        (["--session", "aaaa"], "Several sessions"),
        (["--session", "zzzz"], "no session"),
        ([" "], "blank"),
    ):
        done = repo.run("history", *arguments)
        assert done.returncode and cause in done.stderr
    for query in ('"Redis', "Redis OR NEAR(", "words:Redis*", "Redis'; --"):
        assert "Redis" in ask(ws, Question(query), None, 0).results[0].excerpt
    assert ask(ws, Question("?!", file="[%'"), None, 0).results == []


def test_all_projects_looks_in_those_that_are_on(story, repo, tmp_path):
    other = Repo.create(tmp_path / "blog")
    other.commit({"blog.txt": "Another project"})
    assert other.json("history", "Redis") == [] and "backfill" in other.cli("history")
    [found] = other.json("history", "Redis", "--all-projects")
    assert found["resume"] == f"cd {repo.root} && claude --resume aaaa-1"
    assert len(other.json("history", "--session", "aaaa-2", "--all-projects")) == 2
    repo.cli("off")
    assert other.json("history", "Redis", "--all-projects") == []


@pytest.mark.parametrize(
    ("words", "moment"),
    [
        ("2026-03-01", "2026-03-01"),
        ("2026-03-01 09:30", "2026-03-01 09:30"),
        ("Yesterday", "2026-03-17"),
        ("last week", "2026-03-11"),
        ("this week", "2026-03-16"),
        ("monday", "2026-03-16"),
        ("last Wednesday", "2026-03-11"),
        ("3 days ago", "2026-03-15"),
        ("two weeks", "2026-03-04"),
        ("an hour ago", "2026-03-18 14:00"),
        ("7d", "2026-03-11"),
        ("March 3", "2026-03-03"),
        ("since March 3rd", "2026-03-03"),
        ("1st of March", "2026-03-01"),
        ("last tue", "2026-03-17"),
        ("a couple of days ago", "2026-03-16"),
        ("2025", "2025-01-01"),
        ("24 Dec", "2025-12-24"),
    ],
)
def test_since_reads_dates_and_words(words, moment):
    assert since.parse(words, datetime(2026, 3, 18, 15).timestamp()) == datetime.fromisoformat(moment).timestamp()


@pytest.mark.parametrize("words", ["soon", "2026-13-45", "03/04/2026", "9999 years ago", "next week"])
def test_since_refuses_what_it_cannot_be_sure_of(words):
    with pytest.raises(InvalidInput):
        since.parse(words, datetime(2026, 3, 18, 15).timestamp())


def test_meaning_finds_a_turn_that_shares_no_word_and_forget_takes_its_vector(story, past, repo, ws, home, with_model):
    past.play(
        "s", "Customers cannot sign in", past.reply("Their passwords were hashed twice. Authentication works again.")
    )
    repo.drain()
    [found] = repo.json("history", "login broken for users")
    assert found["session"] == "s" and repo.json("history", "login broken for users", "--session", "s")
    assert repo.json("history", "best recipe for sourdough bread") == []

    vector = vectors.after(ws.db, 0, 9, vectors.TURNS)
    assert len(vector) == 4
    [(own,)] = ws.db.execute("SELECT vector FROM turn_vectors JOIN turns ON number = content WHERE session = 's'")
    repo.cli("forget", found["id"])
    assert not [file for file in home.rglob("*") if file.is_file() and own in file.read_bytes()]
    assert files_holding(home, "Authentication") == []


def test_of_two_like_turns_the_one_in_a_session_on_that_subject_comes_first(past, repo, with_model):
    asked = ("How long does a login last?", past.reply("A login lasts for eight hours."))
    past.play("on it", "Users are signed out too soon", past.reply("The authentication cookie expired early."), *asked)
    past.play("aside", "Make the footer blue", past.reply("The stylesheet has the new colour."), *asked)
    repo.drain()

    found = repo.json("history", "how long do users stay logged in")
    assert [turn["session"] for turn in found if turn["prompt"] == asked[0]] == ["on it", "aside"]


def test_a_long_history_goes_through_chroma_until_it_is_forgotten(past, repo, ws, with_model, monkeypatch):
    past.play(
        "s", "Customers cannot sign in", past.reply("Their passwords were hashed twice. Authentication works again.")
    )
    repo.drain()
    client.stop_worker()
    for session in range(FEW_TURNS // 100):
        past.play(f"filler-{session}", *(step for n in range(100) for step in (f"Step {n}", past.reply("Done."))))
    due = turns.numbered(ws.db, turn_vectors.due(ws.db, 0))
    noise = map(as_bytes, np.random.default_rng(1).normal(size=(len(due), 384)).astype("f4"))
    turn_vectors.put(ws.db, zip(due, due.values(), noise, strict=True))
    repo.drain()
    folder = ws.project.folder / "index/turns/chroma"
    [first] = vectors.after(ws.db, 0, 1, vectors.TURNS)
    assert f"{FEW_TURNS + 1 + vectors.count(ws.db):,} vectors in Chroma" in repo.run("doctor").stdout
    assert [turn["session"] for turn in repo.json("history", "login broken for users")] == ["s"]

    client.stop_worker()
    process = ChromaProcess()
    try:
        index = project_index(ws.project, ws.config, process, vectors.TURNS)
        while index.catch_up(ws.db, warm=True):
            pass
        scanned_after = []
        monkeypatch.setattr(scan, "ranked", lambda db, metric, query, after, table: scanned_after.append(after) or [])
        assert index.candidates(ws.db, unpack([first.vector], "i1")[0], 5)[0] == first.content
        assert scanned_after == [vectors.last_issued(ws.db, vectors.TURNS)]
    finally:
        process.stop()

    paths.config_file().write_text("[model]\nenabled = false\n")
    assert list(folder.glob("*.sqlite3"))
    repo.cli("forget", "--session", "s")
    assert not folder.exists()
