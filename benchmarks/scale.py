"""Hooks, search and import at ten times the size, as ratios to the base size in the same run.

python benchmarks/scale.py [--sections 3000]
"""

import argparse
import random
import statistics
import time

from rig import Hooks, against_bare, drain_backlog, phrase, populate, throwaway_repo, timed
from sapwood.manage.remember import remember
from sapwood.workspace import open_workspace
from support import SAPWOOD


def add_branches(repo, count, chance):
    repo.commit({"CHANGES": "docs"})
    for number in range(count):
        repo.git("switch", "-qc", f"feature/{number}", "main")
        repo.commit({f"feature{number}.py": "x = 1\n"})
        with open_workspace(repo.root) as ws:
            remember(ws, phrase(chance, 15), None, None, None, time.time())


def measure(sections, events, branches):
    """Times in seconds for the import, and otherwise in bare Python starts, which evens out the machine's drift."""
    chance = random.Random(4)
    with throwaway_repo() as repo:
        figures = {"import": populate(repo, sections)}
        for _ in range(10):
            drain_backlog(repo, events // 10, chance)
        add_branches(repo, branches, chance)
        hooks = Hooks(repo)
        repo.cli("search", "load the model")
        repo.drain()
        for name, step, rounds in (
            ("tool hook", hooks.tool, 100),
            ("prompt hook", hooks.prompt, 100),
            ("session start, worker up", hooks.start, 100),
            ("search", lambda: timed([*SAPWOOD, "search", phrase(chance, 8)], folder=repo.root)[0], 30),
            ("session start, worker down", hooks.cold_start, 15),
            ("the same, no brief prepared", hooks.unprepared_start, 15),
        ):
            times, bare = against_bare(step, rounds)
            figures[name] = statistics.median(times) / bare
        return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sections", type=int, default=3000, help="the base size")
    sections = parser.parse_args().sections
    base, large = measure(sections, 10_000, 20), measure(10 * sections, 100_000, 200)
    for name in base:
        print(f"{name:28} {base[name]:7.2f} {large[name]:7.2f}  {large[name] / base[name]:5.2f} times")


if __name__ == "__main__":
    main()
