"""What a session is told of unfinished work: its own after compaction, and the last one's when it starts."""

import time

import pytest

from sapwood.learn.work import constraints
from sapwood.manage.remember import remember
from sapwood.recall.brief import brief

FAILURE = "FAILED tests/test_export.py::test_csv - AssertionError: 3 != 4"
FAILING = "pytest tests/test_export.py -x"


def after_compaction(ws, session="s"):
    return brief(ws, time.time(), session, is_compacted=True).text


def test_after_compaction_a_session_gets_its_own_state_and_no_other(repo):
    session, other = repo.session(), repo.session()
    session.start()
    session.prompt("Add CSV export to the reports page")
    session.edit("old.py", "a", "b")
    session.shell("git commit -am Start", 0, "[main 1a2b3c4] Start")
    session.prompt("Looks good. Don't touch the public API. What is next?")
    session.prompt("Go on with the header row, please")
    session.edit("src/export.py", "a", "b")
    session.shell("cd src && ruff check .", 0, "All checks passed!")
    session.shell(FAILING, 1, FAILURE)
    for number, subject in enumerate(("Write the header", "Document the flag"), 1):
        created = {"tool_input": {"subject": subject}, "tool_response": {"task": {"id": str(number)}}}
        session.hook("PostToolUse", tool_name="TaskCreate", **created)
    session.hook("PostToolUse", tool_name="TaskUpdate", tool_input={"taskId": "1", "status": "completed"})
    other.prompt("Redesign the logo for the spring")
    other.stop()
    repo.drain()

    told = session.start("compact")
    for part in ("Add CSV export", "Don't touch the public API.", "header row", "src/export.py", "Document the flag"):
        assert part in told
    assert f"Failing: `{FAILING}`" in told and "Passed: `cd src && ruff check .`" in told
    assert not any(part in told for part in ("old.py", "Write the header", "logo", "What is next"))


def test_the_state_fits_beside_the_facts_however_long_the_session(past, ws):
    for number in range(6):
        remember(ws, f"Fact {number} is that {'things are so and ' * 20}no other way", None, None, None, time.time())
    past.play("s", f"Port the importer {'and more ' * 200}", "Never rename the columns.")
    for number in range(60):
        past.play(
            "s",
            f"Make sure that part {number} is tidy.",
            past.edit(f"src/part{number}.py"),
            past.run(f"pytest t{number}.py"),
        )
    past.play("s", past.run(FAILING, 1, FAILURE))
    told = after_compaction(ws)
    assert len(told) <= 2000 and "Fact " in told
    for part in ("Port the importer", "Never rename the columns.", "src/part59.py", "`pytest t59.py`", f"`{FAILING}`"):
        assert part in told


@pytest.mark.parametrize(
    ("later", "is_mended"),
    [
        (FAILING, True),
        ("pytest", True),
        ("uv run pytest tests/", True),
        ("pytest tests/test_cart.py", False),
        ("ruff check", False),
    ],
)
def test_a_failure_stands_until_a_check_that_covers_it_passes(past, ws, later, is_mended):
    past.play("s", "Add CSV export", past.run(FAILING, 1, FAILURE), past.run(later, 0, "3 passed"))
    assert ("Failing" not in after_compaction(ws)) == is_mended


@pytest.mark.parametrize("ending", ["failing", "cut short", "to-do", "no reply", "finished"])
def test_a_new_session_gets_the_state_only_of_unfinished_work(past, repo, ws, ending):
    edit, reply = past.edit("src/export.py"), past.reply("That is all for now. " * 30)
    endings = {
        "failing": [edit, past.run(FAILING, 1, FAILURE), reply],
        "cut short": [past.run(FAILING, 1, FAILURE)],
        "to-do": [{"type": "todos", "text": "clear\nopen #0 Document the flag"}, reply],
        "no reply": [edit],
        "finished": [edit, past.run(FAILING, 1, FAILURE), past.run(FAILING, 0, "1 passed"), reply],
    }
    past.play(
        "s", "Add CSV export", "Keep the API as it is.", "Go on with the header row", *endings[ending], host="codex"
    )
    _, *lines = repo.session().start().split("\n")
    assert "Add CSV export" in "".join(lines)
    if ending == "finished":
        assert len(lines) == 1 and len(lines[0]) <= 300
    else:
        assert "unfinished" in lines[0] and "Keep the API as it is." in "".join(lines)
    repo.git("switch", "-qc", "elsewhere")
    assert repo.session().start() == ""


def test_short_prompts_with_no_cue_take_only_the_room_that_is_left(past, ws):
    remarks = ("Bitte keine neuen Abhängigkeiten.", "Limit: 100 requests a minute.")
    past.play("s", "Add CSV export to the reports page", *remarks, "Is the header row done?", "Go on with the totals")
    assert f"Earlier prompts: {remarks[1]} | {remarks[0]}”" in after_compaction(ws)

    past.play("s", *(f"Part {number} is {'long and ' * 20}plain" for number in range(12)))
    todos = "\n".join(f"open #{number} Write chapter {number} {'in full ' * 10}" for number in range(10))
    past.play("s", {"type": "todos", "text": todos})
    told = after_compaction(ws)
    assert len(told) <= 2000 and "Write chapter 9" in told and "Part 10" in told and "Part 1 " not in told


def test_constraints_are_the_users_own_limits():
    prompt = (
        "I don't see why it fails. Do not add dependencies. It has to run on Python 3.10, e.g. in CI.\n"
        "Fix it, but keep the old flag. Should we never cache?\n```\nError: you must log in\n```"
    )
    assert constraints(prompt) == [
        "Do not add dependencies.",
        "It has to run on Python 3.10, e.g. in CI.",
        "Fix it, but keep the old flag.",
    ]
    for limit in ("we only support Postgres 12", "Stop using globals", "It needs to be quick", "Python 3.9 only."):
        assert constraints(limit) == [limit]
