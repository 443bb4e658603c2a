"""What the hook, scale and fault benchmarks share: a throwaway user, and a made-up project of a given size."""

import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np

from sapwood import projects
from sapwood.capture import prepared
from sapwood.docs.sync import import_paths
from sapwood.index.metrics import as_bytes, unpack
from sapwood.manage.remember import remember
from sapwood.model import Event, memory_id
from sapwood.model.turn import Turn
from sapwood.runtime import client, launch, queue
from sapwood.store import turn_vectors, turns, vectors
from sapwood.store.database import transaction
from sapwood.workspace import open_workspace

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import Repo, teach_lesson

# Python's own reference text, for English with natural word frequencies.
WORDS = re.findall(r"[A-Za-z]{2,}", " ".join(topics[name] for name in sorted(topics)))
BARE = [sys.executable, "-I", "-S", "-c", "pass"]
COMMAND = Path(sys.executable).with_name("sapwood")
FIXTURES = Path(__file__).parents[1] / "tests/hosts/fixtures"
TRANSCRIPT_BYTES = 4_000_000
SECTIONS_PER_FILE = 10
RULES = [
    "Never use npm, use pnpm",
    "Never amend commits",
    "Never force push",
    "Run `make lint` before every commit",
    *(f"Never run `deploy{letter} --now`" for letter in "abcdefghijklm"),
    *(f"Never edit gen{letter}/" for letter in "abcdefghijklm"),
]


