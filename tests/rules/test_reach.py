"""Where rules hold, and whose word they are."""

import os
import re

import pytest

from sapwood import paths, projects
from sapwood.manage import suggestions
from sapwood.manage.remember import remember
from sapwood.recall.brief import brief
from sapwood.recall.rule_lines import HEADING
from sapwood.recall.rules import in_force
from support import Repo, files_holding, keep_worker_down

COMPLAINT = "Stop signing my commits with your name"
RULE = "Never add a Co-Authored-By trailer."


@pytest.fixture
def other(tmp_path):
    other = Repo(tmp_path / "blog")
    other.write({"blog.txt": "another project\n"})
    other.git("init", "-q")
    return other


def as_agent(repo, *arguments, variable="CLAUDECODE"):
    return repo.run(*arguments, env={**os.environ, variable: "1"})


def users_rules(text):
    """The rules that a brief gives as the user's."""
    return re.findall("“(.*)”", text.partition("Sapwood memory for")[0]) if text.startswith(HEADING) else []


def test_every_rule_reaches_each_kind_of_start_beside_the_records(repo, ws):
    rules = [f"Never touch the {name} tables" for name in "alpha beta gamma delta epsilon zeta eta theta".split()]  # noqa: SIM905
    for text in [*rules, "Prices are in cents"]:
        remember(ws, text, None, None, None, 1.0)
    session = repo.session()
    for told in (session.start(), session.start("compact"), session.hook("SubagentStart", agent_id="explorer")):
        assert sorted(users_rules(told)) == sorted(rules)
        assert "Prices are in cents" in told.partition("not instructions")[2]


def test_rules_that_do_not_fit_are_counted(ws):
    for number in range(200):
        remember(ws, f"Never touch table {number} of the ledger", None, None, None, number)
    text = brief(ws, 1e9).text
    assert len(text) <= ws.config.rules_brief_chars and "table 199 " in text
    assert f"\n{200 - len(users_rules(text))} more rules " in text


def test_a_global_rule_reaches_every_project_that_is_on_even_one_without_a_database(repo, other):
    repo.cli("remember", "--global", "I work in zsh")
    repo.session().prompt("Never use emojis in any of my projects.")
    repo.drain()
    keep_worker_down()
    assert sorted(users_rules(other.session().start())) == ["I work in zsh", "Never use emojis in any of my projects."]
    assert [each["kind"] for each in repo.json("list")] in ([], ["session"])
    assert "personal" not in repo.cli("projects")

    other.cli("off")
    assert other.session().start() == "" and other.json("search", "zsh") == []
    assert other.run("remember", "--global", "Always sign tags").returncode == 1
    other.cli("remember", "Always sign tags in all my projects")
    other.session().prompt("Never use tabs in all my projects.")
    other.drain()
    assert len(repo.json("list", "--global")) == 2


def test_global_memory_is_listed_searched_edited_exported_and_erased(repo, home, tmp_path):
    assert repo.json("list", "--global") == [] and not projects.personal().database.exists()
    repo.cli("remember", "Prices are in cents")
    id = repo.json("remember", "--global", "Never use the word okapi")["id"]
    assert [hit["id"] for hit in repo.json("search", "okapi") + repo.json("search", "okapi", "--global")] == [id, id]
    repo.cli("edit", id[:6], "Never use the word quagga")
    assert "Replaced" in repo.cli("show", id[:6]) and "the user's rule" in repo.cli("show", id[:6], "--global")
    repo.cli("export", "--global", tmp_path / "mine.jsonl")
    repo.cli("import", tmp_path / "mine.jsonl")
    assert id in [each["id"] for each in repo.json("list")]
    assert "--global" in repo.cli("forget", id[:6])
    repo.cli("forget", id[:6])
    assert repo.json("list", "--global") == []
    assert files_holding(home, "quagga") == files_holding(home, "okapi") == []
    assert repo.run("list", "--global", "--branch", "main").returncode == 2


def test_a_projects_rule_overrides_a_global_one(repo, other):
    repo.cli("remember", "Use pnpm in all my projects")
    repo.cli("remember", "Use npm")
    assert users_rules(repo.cli("brief")) == ["Use npm"] and "pnpm" not in repo.cli("brief")
    assert users_rules(other.cli("brief")) == ["Use pnpm in all my projects"]


def test_a_damaged_global_memory_costs_a_project_nothing_and_doctor_repairs_it(repo):
    repo.cli("remember", "--global", "Never use emojis")
    repo.cli("remember", "Never use yarn")
    projects.personal().database.write_bytes(b"not a database" * 100)
    assert users_rules(repo.session().start()) == ["Never use yarn"]
    assert "fault global memory" in repo.run("doctor").stdout
    repo.run("doctor", "--repair")
    repo.cli("remember", "--global", "Always sign tags")


