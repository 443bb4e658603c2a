"""Which facts may be told to an agent, and in what order."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sapwood.facts import citations
from sapwood.facts.claims import claim
from sapwood.facts.contradictions import outranking
from sapwood.facts.identity import USER_SOURCES, authority, is_saved, is_statement
from sapwood.facts.standing import is_users_rule
from sapwood.model import DAY, DOC, FAILURE_MODE, REJECTED_APPROACH, SESSION, Memory
from sapwood.recall.context import HostContext
from sapwood.store.fact_cache import facts_and_sessions
from sapwood.workspace import Workspace

LEAST_TRUST = 0.3


class Verdict(NamedTuple):
    """`note` says why the fact is withheld, or else what the agent should know about it."""

    withheld: bool = False
    note: str = ""


class Injectable(NamedTuple):
    """A memory that an agent may be given, and what the agent should know about it."""

    memory: Memory
    caveat: str = ""


def kind_weight(memory: Memory) -> int:
    return 2 if memory.kind in (FAILURE_MODE, REJECTED_APPROACH) else 1


def trust(memory: Memory) -> float:
    """A correction does not inherit the doubts about what it replaced."""
    return 1.0 if memory.data.get("corrected_by") else float(memory.data.get("weight", 1.0))


def is_earned(memory: Memory) -> bool:
    """A lesson with little behind it is given when its error happens, and not before."""
    return is_saved(memory) or trust(memory) >= LEAST_TRUST


def age_in_days(memory: Memory, now: float) -> float:
    return max(0.0, now - memory.last_seen) / DAY


def score(memory: Memory, now: float) -> float:
    return kind_weight(memory) * memory.hits * trust(memory) / (1 + age_in_days(memory, now))


def ranked(facts: Sequence[Memory], now: float) -> list[Memory]:
    return sorted(facts, key=lambda fact: (-score(fact, now), -fact.last_seen, fact.id))


class Judge:
    """Checks a fact against the checkout, and against the other facts of its branch."""

    def __init__(self, root: Path, facts: Sequence[Memory], context: HostContext | None = None) -> None:
        self._root = root
        self._facts = facts
        self._context = context or HostContext(root)

    def verdict(self, fact: Memory) -> Verdict:
        if fact.data.get("retired"):
            return Verdict(True, "it lost a conflict" if fact.source == "team" else "its fix stopped working")
        if "remedies" not in fact.data and as_of_today(fact).data.get("remedies") == []:
            return Verdict(True, "an earlier version learned a fix that this one would not offer")
        if self._context.has(fact):
            file = fact.data.get("promoted")
            return Verdict(
                True, f"it was promoted to {file}, if their host loads that" if file else "their host noted it"
            )
        cited = citations.check(fact, self._root)
        if cited == "gone":
            return Verdict(True, f"it cites {fact.path}, which is gone")
        against = outranking(fact, self._facts)
        if denial := next((other for other in against if claim(other.text).negated != claim(fact.text).negated), None):
            return Verdict(True, f"{denial.id} says the opposite")
        notes = [f"{fact.path} has changed since"] if cited == "changed" else []
        return Verdict(False, ", ".join(notes + (["another memory disputes it"] if against else [])))

    def injectable(self, fact: Memory) -> Injectable | None:
        withheld, note = self.verdict(fact)
        return None if withheld else Injectable(as_of_today(fact), note)


def as_of_today(memory: Memory) -> Memory:
    """A lesson that 0.1.0 stored is judged anew, and keeps only what would be learned from its evidence now."""
    if memory.kind != FAILURE_MODE or is_saved(memory) or "remedies" in memory.data or "evidence" not in memory.data:
        return memory
    from sapwood.lessons.composing import recomposed  # slow to import, and most lessons need none of it

    return recomposed(memory)


def injectable(ws: Workspace, memory: Memory, context: HostContext | None = None) -> Injectable | None:
    """None if an agent must not be given the memory."""
    context = context or HostContext(ws.root)
    if memory.kind == DOC:
        return None if context.has(memory) else Injectable(memory)
    if memory.kind == SESSION:
        return None  # only the brief tells of sessions
    others = facts_and_sessions(ws.memories) if is_statement(memory) else []
    return Judge(ws.root, [other for other in others if other.kind != SESSION], context).injectable(memory)


def top(judge: Judge, facts: Sequence[Memory], rules: Sequence[Memory], now: float, limit: int) -> list[Injectable]:
    """The best facts that may be told as records, one for each claim. The user's `rules` are told apart from them.

    Two places in five are kept for the user's own facts: what is known is never repeated, so by score alone it would
    sink below whatever was learned this week.
    """
    ruled, texts = {claim(rule.text).words for rule in rules}, {rule.text for rule in rules}
    by_score = ranked([fact for fact in facts if fact.text not in texts and is_earned(fact)], now)

    def is_record(fact: Memory) -> bool:
        return not is_users_rule(fact) and not (is_statement(fact) and claim(fact.text).words in ruled)

    own = _chosen(
        judge, (fact for fact in by_score if fact.source in USER_SOURCES and is_record(fact)), limit * 2 // 5, {}
    )
    chosen = {each.memory.id: each for each in _chosen(judge, filter(is_record, by_score), limit, own).values()}
    return [chosen[fact.id] for fact in by_score if fact.id in chosen]


def _chosen(judge: Judge, facts: Iterable[Memory], limit: int, chosen: dict[str, Injectable]) -> dict[str, Injectable]:
    for fact in facts:
        if len(chosen) >= limit:
            break
        said = " ".join(claim(fact.text).words) if is_statement(fact) else fact.id
        is_new = said not in chosen or authority(fact) > authority(chosen[said].memory)
        if is_new and (allowed := judge.injectable(fact)) and is_earned(allowed.memory):
            chosen[said] = allowed
    return chosen
