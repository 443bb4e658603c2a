"""SIGKILL at random moments, under concurrent sessions, imports, promotions and erasures.

The tests run a short storm and benchmarks/faults.py a long one. The seed fixes the choices, not the scheduling.
"""

import itertools
import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from sapwood import paths
from sapwood.manage.remember import remember
from sapwood.model import DOC, REPO_FACT
from sapwood.runtime import client, launch, queue
from sapwood.workspace import open_workspace
from support import SAPWOOD, files_holding, wait_until, workers

SESSIONS, FILES, SECTIONS, PROMOTED = 8, 4, 6, 10
# Applying an event touches its session's row, so these count every application that was committed.
AUDIT = """
CREATE TABLE audit (session TEXT);
CREATE TRIGGER audit_first AFTER INSERT ON sessions BEGIN INSERT INTO audit VALUES (new.id); END;
CREATE TRIGGER audit_later AFTER UPDATE ON sessions BEGIN INSERT INTO audit VALUES (new.id); END;
"""


class Storm:
    def __init__(self, repo, seed):
        self.repo, self.seed = repo, seed
        self.sent, self.done = Counter(), Counter()
        self.over = threading.Event()
        self.erased = []

    def run(self, kills):
        """Returns counts of what happened. Fails an assertion if anything was lost, doubled, torn or left running."""
        with open_workspace(self.repo.root) as ws:
            ws.db.executescript(AUDIT)
        self.repo.cli("remember", "Prices are stored in cents")
        self.repo.drain()
        tasks = [self.session] * SESSIONS + [self.import_docs, self.promote, self.forget]
        with ThreadPoolExecutor(len(tasks)) as pool:
            running = [pool.submit(self.repeat, task, f"{self.seed}-{n}") for n, task in enumerate(tasks)]
            try:
                self.kill(kills, running)
            finally:
                self.over.set()
            for task in running:
                task.result()
        self.check()
        return {"events": self.sent.total(), **self.done}

    def repeat(self, task, name):
        chance = random.Random(name)
        for number in itertools.count():
            task(chance, f"{name}-{number}")
            if self.over.wait(chance.uniform(0, 1)):
                return

    def kill(self, kills, running):
        chance = random.Random(self.seed)
        while self.done["kills"] < kills and not any(task.done() for task in running):
            if not client.worker_pid():
                launch.spawn()
            if chance.random() < 0.8:
                client.ensure_worker()
            time.sleep(chance.uniform(0, 2.5))
            with suppress(psutil.NoSuchProcess):
                if pid := client.worker_pid():
                    worker = psutil.Process(pid)
                    victim = chance.choice([worker, chance.choice([worker, *worker.children()])])
                    victim.kill()
                    self.done.update(["kills", "kills of the worker" if victim is worker else "kills of a child"])

    def session(self, chance, name):
        session = self.repo.session(name)
        steps = [
            session.start,
            lambda: session.shell("npm test", 1, "Error: Cannot find module './generated/client'"),
            lambda: session.shell("npm run codegen"),
            lambda: session.shell("npm test", 0, "3 passing"),
            session.stop,
        ]
        for step in steps:
            step()
            self.sent[name] += 1
            self.over.wait(chance.uniform(0, 1.5))

    def interrupted(self, chance, *arguments):
        """Run a command, and half of the time kill it at a random moment of its usual running time."""
        with subprocess.Popen([*SAPWOOD, *arguments], cwd=self.repo.root, stdout=-3, stderr=-3) as command:
            with suppress(subprocess.TimeoutExpired):
                command.wait(chance.choice([None, chance.uniform(0.1, 1.5)]))
            command.kill()
        self.done["commands killed"] += command.returncode < 0
        return command.returncode

    def import_docs(self, chance, name):
        for file in range(FILES):
            text = "".join(f"## Part {part}\n\nEdition {name} of {file}.{part}\n\n" for part in range(SECTIONS))
            self.repo.write({"draft": text})
            (self.repo.root / "docs").mkdir(exist_ok=True)
            (self.repo.root / "draft").rename(self.repo.root / f"docs/{file}.md")
        self.interrupted(chance, "import", "docs")
        self.last_edition = name
        assert all(len(editions) == 1 and editions.total() == SECTIONS for editions in self.editions().values())
        self.done["imports"] += 1

    def editions(self):
        found = {}
        with open_workspace(self.repo.root) as ws:
            for section in ws.memories.all([DOC]):
                found.setdefault(section.path, Counter())[section.text.split()[1]] += 1
        return found

    def promote(self, chance, name):
        """Both branches go afterwards, or a long storm would leave ten thousand facts."""
        target = f"{name}-target"
        self.repo.cli("branch", "create", target)
        self.repo.cli("branch", "create", name)
        with open_workspace(self.repo.root, name) as ws:
            ids = [
                remember(ws, f"Queue {name}.{n} is durable", None, None, None, time.time()).id for n in range(PROMOTED)
            ]
        code = self.interrupted(chance, "branch", "promote", name, "--to", target)
        with open_workspace(self.repo.root, target) as ws:
            assert len(ws.memories.get_many(ids)) in ((PROMOTED,) if code == 0 else (0, PROMOTED))
        self.repo.cli("branch", "delete", name)
        self.repo.cli("branch", "delete", target)
        self.done["promotions"] += 1

    def forget(self, chance, name):
        word = "".join(chance.choices("bcdfghjklmnpqrstvwxz", k=14))
        id = self.repo.json("remember", f"The vault is called {word}")["id"]
        self.interrupted(chance, "forget", id)
        with open_workspace(self.repo.root) as ws:
            gone = ws.memories.get(id) is None
        self.erased += [word] * gone
        self.done["erasures"] += gone

    def check(self):
        self.repo.drain()
        assert queue.waiting() == queue.aside() == []
        with open_workspace(self.repo.root) as ws:
            assert Counter(session for (session,) in ws.db.execute("SELECT session FROM audit")) == self.sent
            assert ws.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert not any(word in fact.text for fact in ws.memories.all([REPO_FACT]) for word in self.erased)
        assert self.editions() == {f"docs/{file}.md": {self.last_edition: SECTIONS} for file in range(FILES)}
        assert [word for word in self.erased if files_holding(paths.data_dir(), word)] == []
        assert "cents" in self.repo.json("search", "which unit is used for money")[0]["text"]
        assert {check["name"]: check["state"] for check in self.repo.json("doctor")}["index"] == "ok"
        psutil.Process(client.worker_pid()).kill()
        wait_until(lambda: not workers())
