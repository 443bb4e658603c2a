"""Hook and command times as multiples of a bare Python start, and the worker's memory.

python benchmarks/hooks.py [--sections 3000] [--turns 5000] [--rounds 60]
python benchmarks/hooks.py --load      # also the worker's throughput, and the slowest hooks of eight sessions
"""

import argparse
import random
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil

from rig import BARE, Hooks, add_turns, against_bare, drain_backlog, populate, throwaway_repo, timed, write_docs
from sapwood import paths
from sapwood.runtime import client
from support import SAPWOOD, wait_until


def report(name, times, bare, share=0.5):
    seconds = times[int(len(times) * share)]
    print(f"{name:58} {seconds / bare:5.2f}x  ({seconds * 1000:.1f} ms; bare {bare * 1000:.1f} ms)", flush=True)


def with_worker(hooks, rounds):
    report("before a tool", *against_bare(hooks.before_tool, rounds))
    for pause in (0.5, 0):
        report(f"before a tool, {pause} s after another", *after_a_tool(hooks, rounds // 2, pause))
    for name, measure in {
        "before a tool that mentions a rule's word": hooks.before_tool_with_cue,
        "after a tool": hooks.tool,
        "after a tool, with a hint": hooks.failing_tool,
        "after a tool, Codex": hooks.after_tool_in("codex", "PostToolUse"),
        "after a tool, Copilot": hooks.after_tool_in("copilot", "postToolUse"),
        "session start, worker up": hooks.start,
        "prompt hook": hooks.prompt,
    }.items():
        report(name, *against_bare(measure, rounds))
    for command in ("search", "search --kind doc", "history", "history --since yesterday"):
        report(f"sapwood {command}", *against_bare(partial(hooks.command, *command.split()), rounds // 2))


def without_worker(hooks, rounds):
    report("session start, worker down", *against_bare(hooks.cold_start, rounds // 5))
    report("session start, worker down, no brief prepared", *against_bare(hooks.unprepared_start, rounds // 5))
    report("before a tool, worker down", *against_bare(hooks.before_tool, rounds))
    report("before a tool with a rule's word, worker down", *against_bare(hooks.before_tool_with_cue, rounds // 5))


def after_a_tool(hooks, rounds, pause):
    """Learning from a call changes the database. A bare Python is timed after the same call and pause."""

    def after(measure):
        hooks.tool()
        time.sleep(pause)
        return measure()

    pairs = [(after(hooks.before_tool), after(lambda: timed(BARE)[0])) for _ in range(rounds)]
    return sorted(seconds for seconds, _ in pairs), statistics.median(bare for _, bare in pairs)


def eight_sessions(hooks, rounds):
    """Each session makes about five tool calls a second, which is many times what an agent does."""

    def session(number):
        chance = random.Random(number)
        return [time.sleep(chance.uniform(0, 0.4)) or hooks.tool(f"s{number}") for _ in range(rounds // 2)]

    bare = against_bare(hooks.tool, 50)[1]
    with ThreadPoolExecutor(8) as pool:
        times = sorted(seconds for each in pool.map(session, range(8)) for seconds in each)
    report("tool hook, 99th percentile, 8 sessions", times, bare, 0.99)


def during_import(hooks, sections):
    """The ratio is to a bare Python on the idle machine. Also returns the most memory that the worker used."""
    bare = against_bare(hooks.tool, 50)[1]
    write_docs(hooks.repo, "manual", sections, random.Random(3))
    script = '"$@" import manual && "$@" worker drain'
    times, peak = [], 0
    with subprocess.Popen(["sh", "-c", script, "sh", *SAPWOOD], cwd=hooks.repo.root, stdout=-3) as importing:
        while importing.poll() is None:
            times.append(hooks.tool())
            peak = max(peak, megabytes()) if len(times) % 10 == 0 else peak
            time.sleep(0.05)
    report(f"tool hook, 99th percentile, during an import ({len(times)} calls)", sorted(times), bare, 0.99)
    return peak


def megabytes():
    worker = psutil.Process(client.worker_pid())
    return sum(process.memory_info().rss for process in (worker, *worker.children())) / 2**20


def idle(seconds=5):
    paths.config_file().write_text("worker.release_seconds = 2")
    wait_until(lambda: not psutil.Process(client.worker_pid()).children(), 120)
    time.sleep(3)
    worker = psutil.Process(client.worker_pid())
    before = sum(worker.cpu_times()[:2])
    time.sleep(seconds)
    print(f"idle: {megabytes():.0f} MB resident, {(sum(worker.cpu_times()[:2]) - before) / seconds:.2%} of a core")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sections", type=int, default=3000)
    parser.add_argument("--turns", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--load", action="store_true")
    options = parser.parse_args()
    with throwaway_repo() as repo:
        populate(repo, options.sections)
        add_turns(repo, options.turns, random.Random(5))
        hooks = Hooks(repo)
        with_worker(hooks, options.rounds)
        print(f"in use: {megabytes():.0f} MB resident in the worker and its children")
        if options.load:
            eight_sessions(hooks, options.rounds)
        print(f"busy: {during_import(hooks, options.sections // 10):.0f} MB")
        idle()
        without_worker(hooks, options.rounds)
        if options.load:
            rates = [drain_backlog(repo, 5000, random.Random(seed)) for seed in range(3)]
            print(f"backlog: {statistics.median(rates):,.0f} events a second")


if __name__ == "__main__":
    main()
