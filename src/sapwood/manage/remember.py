"""Saves what somebody states, in the place of any earlier statement of it."""

from __future__ import annotations

from pathlib import Path

from sapwood.errors import InvalidInput, SapwoodError
from sapwood.facts import citations, placing
from sapwood.facts.identity import fact_id
from sapwood.facts.rule_words import is_for_all_projects
from sapwood.facts.standing import USER, Author, Scope, scope_of, signed
from sapwood.learn import cues
from sapwood.model import FACT_KINDS, REJECTED_APPROACH, REPO_FACT, Data, Memory
from sapwood.recall.indexing import wake_indexer
from sapwood.redact.patterns import PRIVATE, REDACTED, redact
from sapwood.stops.check import RuleCheck
from sapwood.store.database import transaction
from sapwood.text import one_line, printable
from sapwood.workspace import Workspace, open_personal

LONGEST_TEXT = 4000
LONGEST_KEY = 200


def remember(
    ws: Workspace,
    text: str,
    kind: str | None,
    key: str | None,
    file: str | Path | None,
    now: float,
    *,
    author: Author = USER,
    scope: Scope | None = None,
    data: Data | None = None,
    check: RuleCheck | None = None,
) -> Memory:
    """Save a fact, even one that was forgotten. It never fades.

    Without a `scope` the wording decides: a rule goes to the project, and a fact about the code to the branch.
    """
    kind, text, key = kind or REPO_FACT, checked_text(text), one_line(redact(printable(key or "")))
    if kind not in FACT_KINDS:
        raise InvalidInput(f"{kind!r} is not a kind that can be saved. Choose from: {', '.join(FACT_KINDS)}.")
    if len(key) > LONGEST_KEY:
        raise InvalidInput(f"The key is over {LONGEST_KEY} characters. Use a short name, such as 'package-manager'.")
    fact = Memory(fact_id(kind, key or text), kind, text, "manual", key, first_seen=now, last_seen=now, data=data or {})
    fact = signed(fact, author)
    if check and not check.is_empty:
        if kind not in (REPO_FACT, REJECTED_APPROACH):
            raise InvalidInput(f"A {kind} memory is not a rule, so it cannot have a check. Leave the kind out.")
        fact = fact._replace(data={**fact.data, "check": check.to_json()})
    if scope in ("project", "global") and kind in (REPO_FACT, REJECTED_APPROACH):
        fact = fact._replace(data={**fact.data, "rule": True})
    if scope is None:
        scope = scope_of(fact)
        if scope == "project" and _was_said_of_all_projects(author):
            scope = "global"
        if scope == "global" and (file or not ws.is_on):
            scope = "project"
    if scope == "global":
        return _remember_everywhere(ws, fact, file)
    fact = citations.cite(fact, ws.root, file) if file else placing.with_named_file(fact, ws.root)
    with transaction(ws.db):
        home = ws.shared if scope == "project" else ws.memories
        saved = placing.save(home, fact, revive=True, spread=scope == "project")
    wake_indexer(ws)
    return saved or fact


def _was_said_of_all_projects(author: Author) -> bool:
    """An agent's rewording may leave those words out. Among several sentences they may belong to another rule."""
    return author.standing == "asked" and is_for_all_projects(author.said) and len(cues.sentences(author.said)) == 1


def _remember_everywhere(ws: Workspace, fact: Memory, file: str | Path | None) -> Memory:
    if not ws.is_on:
        raise SapwoodError("Sapwood is off for this project, so it saves nothing for others. Run `sapwood on` first.")
    if file:
        raise InvalidInput("What holds in all projects cannot cite one project's file. Leave the file out.")
    with open_personal(create=True) as own, transaction(own.db):
        return placing.save(own.memories, fact, revive=True, spread=False) or fact


def checked_text(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise InvalidInput(
            f"The text has {len(text):,} characters and the limit is {LONGEST_TEXT:,}. "
            "Shorten it, or put it in a Markdown file and run `sapwood import`."
        )
    text = redact(printable(text)).strip()
    if not text.replace(REDACTED, "").replace(PRIVATE, "").strip():
        raise InvalidInput("There is nothing to remember: the text is empty, or is all secret or private.")
    return text
