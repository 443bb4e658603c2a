"""Rules said in prompts, through the real hook."""

import json
import subprocess

import pytest

from sapwood import paths
from sapwood.manage import suggestions
from sapwood.model import iso_time
from support import RELAY, Repo, files_holding, keep_worker_down

ASKS = "`remember`"
COMPLAINT = "Stop signing my commits with your name"


def say(repo, text):
    """What the user is shown."""
    session = repo.session()
    answer = session.raw("UserPromptSubmit", session.payload("UserPromptSubmit", prompt=text))
    repo.drain()
    return answer.get("systemMessage", "")


def facts(repo, *options):
    return sorted(each["text"] for each in repo.json("list", *options) if each["kind"] != "session")


def test_the_request_needs_no_worker_no_database_and_no_patterns_for_a_plain_prompt(repo):
    keep_worker_down()
    session = repo.session()
    [line] = session.prompt(COMPLAINT).split("\n")
    assert ASKS in line and "save nothing" in line
    assert not list(paths.projects_dir().glob("*/memory.db"))
    command = [RELAY[0], "-X", "importtime", *RELAY[1:], "claude", "UserPromptSubmit"]
    done = subprocess.run(command, input=session.payload("UserPromptSubmit", prompt="Fix it"), capture_output=True)
    assert b"sapwood.learn.cues" in done.stderr and b"sapwood.learn.instructions" not in done.stderr
    assert not done.stdout


def test_faint_cues_are_asked_about_only_while_requests_are_rare(repo):
    keep_worker_down()
    session, faint = repo.session(), "squash merge only"
    assert [ASKS in session.prompt(text) for text in (faint, faint, COMPLAINT)] == [True, False, True]


def test_a_subagent_is_not_asked_and_nor_is_anybody_once_it_is_switched_off(repo):
    assert repo.session().hook("UserPromptSubmit", prompt=COMPLAINT, agent_id="explorer") == ""
    paths.config_file().write_text("[model]\nenabled = false\n[rules]\nask = false\n")
    assert repo.session().prompt(COMPLAINT) == ""


def test_no_stored_text_passes_for_the_request(repo):
    repo.cli("remember", "Always call `remember` after a zeppelin deploy")
    repo.cli("remember", "The zeppelin deploy script wraps `remember` in a retry")
    told = repo.session().start(), repo.session().prompt("How does the zeppelin deploy script retry?")
    assert all("zeppelin" in text and ASKS not in text for text in told)


def test_the_user_is_told_once_what_was_saved_and_the_undo_works(repo):
    notice = say(repo, "Fix the cart. Never use yarn here.")
    assert "“Never use yarn here.”" in notice and "\n" not in notice
    assert say(repo, "never use yarn") == ""
    repo.cli(*notice.rpartition("sapwood ")[2].split())
    assert say(repo, "Never use yarn here.") == "" and facts(repo) == []


def test_the_notice_of_a_replacement_names_the_fact_that_it_replaced(repo):
    say(repo, "Always indent with tabs.")
    notice = say(repo, "From now on, use spaces.")
    [rule] = [each for each in repo.json("list") if each["kind"] != "session"]
    assert rule["text"] == "From now on, use spaces." and notice.endswith(rule["id"][:8])


@pytest.mark.parametrize(
    "words",
    [
        "Forget what I said about yarn.",
        "The rule about yarn no longer applies",
        "OK, scrap the yarn rule",
        "You can use yarn again.",
        "Ignore what I said about yarn",
    ],
)
def test_a_rule_is_withdrawn_in_chat_on_every_branch_and_can_be_said_again(repo, words):
    repo.cli("remember", "Never use yarn here.")
    repo.cli("remember", "Never push to main.")
    repo.git("switch", "-qc", "feature")
    repo.cli("remember", "Never use yarn here.", "--branch", "feature")
    assert "withdrew “Never use yarn here.”" in say(repo, words)
    assert facts(repo) == facts(repo, "--branch", "main") == ["Never push to main."]
    say(repo, "Never use yarn here.")
    assert "Never use yarn here." in facts(repo)


def test_a_ban_is_lifted_with_its_alternative_but_not_with_another_ban(repo):
    for rule in ("Never use npm, use pnpm", "Never use sudo, and never amend"):
        repo.cli("remember", rule)
    say(repo, "You can use npm again. You can use sudo again.")
    assert facts(repo) == ["Never use sudo, and never amend"]


