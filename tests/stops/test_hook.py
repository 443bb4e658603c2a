"""The hook before a tool, through the real relay."""

import json
import os
import signal
import subprocess
import time

import pytest

from sapwood import paths
from sapwood.runtime import client, error_log, queue
from sapwood.stops import cues, log
from sapwood.version import VERSION
from sapwood_hooks.cues import clears
from support import RELAY, Repo, files_holding, keep_worker_down, wait_until

NPM = "Never use npm, use pnpm"
LINT = "Run `make lint` before every commit"


@pytest.fixture(params=["warm", "cold"])
def settle(request):
    """Call it after each change: it leaves the worker up or down, and lets the next call leave cues behind."""

    def settle():
        if request.param == "warm":
            client.ensure_worker()
        else:
            keep_worker_down()
        time.sleep(2 * cues.SETTLED_NANOSECONDS / 1e9)

    return settle


def stops(repo, command="npm install"):
    """In a new session, after a harmless call that may have left cues."""
    session = repo.session()
    assert session.refusal("ls") == ""
    return session.refusal(command)


def test_a_stop_quotes_the_rule_and_a_repeat_goes_through(repo, settle):
    repo.cli("remember", NPM)
    settle()
    session = repo.session()
    reason = session.refusal("npm install")
    assert NPM in reason and "Use `pnpm` instead" in reason
    assert [session.refusal(command) for command in ("pnpm install", "npm  install", "npm install")] == [""] * 3
    assert session.refusal("npm test") and repo.session().refusal("npm install")
    [rule] = repo.json("rules")["rules"]
    assert (rule["scope"], rule["check"]["forbid_command"]) == ("project", ["npm"])
    assert (rule["stops"], rule["overridden"]) == (3, 1)
    assert error_log.since(0) == []


def test_a_change_to_the_rules_acts_at_the_next_call(repo, settle):
    def after(*command):
        repo.cli(*command)
        settle()
        return [bool(stops(repo, each)) for each in ("yarn add zod", "npm install")]

    assert after("remember", "Prices are in cents") == [False, False]
    assert after("remember", NPM) == [False, True]
    id = repo.json("rules")["rules"][0]["id"]
    assert after("edit", id, "Never use yarn") == [True, False]
    assert after("off") == [False, False]
    assert after("on") == [True, False]
    assert after("forget", id) == [False, False]
    assert after("remember", "--global", "Never use npm") == [False, True]


def test_a_branch_rule_follows_the_checkout(repo, settle):
    repo.git("switch", "-qc", "feature")
    repo.cli("remember", "Never use npm on this branch")
    repo.git("switch", "-q", "main")
    settle()
    assert not stops(repo)
    repo.git("switch", "-q", "feature")
    assert stops(repo)


def test_a_rule_said_in_chat_acts_until_it_is_withdrawn(repo):
    for prompt, is_stopped in (("Never use yarn in this repo.", True), ("You can use yarn again.", False)):
        repo.session().prompt(prompt)
        repo.drain()
        assert bool(stops(repo, "yarn")) == is_stopped


def test_a_global_rule_acts_in_a_project_without_a_database(repo, tmp_path, settle):
    repo.cli("remember", "--global", NPM)
    settle()
    assert stops(Repo.create(tmp_path / "other"))


def test_a_harmless_call_loads_nothing_of_the_library(tmp_path):
    repo = Repo.create(tmp_path / "my shöp")
    repo.cli("remember", NPM)
    session = repo.session()
    keep_worker_down()
    time.sleep(2 * cues.SETTLED_NANOSECONDS / 1e9)
    session.refusal("ls")

    def loads_library(command):
        payload = session.payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
        traced = [RELAY[0], "-X", "importtime", *RELAY[1:], "claude", "PreToolUse"]
        return b"sapwood.capture" in subprocess.run(traced, input=payload, capture_output=True).stderr

    assert [loads_library(command) for command in ("pnpm install", "cd web\nnpm install")] == [False, True]


def test_the_worker_renews_the_cues_after_it_has_learned(repo, home):
    repo.cli("remember", NPM)
    repo.drain()
    session = repo.session()
    payload = session.payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})

    def is_cleared():
        return clears(payload, bytes(home), VERSION.encode())

    wait_until(lambda: session.refusal("ls") or is_cleared())
    repo.cli("remember", "Never use yarn")
    assert not is_cleared()
    wait_until(lambda: session.shell("ls") or time.sleep(1) or is_cleared())


def test_a_rollback_and_a_masked_word_reach_a_worker_that_has_read_the_rules(repo):
    repo.cli("remember", "No deploys", "--forbid-command", "quokka deploy")
    repo.cli("branch", "checkpoint")
    repo.cli("remember", NPM)
    repo.drain()
    assert stops(repo) and stops(repo, "quokka deploy")
    repo.cli("branch", "rollback")
    assert not stops(repo) and stops(repo, "quokka deploy")
    repo.cli("forget", "--matching", "quokka", "--yes")
    assert not stops(repo, "quokka deploy")


def test_a_pass_counts_at_once_and_an_edit_undoes_it(repo, settle):
    repo.cli("remember", LINT)
    settle()
    session, commit = repo.session(), "git commit -m done"
    assert "`make lint` must have passed" in session.refusal(commit)
    session.shell("make lint", 0, "clean")
    assert session.refusal(commit) == ""
    session.edit("app.py", "shop", "store")
    assert session.refusal(commit), "it is no repeat of the first stop"
    assert session.refusal(commit) == ""


