"""What each page shows."""

from __future__ import annotations

import time
from typing import Any

from sapwood.errors import InvalidInput
from sapwood.health.status import counts
from sapwood.history.ask import Question, ask, why_empty
from sapwood.learn import usage
from sapwood.manage import branch_tree, previews
from sapwood.manage import conflicts as disputes
from sapwood.manage.homes import holding
from sapwood.manage.rules import listed, suggested
from sapwood.model import DOC, FACT_KINDS, KINDS, Hit, Memory, Reply
from sapwood.recall import explain
from sapwood.recall.brief import brief
from sapwood.recall.listing import newest
from sapwood.recall.search import find_with_personal, scope_of
from sapwood.store import team_files
from sapwood.store.memories import Memories
from sapwood.team import folder
from sapwood.team.outdated import outdated, replaced_by
from sapwood.team.share import shared_ids
from sapwood.web import activity, chart
from sapwood.web.forms import Fields
from sapwood.workspace import Workspace, personal_facts

Page = tuple[str, dict[str, Any]]  # a template and its values

PAGE_SIZE = 50
_LAST_PAGE = 2000
_DIFF_ROWS = 200


def home(ws: Workspace, fields: Fields) -> Page:
    now = time.time()
    return "home.html", {
        **live(ws, fields)[1],
        "counts": counts(ws.memories),
        "hints": usage.totals(ws.db),
        "chart": chart.layout(usage.by_day(ws.db), now),
        "brief": (brief(ws, now) if ws.is_on else Reply()).text,
    }


def live(ws: Workspace, fields: Fields) -> Page:
    return "_activity.html", {"activity": activity.recent(ws)}


def memories(ws: Workspace, fields: Fields) -> Page:
    query, kind, path, number = fields["q"].strip(), fields["kind"], fields["path"].strip(), _page_number(fields)
    if kind and kind not in KINDS:
        raise InvalidInput(f"{kind!r} is not a kind. Choose from {', '.join(KINDS)}.")
    kinds, end = (kind,) if kind else KINDS, number * PAGE_SIZE
    if query:
        hits = find_with_personal(ws, query, end + 1, kinds, path or None)
    else:  # a project has far more doc sections than lessons, so they come last
        every = sorted([*newest(ws, kinds), *personal_facts(ws)], key=lambda memory: memory.kind == DOC)
        scope = scope_of(ws, kinds, path)
        hits = [Hit(memory, 0.0) for memory in every if memory.kind in kinds and scope.holds(memory.path)]
    return "memories.html", {
        "filters": {"q": query, "kind": kind, "path": path},
        "kinds": KINDS,
        "hits": hits[end - PAGE_SIZE : end],
        "page": number,
        "has_more": len(hits) > end,
    }


def memory(ws: Workspace, fields: Fields) -> Page:
    now = time.time()
    with holding(ws, fields["id"]) as owner:
        found = owner.memories.resolve(fields["id"])
        reasons, forgetting = explain.explain(owner, found, now), previews.forgetting(owner, found.id)
        overridden = _overridden(owner, [found]).get(found.id)
    is_own_file = not team_files.own_files(ws.db).isdisjoint(folder.read(ws.root).live(found.id))
    return "memory.html", {
        "memory": found,
        "details": explain.details(found, now),
        "evidence": explain.grounds(found, now),
        "reasons": reasons,
        "overridden": overridden,
        "forgetting": forgetting,
        "is_global": owner is not ws,
        "is_own_file": is_own_file,
        "outdated": replaced_by(ws, found),
        "is_fact": found.kind in FACT_KINDS,
        "is_shared": bool(shared_ids(ws, [found.id])),
    }


def rules(ws: Workspace, fields: Fields) -> Page:
    return "rules.html", {"listed": listed(ws), "suggested": suggested(ws), "stops_calls": ws.config.rules_stop}


def history(ws: Workspace, fields: Fields) -> Page:
    filters = {name: fields[name].strip() for name in ("q", "since", "file", "session", "all")}
    question = Question(filters["q"], filters["since"], filters["file"], filters["session"], bool(filters["all"]))
    number = _page_number(fields)
    end = number * PAGE_SIZE
    results, problems = ask(ws, question, None if question.reads_a_session else end + 1, time.time())
    if question.reads_a_session:
        results.reverse()
    return "history.html", {
        "filters": filters,
        "question": question,
        "results": results[end - PAGE_SIZE : end],
        "problems": problems,
        "nothing": why_empty(ws, question),
        "own_project": ws.project.id,
        "page": number,
        "has_more": len(results) > end,
    }


def conflicts(ws: Workspace, fields: Fields) -> Page:
    return "conflicts.html", unsettled(ws)


def unsettled(ws: Workspace) -> dict[str, list[Any]]:
    """All that waits for the user on the page of conflicts."""
    return {
        "disputes": disputes.conflicts(ws),
        "global_disputes": disputes.disputes(personal_facts(ws)),
        "outdated": outdated(ws),
    }


def branches(ws: Workspace, fields: Fields) -> Page:
    tree = branch_tree.tree(ws)
    changed = sorted(branch_tree.diff(ws, ws.memories.branch).signed(), key=lambda change: change[1].kind == DOC)
    chosen = next(summary for summary in tree if summary.current)
    bases = list(ws.memories.view().names.values())[1:]
    return "branches.html", {
        "tree": list(branch_tree.drawn(tree)),
        "chosen": chosen,
        "targets": bases,
        "changed": changed,
        "most_rows": _DIFF_ROWS,
        "overridden": _overridden(ws, [memory for sign, memory in changed[:_DIFF_ROWS] if sign == "~"]),
        "checkpoints": [(each, previews.rolling_back(ws, each)) for each in reversed(chosen.checkpoints)],
    }


def _page_number(fields: Fields) -> int:
    number = fields["page"] or "1"
    if not (number.isdecimal() and len(number) < 5 and 1 <= int(number) <= _LAST_PAGE):
        raise InvalidInput(f"The page must be a number from 1 to {_LAST_PAGE}.")
    return int(number)


def _overridden(ws: Workspace, shown: list[Memory]) -> dict[str, Memory]:
    """By id, what the branch's parent says in other words."""
    texts = {memory.id: memory.text for memory in shown}
    bases = list(ws.memories.view().names)[1:]
    inherited = Memories(ws.db, bases[0]).get_many(texts) if bases else []
    return {memory.id: memory for memory in inherited if memory.text != texts[memory.id]}


PAGES = {
    "/": home,
    "/activity": live,
    "/memories": memories,
    "/memory": memory,
    "/rules": rules,
    "/history": history,
    "/conflicts": conflicts,
    "/branches": branches,
}
