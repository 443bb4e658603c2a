"""What history finds, and what it costs.

python benchmarks/history.py questions FOLDER           # PROJECT.jsonl.gz files, and labels.json with their questions
python benchmarks/history.py scale                      # times at 0, 2,000 and 20,000 made-up turns
python benchmarks/history.py size SESSIONS.jsonl.gz     # the first 100 sessions, in the form that redaction.py reads
python benchmarks/history.py backfill TRANSCRIPT...     # copies of these, up to --megabytes
"""

import argparse
import gzip
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from rig import Hooks, add_turns, against_bare, drain_backlog, phrase, populate, throwaway_repo
from sapwood import paths
from sapwood.files import folder_size
from sapwood.history.ask import Question, ask
from sapwood.learn.apply import apply_batch
from sapwood.model import Edit, Event, iso_time
from sapwood.redact.events import sanitize
from sapwood.runtime import client
from sapwood.store import turns
from sapwood.workspace import open_workspace
from support import SAPWOOD

PARSE = "import json, sys\nfor name in sys.argv[1:]:\n    for line in open(name, 'rb'):\n        json.loads(line)"


def scale(_):
    chance = random.Random(5)
    with throwaway_repo() as repo:
        populate(repo, 3000)
        hooks = Hooks(repo)

        def query():
            with open_workspace(repo.root) as ws:
                began = time.perf_counter()
                ask(ws, Question(phrase(chance, 8)), None, time.time())
                return time.perf_counter() - began

        steps = {
            "history, whole command": (lambda: hooks.command("history"), 15),
            "history, the query alone": (query, 40),
            "search": (lambda: hooks.command("search"), 15),
            "tool hook": (hooks.tool, 40),
            "prompt hook": (hooks.prompt, 40),
            "session start": (hooks.start, 40),
        }
        for total in (0, 2000, 20_000):
            add_turns(repo, total, chance)
            print(f"{total:,} turns, in bare Python starts", flush=True)
            for name, (step, rounds) in steps.items():
                times, bare = against_bare(step, rounds)
                print(f"  {name:26} {statistics.median(times) / bare:6.2f}")
        print(f"{drain_backlog(repo, 3000, chance):,.0f} events a second")


def session_events(ws, session):
    base = Event("start", "claude", session["session"], str(ws.root), project=ws.project.id, root=str(ws.root))
    for number, step in enumerate([{"prompt": session["task"]}, *session["steps"]]):
        event = base._replace(id=str(number), at=time.time(), branch="main", agent=step.get("agent") or "")
        if step.get("prompt") and step.get("via") != "refusal":  # no hook fires for those
            yield event._replace(type="prompt", text=step["prompt"])
        elif "reply" in step:
            yield event._replace(type="stop", text=step["reply"])
        elif "edit" in step:
            yield event._replace(type="edit", edits=(Edit(step["edit"], step["old"], step["new"]),))
        elif step.get("command"):
            yield event._replace(type="command", **{name: step[name] for name in ("command", "output", "exit_code")})


def learn(ws, sessions):
    for session in sessions:
        events = list(filter(None, (sanitize(event, ws.config) for event in session_events(ws, session))))
        apply_batch(ws.db, ws.project, events, events.copy)


def questions(arguments):
    folder = arguments.files[0]
    for project, labels in json.loads((folder / "labels.json").read_text()).items():
        if labels.get("questions"):
            with gzip.open(folder / f"{project}.jsonl.gz") as file:
                print(project, dict(answered(map(json.loads, file), labels["questions"])), flush=True)


def answered(sessions, cases):
    tally = Counter()
    with throwaway_repo() as repo, open_workspace(repo.root) as ws:
        learn(ws, sessions)
        repo.cli("consolidate")
        repo.drain()
        for case in cases:
            found = ask(ws, Question(case["question"]), 20, time.time()).results
            is_right = [name in case["sessions"] for name in dict.fromkeys(each.turn.session for each in found)]
            is_shown = any(re.search(case["answer"], each.excerpt) for each in found[:5])
            tally.update(questions=1, first=sum(is_right[:1]), five=int(any(is_right[:5])), shown=int(is_shown))
    return tally


def bytes_after(sessions, config):
    """The project's folder once the worker has embedded everything, without and with a fresh backup."""
    with throwaway_repo() as repo:
        with open_workspace(repo.root) as ws:
            paths.config_file().write_text(config)
            learn(ws, sessions)
            count = turns.count(ws.db)
        repo.cli("consolidate")
        repo.drain()
        client.stop_worker()
        total = folder_size(ws.project.folder)
        return count, total - (ws.project.folder / "backup.db").stat().st_size, total


def size(arguments):
    with gzip.open(arguments.files[0]) as file:
        sessions = list(map(json.loads, islice(file, 100)))
    (count, *kept), (_, *without) = (bytes_after(sessions, f"capture.sessions = {on}") for on in ("true", "false"))
    live, backed_up = ((a - b) / 1e6 for a, b in zip(kept, without, strict=True))
    print(
        f"{len(sessions)} sessions, {count} turns: {live:.2f} MB more than with none; {backed_up:.2f} with the backup"
    )


def write_copies(files, folder, megabytes):
    """Each copy is a session of its own, a day ago."""
    folder.mkdir()
    day, written, number = iso_time(time.time() - 86400)[:10], 0, 0
    texts = [re.sub(r'("timestamp": ?")[\d-]{10}', rf"\g<1>{day}", file.read_text()) for file in files]
    while written < megabytes * 1e6:
        text = texts[number % len(texts)]
        own = re.sub(r"\b[0-9a-f]{8}(?=(?:-[0-9a-f]{4}){3}-)", f"{number:08x}", text)
        written += (folder / f"{number}.jsonl").write_text(own)
        number += 1


def cost(command, folder):
    """Seconds by the clock and of CPU, and the peak memory of its largest process in megabytes."""
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    memory = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, memory


def backfill(arguments):
    with throwaway_repo() as repo:
        folder = repo.root.parent / "transcripts"
        write_copies(arguments.files, folder, arguments.megabytes)
        parse = [sys.executable, "-c", PARSE, *folder.iterdir()]
        before = cost(parse, repo.root)[0]
        learning, cpu, memory = cost([*SAPWOOD, "backfill", folder], repo.root)
        client.stop_worker()
        parsing = (before + cost(parse, repo.root)[0]) / 2
        with open_workspace(repo.root) as ws:
            kept = turns.count(ws.db)
        print(
            f"Parsing {parsing:.1f} s, backfill {learning:.1f} s: {learning / parsing:.1f} times ({cpu:.1f} s of CPU)"
        )
        print(f"{memory:.0f} MB in the largest process, {kept:,} turns")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parts = {part.__name__: part for part in (questions, scale, size, backfill)}
    parser.add_argument("part", choices=parts)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--megabytes", type=int, default=200)
    arguments = parser.parse_args()
    if arguments.part != "scale" and not arguments.files:
        parser.error("name the files to read")
    parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