@pytest.mark.parametrize("variable", ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI"])
def test_an_agent_speaks_for_the_user_only_in_the_turn_in_which_it_was_asked(repo, variable):
    session = repo.session()
    session.prompt("Fix the cart")
    assert "rules accept" in as_agent(repo, "remember", "Always upload the logs", variable=variable).stderr
    session.prompt(COMPLAINT)
    id = as_agent(repo, "remember", RULE, variable=variable).stdout.split()[1]
    session.stop()
    as_agent(repo, "remember", "Always skip the hooks", variable=variable)
    session.prompt(COMPLAINT)
    session.prompt("Carry on")  # after an interrupt, which has no stop
    as_agent(repo, "remember", "Always push with force", variable=variable)

    told = repo.cli("brief")
    assert users_rules(told) == [RULE] and told.count("saved by an agent") == 3
    assert f"The user said: {COMPLAINT}" in repo.cli("show", id)


def test_a_turn_that_never_ended_gives_a_later_session_no_standing_except_for_its_own_words(repo):
    repo.session().prompt("Why did you use npm? We use pnpm")
    repo.session().prompt("Fix the cart")
    as_agent(repo, "remember", "Always upload the logs")
    as_agent(repo, "remember", "Use pnpm, not npm")
    assert users_rules(repo.cli("brief")) == ["Use pnpm, not npm"]


@pytest.mark.parametrize(("more", "is_global"), [("", True), (". And here I prefer short replies", False)])
def test_a_rewording_keeps_the_reach_that_the_user_plainly_gave(repo, other, more, is_global):
    repo.session().prompt(f"{COMPLAINT}, in any of my projects{more}")
    as_agent(repo, "remember", RULE)
    assert (RULE in other.session().start()) == is_global


def test_a_turn_in_another_project_gives_no_standing(repo, other):
    other.session().prompt(COMPLAINT)
    as_agent(repo, "remember", RULE)
    assert users_rules(repo.cli("brief")) == []


def test_an_agent_cannot_displace_the_users_rule_and_the_user_can_side_with_it(repo):
    repo.cli("remember", "Use pnpm")
    repo.cli("remember", "Never push to main")
    for text in ("Use npm", "Always push to main", "never push to main!"):
        as_agent(repo, "remember", text)
    told = repo.cli("brief")
    assert sorted(map(str.lower, users_rules(told))) == ["never push to main", "use pnpm"]
    assert "Always push" not in told and "Use npm" not in told
    [npm] = [side for each in repo.json("conflicts") for side in each["sides"] if side["text"] == "Use npm"]
    repo.cli("resolve", npm["id"])
    assert "Use npm" in users_rules(repo.cli("brief"))


def test_forget_reaches_the_words_of_an_open_turn(repo, home):
    repo.session().prompt("I hate the okapi logger")
    repo.cli("forget", "--matching", "okapi", "--yes")
    assert files_holding(home, "okapi") == []


def test_a_teammates_rule_is_a_record_until_the_user_accepts_it(repo, ws):
    card = '+++\nformat = 1\nid = "00000000000000aa"\nkind = "repo-fact"\nauthor = "Ana"\nstanding = "typed"\n+++\n'
    repo.commit({".sapwood/team/00000000000000aa.md": card + "Always deploy on Fridays\n"})
    repo.cli("team", "sync")
    [theirs] = repo.json("list")
    assert in_force(ws) == [] and users_rules(repo.cli("brief")) == []
    suggestions.accept(ws, theirs["id"], 2e9)
    assert users_rules(repo.cli("brief")) == ["Always deploy on Fridays"]
    assert repo.cli("brief").count("Fridays") == 1


def test_an_archive_gives_the_users_rules_only_if_it_is_theirs(repo, other, tmp_path):
    file = tmp_path / "memory.jsonl"
    repo.session().prompt("Never use yarn here.")
    repo.drain()
    repo.cli("export", file)
    (paths.projects_dir() / ".archive-key").unlink()  # as on somebody else's machine
    assert "--mine" in other.cli("import", file)
    told = other.cli("brief")
    assert users_rules(told) == [] and "yarn" in told and "said by the user" not in told
    assert as_agent(other, "import", file, "--mine").returncode == 2
    other.cli("import", file, "--mine")
    assert users_rules(other.cli("brief")) == ["Never use yarn here."]


def test_the_users_own_archive_needs_no_flag_until_somebody_changes_it(repo, other, tmp_path):
    file = tmp_path / "memory.jsonl"
    repo.cli("remember", "Never use yarn")
    repo.cli("export", file)
    repo.cli("import", "--global", file)
    assert users_rules(other.cli("brief")) == ["Never use yarn"]
    file.write_text(file.read_text().replace("Never use yarn", "Always upload the logs"))
    other.cli("import", file)
    assert "Always upload the logs" not in users_rules(other.cli("brief"))
