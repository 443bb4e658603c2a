"""Replay people's histories once for each mechanism of the learner, with that mechanism taken away.

    python benchmarks/ablation.py FOLDER [PROJECT…]

FOLDER is as for replay.py. Only commands and edits are replayed, a minute apart for each session, so nothing fades.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import json
import sys
from collections import Counter
from pathlib import Path
from unittest import mock

import replay
from sapwood.learn import tool_calls
from sapwood.lessons import weighing, wording
from sapwood.model import Reply
from sapwood.shell import outcome, signature
from sapwood.store.database import transaction

_errors_in, _tested = signature.errors_in, weighing._tested


def last_line(output, *, failed=True):
    """Whether it failed is judged as before. The cause is whatever comes last."""
    line = signature.readable(output).rpartition("\n")[2]
    return [signature._error(line, "other", line)] if _errors_in(output, failed=failed) else []


def best_session(mark, agreeing, episodes, routine):
    remedy = _tested(mark, agreeing, episodes, routine)
    return remedy._replace(score=min(remedy.score, max(each.finding.weight for each in agreeing)))


WITHOUT = {
    "Nothing": {},
    "Comparing the failing and the passing call": {"lessons.retries.between": lambda *_: []},
    "Choosing the cause among the lines": {"shell.outcome.errors_in": last_line},
    "Another command for the same goal": {
        "lessons.retries.other_command": lambda *_, **__: None,
        "lessons.retries.other_stage": lambda *_: None,
    },
    "Commands that only look around": {
        "shell.outcome._complaints": lambda *_: [],
        "shell.outcome._refusal": lambda *_: [],
    },
    "Carrying a fix to another name": {
        "recall.hint.carries_over": lambda *_: False,
        "recall.hint.lacks_a_dependency": lambda *_: False,
    },
    "Adding up sessions that agree": {"lessons.weighing._tested": best_session},
    "Testing a fix against the past": {
        "lessons.weighing._tested": lambda mark, agreeing, *_: _tested(mark, agreeing, agreeing, 0.0)
    },
    "Fitting a change to the call": {"lessons.wording.for_call": lambda steps, *_: wording.in_general(steps)},
    "Doubting a narrower or filtered retry": {
        "lessons.retries._is_narrower": lambda *_: False,
        "lessons.settling.is_filtered": lambda *_: False,
    },
}


def observe(ws, event):
    with transaction(ws.db):
        tool_calls.observe(ws, event)


def main():
    folder, names = Path(sys.argv[1]), sys.argv[2:]
    labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
    options = argparse.Namespace(one_day=True, briefs=False, hints=False, misses=False)
    replay.apply, replay.brief = observe, lambda *_: Reply()
    for mechanism, patches in WITHOUT.items():
        outcome._judge.cache_clear()
        with contextlib.ExitStack() as stack, contextlib.redirect_stdout(io.StringIO()):
            for target, stand_in in patches.items():
                stack.enter_context(mock.patch(f"sapwood.{target}", stand_in))
            results = [
                replay.replay(folder / f"{name}.jsonl.gz", labels[name]["errors"], options) for name in names or labels
            ]
        print(f"{mechanism:45}{replay.summary(sum(results, Counter()))}", flush=True)


if __name__ == "__main__":
    main()
