"""The rules in force: the project's, and those in the person's own memory."""

from collections.abc import Sequence
from typing import NamedTuple

from sapwood.facts.claims import claim
from sapwood.facts.contradictions import contradictions, disagree
from sapwood.facts.identity import USER_SOURCES
from sapwood.facts.standing import Scope as Scope
from sapwood.facts.standing import is_rule, is_users, standing
from sapwood.model import Memory
from sapwood.store.branches import ROOT
from sapwood.store.fact_cache import derived
from sapwood.workspace import Workspace, personal_facts


class Rule(NamedTuple):
    memory: Memory
    scope: Scope
    is_disputed: bool = False  # a later rule has another number or name, and both may hold

    @property
    def is_users(self) -> bool:
        """Otherwise an agent saved it unasked, and it is told only as a record."""
        return is_users(self.memory)


def in_force(ws: Workspace) -> list[Rule]:
    """The project's rules and then the person's, each newest first. It only reads, so a hook may call it.

    A teammate's or an imported rule is not in force until the user accepts it. A project that is off has none.
    """
    rules = among(ws, personal_facts(ws)) if ws.is_on else []
    return [rule for rule in rules if not rule.is_disputed]


def among(ws: Workspace, personal: Sequence[Memory]) -> list[Rule]:
    """Of two rules that disagree the user's stands, then the project's, then the newer."""
    trunk = ws.memories.view().names[ROOT]
    project: Scope = "global" if ws.project.is_personal else "project"
    own = derived(ws.memories, _upheld)
    here = [Rule(rule, project if rule.branch == trunk else "branch", disputed) for rule, disputed in own]
    everywhere = (Rule(rule, "global", disputed) for rule, disputed in _upheld(personal))
    return here + [rule for rule in everywhere if not any(_overrides(other.memory, rule.memory) for other in here)]


def _upheld(memories: Sequence[Memory]) -> list[tuple[Memory, bool]]:
    """The rules that no other denies, each with whether one disputes it."""
    rules = [
        memory
        for memory in memories
        if memory.source in USER_SOURCES
        and standing(memory) != "imported"
        and not memory.data.get("retired")
        and is_rule(memory)
    ]
    disputed, denied = set[str](), set[str]()
    for group in contradictions(rules):
        for place, rule in enumerate(group):
            if rival := next((other for other in group[:place] if disagree(rule, other)), None):
                is_denial = claim(rival.text).negated != claim(rule.text).negated
                (denied if is_denial else disputed).add(rule.id)
    newest_first = sorted(rules, key=lambda rule: (-rule.last_seen, rule.id))
    return [(rule, rule.id in disputed) for rule in newest_first if rule.id not in denied]


def _overrides(own: Memory, personal: Memory) -> bool:
    ours, theirs = claim(own.text), claim(personal.text)
    if ours.topic == theirs.topic:
        is_same_matter = ours.words == theirs.words or disagree(own, personal)
    else:
        is_same_matter = own.id == personal.id or bool(ours.choice and ours.choice == theirs.choice)
    return is_same_matter and (is_users(own) or not is_users(personal))
