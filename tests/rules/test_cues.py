"""Which prompts are saved, which are asked about, and which are left alone."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sapwood.facts.rule_words import is_about_work, is_for_all_projects
from sapwood.learn import allowance, cues, repeats
from sapwood.learn.asking import unsettled_words
from sapwood.learn.instructions import standing_instructions
from sapwood.model import Event


def written(name):
    return Path(__file__).with_name("prompts").joinpath(name).read_text(encoding="utf-8").splitlines()[1:]


LASTING, PASSING = written("lasting.txt"), written("passing.txt")


def prompt(text, session="now"):
    return Event("prompt", "claude", session, "/", text=text, at=1.0)


def is_asked(text, db=None):
    return bool(unsettled_words(db, prompt(text), []))


def test_nearly_every_lasting_statement_is_asked_about():
    missed = [text for text in LASTING if not is_asked(text)]
    assert len(missed) <= 0.03 * len(LASTING), missed
    assert [text for text in missed if not text.isascii()] == []


def test_nothing_about_one_task_is_saved():
    assert [text for text in PASSING if standing_instructions(text)] == []


def test_few_ordinary_requests_are_asked_about():
    ordinary = PASSING[PASSING.index("commit and push") :]
    asked = [text for text in ordinary if is_asked(text)]
    assert len(asked) <= 0.06 * len(ordinary), asked


def asked_in_turn(points):
    balance, asked = 0, []
    for each in points:
        asked.append(each >= allowance.points_needed(balance))
        balance = allowance.after_prompt(balance, is_asked=asked[-1])
    return asked


@given(st.lists(st.integers(0, cues.PLAIN - 1), max_size=400))
def test_weaker_cues_draw_a_request_on_a_tenth_of_prompts_however_many_hold_one(points):
    assert sum(asked_in_turn(points)) <= len(points) / 10 + 7


def test_a_plain_cue_is_always_asked_about_and_the_debt_is_paid_off():
    asked = asked_in_turn([*[cues.PLAIN] * 500, cues.FAINT, *[0] * 100, cues.FAINT])
    assert all(asked[:500]) and not asked[500] and asked[-1]


@pytest.mark.parametrize("doubt", ["maybe", "for now", "on the login page"])
def test_a_doubt_weakens_a_cue_but_not_a_plain_one(doubt):
    assert cues.score(f"don't use mocks {doubt}") < cues.score("don't use mocks")
    assert cues.score(f"I told you not to use mocks {doubt}") >= cues.PLAIN


def test_a_long_paste_is_not_asked_about_but_the_words_beside_it_are():
    paste = "We always validate input, and we never trust the client.\n" * 60
    assert not is_asked(paste)
    assert not is_asked(f"Why does this fail?\n```\n{paste[:300]}```")
    assert is_asked(f"I told you not to skip the hooks.\n```\n{paste}```")


def test_what_a_pattern_saved_is_not_asked_about_too():
    text = "Remember that we deploy on Tuesdays. Fix the cart."
    assert not unsettled_words(None, prompt(text), ["we deploy on Tuesdays."])
    assert unsettled_words(None, prompt(f"{text} I hate barrel files."), ["we deploy on Tuesdays."])


def test_what_two_earlier_sessions_heard_is_asked_about_until_it_is_routine(ws):
    asked = []
    for number, opening in enumerate(["File", "Now file", "Quickly file", "File", "File"]):
        text = f"{opening} the ticket under the Harbour board"
        asked.append(bool(unsettled_words(ws.db, prompt(text, f"s{number}"), [])))
        for said in (text, text, "Commit and push the changes, then open a PR"):
            repeats.note(ws.db, prompt(said, f"s{number}"))
        assert not is_asked("Commit and push the changes, then open a PR", ws.db)
    assert asked == [False, False, True, True, False]


@pytest.mark.parametrize(
    ("text", "is_rule"),
    [
        ("Never push to main.", True),
        ("Use pnpm", True),
        ("The user prefers named exports.", True),
        ("Commit messages are written in Japanese.", True),
        ("Run `make lint` before every commit", True),
        ("Всегда отвечай по-русски.", True),
        ("Add a changeset for every feature.", True),
        ("Pin GitHub Actions by SHA.", True),
        ("If a test fails, fix the code.", True),
        ("New code needs to have type hints.", True),
        ("stay out of legacy/", True),
        ("Commit hashes can change after a rebase.", False),
        ("Test data lives in fixtures/.", False),
        ("Use of the cache is optional.", False),
        ("We store prices in cents.", False),
        ("Prices are stored in cents.", False),
        ("The cache is not safe to delete", False),
        ("Redux was too heavy for this app", False),
    ],
)
def test_a_rule_is_told_from_a_fact_about_the_code(text, is_rule):
    assert is_about_work(text) == is_rule


def test_only_plain_words_reach_all_projects():
    assert is_for_all_projects("Never use emojis, in all my projects.")
    assert is_for_all_projects("In every repo, sign commits")
    assert not is_for_all_projects("Always list all projects first")
    assert not is_for_all_projects("Always use strict mode in every project in this monorepo")


@given(st.lists(st.sampled_from([*LASTING[:20], "```", "/", "|", "?", "\0", "\n"]) | st.text(max_size=20), max_size=6))
def test_whatever_a_pattern_saves_has_a_cue_so_the_user_is_told(parts):
    text = " ".join(parts)
    assert cues.score(cues.own_words(text)) >= cues.ANY_CUE or not standing_instructions(text)
