"""`sapwood show`."""

from __future__ import annotations

import time

from sapwood.cli.options import BranchOption, GlobalOption, IdArgument, JsonOption, ProjectOption, workspace_to_read
from sapwood.cli.output import print_json, say, styled
from sapwood.cli.results import whole_turns
from sapwood.history.ask import turn_named
from sapwood.manage.homes import holding
from sapwood.recall.explain import details, explain, grounds
from sapwood.recall.rank import score


def command(
    id: IdArgument,
    is_global: GlobalOption = False,
    project: ProjectOption = None,
    branch: BranchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show one memory, with its evidence and why it ranks as it does, or one turn of history."""
    now = time.time()
    with workspace_to_read(project, branch, is_global) as opened, holding(opened, id) as ws:
        if turn := turn_named(ws, id):
            if as_json:
                print_json(turn.to_json())
            else:
                print(whole_turns([turn]))
            return
        memory = ws.memories.resolve(id)
        sections = {"Evidence": grounds(memory, now), "Recall": explain(ws, memory, now)}
    if as_json:
        reasons = {"evidence": sections["Evidence"], "rank": sections["Recall"], "score": score(memory, now)}
        print_json({**memory.to_json(), **reasons, "data": dict(memory.data)})
        return
    say(memory.text + "\n")
    for name, value in details(memory, now).items():
        print(styled(f"{name:<11}", "dim"), end="")
        say(value)
    for title, lines in sections.items():
        if lines:
            print("\n" + styled(title, "bold"))
            say("\n".join(f"  {line}" for line in lines))