@contextmanager
def throwaway_repo():
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    with tempfile.TemporaryDirectory(prefix="sapwood-") as folder:
        os.environ.update(HOME=folder, SAPWOOD_HOME=f"{folder}/data")
        Path(folder, ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        try:
            yield Repo.create(Path(folder, "shop"))
        finally:
            client.stop_worker()


def phrase(chance, words):
    start = chance.randrange(len(WORDS) - words)
    return " ".join(WORDS[start : start + words])


def write_docs(repo, folder, sections, chance):
    for file in range(sections // SECTIONS_PER_FILE):
        parts = (
            f"## {phrase(chance, 3)}\n\n{phrase(chance, 12)}. {phrase(chance, 12)}.\n\n"
            for _ in range(SECTIONS_PER_FILE)
        )
        repo.write({f"{folder}/{file // 50}/{file}.md": "".join(parts)})


def populate(repo, sections, facts=200):
    """Give the project docs, facts, rules and one lesson. Returns the seconds that importing and indexing took.

    The facts are embedded. A section's vector is a random mix of three facts' vectors, since embedding takes far longer
    than all the rest and goes by the token at any size.
    """
    chance = random.Random(1)
    teach_lesson(repo)
    with open_workspace(repo.root) as ws:
        for _ in range(facts):
            remember(ws, f"{phrase(chance, 8)} {phrase(chance, 8)}", None, None, None, time.time())
        for rule in RULES:
            remember(ws, rule, None, None, None, time.time())
        repo.drain()
        client.stop_worker()
        real = unpack([row.vector for row in vectors.after(ws.db, 0, facts)])
        mixes = real[np.random.default_rng(1).integers(len(real), size=(sections, 3))].sum(axis=1)
        mixes /= np.linalg.norm(mixes, axis=1, keepdims=True)
        write_docs(repo, "docs", sections, chance)
        began = time.perf_counter()
        import_paths(ws, [repo.root / "docs"])
        vectors.put(ws.db, zip(vectors.missing(ws.db), (mix.tobytes() for mix in mixes), strict=False))
    repo.drain()
    return time.perf_counter() - began


def add_turns(repo, total, chance):
    """A turn's vector is a random mix of three facts' vectors, as a section's is in `populate`."""
    client.stop_worker()
    with open_workspace(repo.root) as ws:
        with transaction(ws.db):
            for number in range(turns.count(ws.db), total):
                reply = ". ".join(phrase(chance, 15) for _ in range(10))
                place = memory_id(str(number)), f"session-{number // 5}", "claude", "main", time.time() - number
                turns.add(ws.db, Turn(*place, phrase(chance, 40), reply, (f"src/part{number % 300}.py",)))
            turns.index_keywords(ws.db)
        due = turns.numbered(ws.db, turn_vectors.due(ws.db, time.time()))
        real = unpack([row.vector for row in vectors.after(ws.db, 0, 200)])
        mixes = real[np.random.default_rng(total).integers(len(real), size=(len(due), 3))].sum(axis=1)
        turn_vectors.put(ws.db, zip(due, due.values(), map(as_bytes, mixes), strict=True))
    for command in ("search", "history"):
        repo.cli(command, "load the model")
    repo.drain()


def session_events(repo, chance, at, length=50):
    """One made-up session: mostly looking around and editing, with failing tests and one error that gets fixed."""
    module = f"lib{chance.randrange(150)}"
    steps = [{"type": "start", "text": "startup"}, {"type": "prompt", "text": phrase(chance, 30)}]
    for command, code, output in (
        ("pytest -q", 1, f"ModuleNotFoundError: No module named '{module}'"),
        (f"pip install {module}", 0, f"Successfully installed {module}"),
        ("pytest -q", 0, "12 passed in 0.31s"),
    ):
        steps.append({"type": "command", "command": command, "exit_code": code, "output": output})
    while len(steps) < length - 1:
        file, word = f"src/part{chance.randrange(300)}.py", chance.choice(WORDS)
        output = "\n".join(phrase(chance, 10) for _ in range(15))
        failure = f"{output}\nE   AssertionError\nFAILED tests/test_{word}.py::test_{word}"
        choices = [
            {"type": "command", "command": f"grep -rn {word} src | head -20", "exit_code": 0, "output": output},
            {"type": "command", "command": f"sed -n 1,80p {file}", "exit_code": 0, "output": output},
            {"type": "command", "command": f"pytest -q tests/test_{word}.py", "exit_code": 1, "output": failure},
            {"type": "command", "command": f"pytest -q tests/test_{word}.py", "exit_code": 0, "output": "3 passed"},
            {"type": "edit", "edits": ((file, phrase(chance, 10), phrase(chance, 12)),)},
        ]
        steps += chance.choices(choices, (3, 3, 1, 1, 2))
    steps.append({"type": "stop", "text": phrase(chance, 40)})
    place = {"project": projects.locate(repo.root).project.id, "root": str(repo.root), "cwd": str(repo.root)}
    shared = {"host": "claude", "session": uuid.uuid4().hex, "branch": repo.git("branch", "--show-current"), **place}
    return [Event(id=str(number), at=at + number, **step, **shared) for number, step in enumerate(steps)]


def drain_backlog(repo, count, chance):
    """Queue events while the worker is down, start it, and return how many it learns a second."""
    client.stop_worker()
    for _ in range(count // 50):
        for event in session_events(repo, chance, time.time() - 100):
            queue.put(event)
    last = queue.waiting()[-1]
    client.ensure_worker()
    left, began = len(queue.waiting()), time.perf_counter()
    while last.exists():
        time.sleep(0.01)
    rate = left / (time.perf_counter() - began)
    repo.drain()
    return rate


class Hooks:
    """Times whole hook commands as Claude Code runs them, each in turn with a bare Python."""

    def __init__(self, repo):
        self.repo, self.chance = repo, random.Random(2)
        plugin = repo.root.parent / "plugin"
        repo.cli("bundle", "claude", plugin)
        hooks = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]
        self.commands = {event: ["sh", "-c", groups[0]["hooks"][0]["command"]] for event, groups in hooks.items()}

    def call(self, event, session=None, **fields):
        return timed(self.commands[event], self.repo.session(session).payload(event, **fields), self.repo.root)

    def tool(self, session="tools"):
        response = {"stdout": "\n".join(phrase(self.chance, 10) for _ in range(20)), "stderr": ""}
        call = {"tool_name": "Bash", "tool_input": {"command": "git log -20"}, "tool_use_id": uuid.uuid4().hex}
        return self.call("PostToolUse", session, tool_response=response, **call)[0]

    def before_tool(self, command="git log -20"):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": uuid.uuid4().hex}
        seconds, told = self.call("PreToolUse", "tools", **call)
        assert not told
        return seconds

    def before_tool_with_cue(self):
        return self.before_tool("grep -r npm docs")

    def failing_tool(self):
        error = "Exit code 1\nError: Cannot find module './generated/client'"
        seconds, told = self.call(
            "PostToolUseFailure", tool_name="Bash", tool_input={"command": "npm test"}, error=error
        )
        assert b"codegen" in told
        return seconds

    def start(self):
        seconds, told = self.call("SessionStart", source="startup")
        assert told.count(b"\\n- [") >= 5
        return seconds

    def cold_start(self):
        client.stop_worker()
        launch.note_started()  # or the hook would back off from starting a worker, and save that time
        seconds = self.start()
        client.stop_worker()
        return seconds

    def unprepared_start(self):
        """As after a change to memory, settings or git while there was no worker."""
        client.stop_worker()
        prepared.drop_all()
        return self.cold_start()

    def prompt(self):
        return self.call("UserPromptSubmit", prompt=f"How does {phrase(self.chance, 12)} work?")[0]

    def command(self, name, *options):
        return timed([COMMAND, name, phrase(self.chance, 8), *options], folder=self.repo.root)[0]

    def after_tool_in(self, host, event):
        """What times a recorded call of this host, at the end of a long session made of copies of a recorded one."""
        transcript = self.repo.root.parent / f".copilot/session-state/{host}/events.jsonl"
        transcript.parent.mkdir(parents=True)
        recorded = (FIXTURES / f"transcripts/{host}.jsonl").read_text()
        transcript.write_text(recorded * (TRANSCRIPT_BYTES // len(recorded)))
        payload = json.loads((FIXTURES / f"payloads/{host}/{event}-shell.json").read_text())
        payload["cwd"] = str(self.repo.root)
        command = ["sh", "-c", self.commands["PostToolUse"][2].replace("claude PostToolUse", f"{host} {event}")]

        def measure():
            if host == "codex":
                payload.update(transcript_path=str(transcript), tool_use_id=uuid.uuid4().hex)
                item = {"type": "CommandExecution", "id": payload["tool_use_id"], "exit_code": 0}
                with transcript.open("a") as file:
                    print(json.dumps({"payload": {"item": item}}), file=file)
                    print(json.dumps({"payload": {"type": "function_call_output"}}), file=file)
            else:
                payload["sessionId"] = host
            return timed(command, json.dumps(payload).encode(), self.repo.root)[0]

        return measure


def timed(command, stdin=b"", folder=None):
    began = time.perf_counter()
    done = subprocess.run(command, input=stdin, cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - began, done.stdout


def against_bare(measure, rounds, pause=0.03):
    """The sorted times of `measure`, and the median of a bare Python started in turn with it."""
    times, bare = [], []
    for _ in range(rounds):
        time.sleep(pause)
        bare.append(timed(BARE)[0])
        times.append(measure())
    return sorted(times), statistics.median(bare)