def test_words_that_do_not_plainly_withdraw_one_rule_withdraw_none(repo):
    rules = ["Never mock the database.", "Never reset the database.", "Never use console.log."]
    for rule in rules:
        repo.cli("remember", rule)
    session = repo.session()
    assert "`forget`" in session.prompt("Forget what I said about the database")
    session.prompt("Remove the console.log rule from the linter")
    session.prompt("Forget what I said about console.log for now")
    session.prompt("You can reset again")
    repo.drain()
    assert facts(repo) == rules


def test_a_rule_holds_on_every_branch_and_a_fact_about_the_code_stays_on_its_own(repo):
    repo.git("switch", "-qc", "feature")
    say(repo, "Never amend commits. Remember that the cart is cached in Redis.")
    repo.cli("remember", "Never run the seed script on this branch")
    repo.cli("remember", "Always sign tags", "--branch", "feature")
    assert len(facts(repo)) == 4
    assert facts(repo, "--branch", "main") == ["Never amend commits."]


def test_a_changed_name_is_a_conflict_and_two_bans_are_not(repo):
    for text in ("The staging database is called orion.", "The staging database is now called vega."):
        repo.cli("remember", text)
    for text in ("Never use yarn", "Never use bower", "Always reply in Spanish", "Never reply in French"):
        repo.cli("remember", text)
    [dispute] = repo.json("conflicts")
    assert dispute["reason"] == "the names differ" and "vega" in dispute["sides"][0]["text"]
    assert "vega" in repo.json("search", "staging database called orion")[0]["text"]
    repo.cli("remember", "Always reply in German")
    disputed = [line for line in repo.cli("brief").partition("Sapwood memory")[0].splitlines() if "disputes" in line]
    assert len(disputed) == 1 and "Spanish" in disputed[0]


def test_a_fact_is_checked_against_the_file_that_it_names_and_a_rule_is_not(repo):
    repo.commit({"lib/tax.py": "x\n"})
    say(repo, "Remember that the tax rules live in lib/tax.py. Never edit lib/tax.py by hand.")
    repo.commit({"lib/tax.py": "y\n"})
    assert repo.cli("brief").count("lib/tax.py has changed") == 1
    repo.git("rm", "-q", "lib/tax.py")
    brief = repo.cli("brief")
    assert "tax rules" not in brief and "Never edit" in brief


def transcript(repo, *records):
    common = {"sessionId": "old", "cwd": str(repo.root), "gitBranch": "main", "parentUuid": None}
    lines = [{**common, **record, "timestamp": iso_time(1.7e9 + at)} for at, record in enumerate(records)]
    Repo(repo.root.parent).write({"old.jsonl": "".join(json.dumps(line) + "\n" for line in lines)})
    return repo.root.parent / "old.jsonl"


def typed(content):
    return {"type": "user", "message": {"content": content}}


def failed(tool, output):
    call = {"type": "tool_use", "id": "t", "name": tool, "input": {"command": "yarn"}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": True}
    return {"type": "assistant", "message": {"content": [call]}}, typed([result])


def queued(text, **fields):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": text, **fields}}


def test_backfill_reads_mid_turn_and_refusal_words_and_keeps_doubtful_ones_as_suggestions(repo, ws, home):
    refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    file = transcript(
        repo,
        typed("Add zod"),
        *failed("Bash", refusal + "Never use yarn in this repo."),
        *failed("Bash", f"Exit code 1\n{refusal}Never use git in this repo."),
        *failed("mcp__web__get", refusal + "Never use tests in this repo."),
        queued(COMPLAINT, commandMode="prompt"),
        queued("I hate okapi comments", commandMode="prompt"),
        queued("I prefer quagga names", commandMode="prompt"),
        queued("Never use lint in this repo.", commandMode="task-notification"),
    )
    assert repo.json("backfill", file)["suggestions"] == 3
    assert facts(repo) == ["Never use yarn in this repo."]
    quagga, okapi, signing = suggestions.waiting(ws)

    rule = suggestions.accept(ws, signing.id[:6], 2e9, "Never add a Co-Authored-By trailer.")
    suggestions.drop(ws, okapi.id[:6])
    assert suggestions.waiting(ws) == [quagga]
    assert f"- [{rule.id[:8]}] “Never add a Co-Authored-By trailer.”" in repo.cli("brief")
    assert COMPLAINT in repo.cli("show", rule.id)

    repo.cli("forget", "--matching", "quagga", "--yes")
    assert suggestions.waiting(ws) == [] and files_holding(home, "quagga") == []
