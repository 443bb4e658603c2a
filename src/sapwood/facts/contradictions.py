"""Finds separate facts that say the same thing but for a number or a negation."""

from __future__ import annotations

from collections.abc import Iterable

from sapwood.facts.claims import claim
from sapwood.facts.identity import authority, is_statement, normal
from sapwood.model import Memory


def contradictions(facts: Iterable[Memory]) -> list[list[Memory]]:
    """Groups of facts that disagree. In each the user's own come first, and then the newest."""
    topics: dict[str, list[Memory]] = {}
    for fact in facts:
        if is_statement(fact) and not fact.data.get("retired"):
            topics.setdefault(claim(fact.text).topic, []).append(fact)
    groups = ([a for a in group if any(disagree(a, b) for b in group)] for group in topics.values() if len(group) > 1)
    return [sorted(group, key=lambda f: (authority(f), f.last_seen), reverse=True) for group in groups if group]


def outranking(fact: Memory, facts: Iterable[Memory]) -> list[Memory]:
    """The facts that disagree with this one and come before it."""
    if not is_statement(fact):
        return []
    # Facts on one topic share every word, so a search for a long one spares a hook the parsing of all the others.
    anchor = max((word for word in claim(fact.text).words if word.isalpha() and len(word) > 4), key=len, default="")
    for group in contradictions(other for other in facts if anchor in other.text.casefold()):
        if fact.id in (ids := [each.id for each in group]):
            return [other for other in group[: ids.index(fact.id)] if disagree(fact, other)]
    return []


def disagree(a: Memory, b: Memory) -> bool:
    """Whether two facts on one topic cannot both hold."""
    if a.id in b.data.get("agrees_with", ()) or b.id in a.data.get("agrees_with", ()):
        return False
    first, second = claim(a.text), claim(b.text)
    if first.negated != second.negated:
        return True
    # "Never use Node 16" and "never use Node 18" can both hold, and two keys name two things.
    named_apart = a.key and b.key and normal(a.key) != normal(b.key)
    return first.words != second.words and not first.negated and not named_apart