def test_a_late_worker_neither_counts_a_stop_twice_nor_revives_a_pass(repo):
    repo.cli("remember", LINT)
    repo.drain()
    session, pid = repo.session(), client.worker_pid()
    os.kill(pid, signal.SIGSTOP)
    try:
        session.shell("make lint", 0, "clean")
        session.edit("app.py", "shop", "store")
        assert session.refusal("git commit -m one")
    finally:
        os.kill(pid, signal.SIGCONT)
    repo.drain()
    assert session.refusal("git commit -m two")
    assert [(rule["stops"], rule["overridden"]) for rule in repo.json("rules")["rules"]] == [(2, 0)]


def test_a_check_that_keeps_being_overridden_goes_quiet_until_it_is_accepted(repo):
    repo.cli("remember", NPM)
    session = repo.session()
    for number in range(log.QUIET_AFTER):
        assert session.refusal(f"npm install p{number}") and not session.refusal(f"npm install p{number}")
    assert not stops(repo)
    [quiet] = repo.json("status")["rules"]["quiet"]
    assert "quiet" in repo.cli("status") and "quiet" in repo.cli("rules")
    repo.cli("rules", "accept", quiet["id"])
    assert stops(repo)


def test_only_the_user_can_switch_checks_off(repo, settle):
    repo.cli("remember", NPM)
    repo.write({".sapwood/config.toml": "rules.stop = false\n"})
    settle()
    assert stops(repo)
    paths.config_file().write_text("rules.stop = false\nmodel.enabled = false\n")
    settle()
    assert not stops(repo)
    paths.config_file().write_text("model.enabled = false\n")
    assert stops(repo)


def test_it_fails_open(repo, ws):
    repo.cli("remember", NPM)
    keep_worker_down()
    assert repo.session().raw("PreToolUse", b'{"cwd": ') == {}
    (ws.project.folder / "stops.jsonl").mkdir()
    assert not stops(repo), "a stop that cannot be logged could not be overridden"
    assert len(error_log.since(0)) == 2


def test_a_planned_call_is_not_stored_and_forget_reaches_the_rest(repo, home):
    repo.cli("remember", "No deploys", "--forbid-command", "quokka deploy")
    keep_worker_down()
    time.sleep(2 * cues.SETTLED_NANOSECONDS / 1e9)
    assert repo.session().refusal("quokka deploy wombat")
    assert queue.waiting() == files_holding(home, "wombat") == []
    repo.session().shell("quokka build", 0, "built")
    assert len(files_holding(paths.run_dir(), "quokka")) == 2
    repo.cli("forget", "--matching", "quokka", "--yes")
    assert files_holding(home, "quokka") == []


def claude_like(tool, **arguments):
    return {"session_id": "s", "tool_name": tool, "tool_input": arguments}


def opencode(tool, **arguments):
    return {"input": {"tool": tool, "sessionID": "s", "args": arguments}}


PATCH = "*** Begin Patch\n*** Update File: generated/a.py\n@@\n-1\n+2\n*** End Patch\n"
MOVE = PATCH.replace("@@", "*** Move to: a.py\n@@")
FILE = "generated/a.py"


@pytest.mark.parametrize(
    ("host", "event", "calls", "verdict"),
    [
        (
            "claude",
            "PreToolUse",
            [claude_like("Write", file_path=FILE, content="x"), claude_like("NotebookEdit", notebook_path=FILE)],
            ("hookSpecificOutput", "permissionDecision"),
        ),
        (
            "codex",
            "PreToolUse",
            [
                claude_like("apply_patch", command=PATCH),
                claude_like("Bash", command=f"apply_patch <<'E'\n{PATCH}E"),
                claude_like("apply_patch", command=MOVE),
                claude_like("Bash", command=f"apply_patch <<'E'\n{MOVE}E"),
            ],
            ("hookSpecificOutput", "permissionDecision"),
        ),
        (
            "gemini",
            "BeforeTool",
            [
                claude_like("replace", file_path=FILE),
                claude_like("run_shell_command", command="rm a", dir_path="generated"),
            ],
            ("decision",),
        ),
        (
            "copilot",
            "preToolUse",
            [
                {"sessionId": "s", "toolName": "edit", "toolArgs": json.dumps({"path": FILE})},
                {"sessionId": "s", "toolName": "apply_patch", "toolArgs": json.dumps({"input": MOVE})},
            ],
            ("permissionDecision",),
        ),
        (
            "opencode",
            "tool.execute.before",
            [opencode("edit", filePath=FILE), opencode("patch", patchText=PATCH), opencode("patch", patchText=MOVE)],
            ("decision",),
        ),
    ],
)
def test_each_host_is_refused_in_its_own_words(repo, host, event, calls, verdict):
    repo.cli("remember", "Never edit generated/")
    for call in calls:
        payload = json.dumps({**call, "cwd": str(repo.root)}).encode()
        answer = json.loads(
            subprocess.run([*RELAY, host, event], input=payload, capture_output=True, check=True).stdout
        )
        assert "Never edit generated/" in json.dumps(answer)
        for key in verdict:
            answer = answer[key]
        assert answer == "deny"


def test_cursor_running_claudes_plugin_gets_json_and_no_stop(repo):
    repo.cli("remember", NPM)
    payload = repo.session().payload("PreToolUse", **claude_like("Bash", command="npm i"), cursor_version="2.0")
    assert subprocess.run([*RELAY, "claude", "PreToolUse"], input=payload, capture_output=True).stdout == b"{}"
