"""What it costs to keep docs in sync, without the embedder: importing, checking, noticing an edit, and idling.

python benchmarks/sync.py CORPUS [--copies 1]
"""

import argparse
import os
import shutil
import statistics
import time
from pathlib import Path

from rig import throwaway_repo
from sapwood import paths
from sapwood.docs import sync
from sapwood.files import write_atomic
from sapwood.recall.search import find
from sapwood.workspace import open_workspace
from sapwood_worker.watcher import Watcher

ROUNDS = 9
IDLE_SECONDS = 10


def cpu(step, rounds=ROUNDS):
    """The median CPU seconds of a step, with the processes that it waits for."""
    spent = []
    for _ in range(rounds):
        before = time.process_time() + sum(os.times()[2:4])
        step()
        spent.append(time.process_time() + sum(os.times()[2:4]) - before)
    return statistics.median(spent)


def idle_share(ws):
    watcher = Watcher(lambda root: None)
    watcher.follow(ws)
    time.sleep(3)
    share = cpu(lambda: time.sleep(IDLE_SECONDS), 1) / IDLE_SECONDS
    watcher.close()
    return share


def edit_delay(repo, ws, number):
    """Seconds from saving a file until the worker has made its new word searchable."""
    word, began = f"quokka{'x' * number}z", time.perf_counter()
    repo.write({"docs/edited.md": f"# Edited\n\nThe {word} pipeline.\n"})
    while not any(word in hit.memory.text for hit in find(ws, word, 1)):
        time.sleep(0.02)
    delay = time.perf_counter() - began
    time.sleep(0.5)
    return delay


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder of Markdown")
    parser.add_argument("--copies", type=int, default=1, help="how many times to put it in the project")
    options = parser.parse_args()
    with throwaway_repo() as repo:
        write_atomic(paths.config_file(), b"[model]\nenabled = false\n")
        for copy in range(options.copies):
            for file in options.corpus.rglob("*.md"):
                target = repo.root / "docs" / str(copy) / file.relative_to(options.corpus)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
        with open_workspace(repo.root) as ws:
            first = cpu(lambda: sync.reconcile(ws), 1)
            files = sync.reconcile(ws).files
            print(f"{len(files):,} files, {sum(file.kept for file in files):,} sections")
            print(f"first sync              {first:6.2f} s of CPU")
            check = cpu(lambda: sync.reconcile(ws))
            print(f"sync with no change     {check * 1000:6.0f} ms of CPU, 1/{first / check:.0f} of the first")
            print(f"idle watcher            {idle_share(ws):7.2%} of a core")
            repo.drain()
            again, start = cpu(lambda: repo.cli("import", "docs")), cpu(lambda: repo.cli("--version"))
            print(f"unchanged `import docs` {again:6.2f} s of CPU, {again / start:.1f} times `sapwood --version`")
            delays = [edit_delay(repo, ws, number) for number in range(ROUNDS)]
            print(f"edit to searchable      {statistics.median(delays):6.2f} s, at worst {max(delays):.2f} s")


if __name__ == "__main__":
    main()
