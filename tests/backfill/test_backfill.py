"""`sapwood backfill`, from outside."""

import json
import os
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hosts.samples import FIXTURES, mutated
from sapwood import paths
from sapwood.backfill import reading
from sapwood.backfill.find import find
from sapwood.backfill.learn import backfill
from sapwood.backfill.reading import BATCH_EVENTS
from sapwood.errors import SapwoodError
from sapwood.model import DAY, Event, iso_time
from sapwood.runtime import client, queue
from support import SAPWOOD, Repo, files_holding

ERROR = "Traceback (most recent call last):\nKeyError: 'LEDGER_PROFILE'"
FIX = "LEDGER_PROFILE=staging python3 build.py"
FIXING = [("python3 build.py", 1, ERROR), (FIX, 0, "built")]
YESTERDAY = time.time() // 1 - DAY
KEPT_AT = {
    "claude": ".claude/projects/-shop/s.jsonl",
    "codex": ".codex/sessions/2026/12/25/rollout-s.jsonl",
    "gemini": ".gemini/tmp/shop/chats/session-s.jsonl",
    "copilot": ".copilot/session-state/s/events.jsonl",
}


def keep(name, text):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def claude_transcript(session, cwd, commands, branch="main", began=YESTERDAY, reply=""):
    messages = [("user", "Get the build going")]
    for number, (command, exit_code, output) in enumerate(commands):
        call = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": command}}
        content = f"Exit code {exit_code}\n{output}" if exit_code else output
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": content, "is_error": bool(exit_code)}
        messages += [("assistant", [call]), ("user", [result])]
    messages.append(("assistant", reply))
    common = {"sessionId": session, "cwd": str(cwd), "gitBranch": branch}
    lines = (
        json.dumps({**common, "type": role, "message": {"content": content}, "timestamp": iso_time(began + step)})
        for step, (role, content) in enumerate(messages)
    )
    return keep(f".claude/projects/-shop/{session}.jsonl", "\n".join(lines) + "\n")


def lessons(repo):
    return repo.json("list", "--kind", "failure-mode")


def test_a_process_that_reads_ahead_gives_the_same_and_ends_with_the_run(ws, monkeypatch):
    for number in range(3):
        claude_transcript(f"s{number}", ws.root, FIXING * BATCH_EVENTS, reply="It builds.")
    transcripts = find(ws.place).transcripts
    in_process = list(reading.batches(ws, transcripts))
    monkeypatch.setattr(reading, "READ_AHEAD_BYTES", 0)
    others = psutil.Process().children()
    assert list(reading.batches(ws, transcripts)) == in_process and len(in_process) == 9

    with pytest.raises(SapwoodError, match="Run `sapwood backfill` again"):
        for _ in reading.batches(ws, transcripts * 50):
            for child in set(psutil.Process().children()) - set(others):
                child.kill()
    report = backfill(ws, transcripts)
    assert (len(report.sessions), report.turns, report.memories["failure-mode"]) == (3, 3, 1)
    assert psutil.Process().children() == others


def test_it_reads_all_four_hosts_once_and_a_dry_run_learns_nothing(repo):
    for host, name in KEPT_AT.items():
        keep(name, (FIXTURES / f"transcripts/{host}.jsonl").read_text().replace("/home/dev/shop", str(repo.root)))
    keep(".gemini/tmp/shop/.project_root", str(repo.root))

    assert "Would learn from 4 sessions" in repo.cli("backfill", "--dry-run")
    assert repo.json("list") == []
    assert repo.json("backfill", "--host", "codex")["sessions"] == 1
    assert set(repo.json("backfill")["events_by_host"]) == {"claude", "gemini", "copilot"}
    learned = repo.json("list")
    assert len(learned) == 4 and all("cart.py" in summary["text"] for summary in learned)

    again = repo.json("backfill")
    assert (again["events"], again["already_seen"], repo.json("list")) == (0, 4, learned)


def test_a_fix_keeps_its_time_is_redacted_and_reaches_the_next_session(repo, home):
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    path = claude_transcript(
        "old", repo.root, [("python3 build.py", 1, f"{secret}\n{ERROR}"), (f"{FIX} --token {secret}", 0, "")]
    )
    path.write_text(path.read_text() + '{"type": "novelty"}\nnot JSON\n')

    done = repo.run("backfill")

    assert "Skipped 2 unknown lines" in done.stdout and "Reading 1 transcript" in done.stderr
    assert [lesson["last_seen"] for lesson in lessons(repo)] == [iso_time(YESTERDAY + 2)]
    assert "LEDGER_PROFILE=staging" in repo.session().shell("python3 build.py", 1, ERROR)
    client.stop_worker()
    assert files_holding(home, secret) == []


def test_an_old_lesson_gets_its_full_time_before_it_fades(repo):
    claude_transcript("old", repo.root, FIXING, began=YESTERDAY - 90 * DAY)
    repo.cli("backfill")

    repo.cli("consolidate", "--now", iso_time(time.time() + 13 * DAY))
    assert len(lessons(repo)) == 1
    repo.cli("consolidate", "--now", iso_time(time.time() + 15 * DAY))
    assert lessons(repo) == []


def test_only_this_projects_sessions_are_read_in_any_worktree_or_subfolder(repo, tmp_path):
    other = Repo.create(tmp_path / "shop-two")
    repo.git("worktree", "add", "-q", tmp_path / "side", "-b", "side")
    for name, cwd in {"a": repo.root / "deleted", "b": tmp_path / "side", "c": other.root, "d": "/gone/shop"}.items():
        claude_transcript(name, cwd, FIXING)

    assert repo.json("backfill")["sessions"] == 2

    named = repo.json("backfill", Path.home() / ".claude")
    assert named["sessions"] == 1 and "another repository" in named["skipped_files"][0]


def test_a_session_stays_on_its_branch(repo):
    repo.git("branch", "topic")
    claude_transcript("old", repo.root, FIXING, "topic", began=time.time(), reply="It builds.")

    repo.cli("backfill")

    assert repo.json("list", "--kind", "session") == []
    assert len(repo.json("list", "--kind", "session", "--branch", "topic")) == 1


def test_the_lessons_of_a_branch_that_git_has_forgotten_reach_the_trunk(repo):
    edit = ("cat > app.py <<'EOF'\nimport os\nos.environ.setdefault('LEDGER_PROFILE', 'dev')\nEOF", 0, "")
    claude_transcript("old", repo.root, [FIXING[0], edit, ("python3 build.py", 0, "built")], "long-gone", reply="Ok.")

    repo.cli("backfill")

    assert [lesson["hits"] for lesson in lessons(repo)] == [1]
    assert repo.json("list", "--kind", "session") == []


def test_a_session_that_hooks_captured_is_not_counted_again_even_while_it_is_queued(repo, ws):
    live = repo.session("live")
    for command in FIXING:
        live.shell(*command)
    repo.drain()
    client.stop_worker()
    queue.put(
        Event("start", "claude", "queued", str(repo.root), "e", time.time(), project=ws.project.id, root=str(repo.root))
    )
    for session in ("live", "queued"):
        claude_transcript(session, repo.root, FIXING)

    assert repo.json("backfill")["already_seen"] == 2
    assert [lesson["hits"] for lesson in lessons(repo)] == [1]


def test_an_interrupted_backfill_goes_on_where_it_stopped(repo, ws):
    claude_transcript("long", repo.root, [(f"echo {number}", 0, "") for number in range(BATCH_EVENTS - 2)] + FIXING)

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        backfill(ws, find(ws.place).transcripts, on_read=interrupt)

    assert repo.json("backfill")["events"] == 1
    assert [lesson["hits"] for lesson in lessons(repo)] == [1]


def test_backfills_at_once_learn_each_event_once(repo):
    for number in range(5):
        claude_transcript(f"s{number}", repo.root, FIXING)
    repo.cli("list")

    runs = [subprocess.Popen([*SAPWOOD, "backfill", "--json"], cwd=repo.root, stdout=subprocess.PIPE) for _ in range(3)]

    assert sum(json.loads(run.communicate()[0])["events"] for run in runs) == 15
    assert [lesson["hits"] for lesson in lessons(repo)] == [5]


def test_what_was_forgotten_ignored_or_switched_off_is_not_learned(repo):
    claude_transcript("first", repo.root, FIXING)
    repo.cli("backfill")
    repo.cli("forget", "--all", "--yes")
    claude_transcript("second", repo.root, [("vault read", 1, "denied")])
    with paths.config_file().open("a") as config:
        config.write('[capture]\nignore_commands = ["vault *"]\n')

    assert repo.json("backfill")["events"] == 1
    assert lessons(repo) == []

    repo.cli("off")
    assert "sapwood on" in repo.run("backfill").stderr


def test_no_lesson_quotes_a_word_that_was_forgotten_before_its_transcript_was_read(repo):
    repo.cli("remember", "We use quokkalib")
    repo.cli("forget", "--matching", "quokkalib", "--yes")
    for module in ("quokkalib", "yaml"):
        failing = ("python3 build.py", 1, f"ModuleNotFoundError: No module named '{module}'")
        claude_transcript(module[:2], repo.root, [failing, (f"pip install {module}", 0, ""), (failing[0], 0, "built")])

    repo.cli("backfill")

    [lesson] = lessons(repo)
    assert "yaml" in lesson["text"] and "quokkalib" not in json.dumps(lesson)


def test_bad_arguments_are_refused_by_name(repo, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for arguments, said in {
        ("missing.jsonl",): "does not exist",
        ("app.py",): "not a transcript",
        (tmp_path / "pipe",): "not a transcript",
        ("--host", "cursor"): "Choose from claude",
    }.items():
        done = repo.run("backfill", *arguments)
        assert done.returncode and said in done.stderr


@settings(max_examples=100, suppress_health_check=list(HealthCheck))
@given(host=st.sampled_from(sorted(KEPT_AT)), data=st.data())
def test_no_damage_to_a_transcript_stops_the_backfill(ws, host, data):
    ws.db.executescript("DELETE FROM sessions; DELETE FROM backfilled; DELETE FROM applied")
    records = [json.loads(line) for line in (FIXTURES / f"transcripts/{host}.jsonl").read_text().splitlines()]
    path = keep("damaged.jsonl", "\n".join(map(json.dumps, data.draw(mutated(records)))))

    report = backfill(ws, find(ws.place, [path]).transcripts)

    assert (report.failed_events, report.skipped_files) == (0, [])
