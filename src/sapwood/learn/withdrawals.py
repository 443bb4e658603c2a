"""Finds where the user takes back something that they said. In doubt, it finds nothing."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sapwood.facts.claims import NOT, claim
from sapwood.facts.standing import is_users
from sapwood.learn.instructions import FOR_NOW, LEAD_IN
from sapwood.model import Memory

_ABOUT = r"(?:about|on|regarding|against)"
_WHAT_I_SAID = r"(?:what|everything) i (?:said|told you) about"
_TOPIC = r"(?P<topic>[^,;:]+?)"
_END = r"(?:[,;:]| [-–—] | and |\W*$)"
_OVER = r"(?:no longer (?:applies|holds|stands)|doesn'?t (?:apply|hold) any ?more|is (?:gone|obsolete|withdrawn))"
# "Remove the rule about" is left out: it is as likely to mean a linter's.
_WITHDRAWALS = [
    re.compile(source, re.I)
    for source in (
        rf"(?:forget|ignore|disregard|scrap|scratch|i take back) {_WHAT_I_SAID} {_TOPIC}{_END}",
        rf"(?:forget|scrap|withdraw) (?:about )?(?:the|that|my) (?:rule|preference) {_ABOUT} {_TOPIC}{_END}",
        rf"(?:drop|remove|delete|cancel) my (?:rule|preference) {_ABOUT} {_TOPIC}{_END}",
        rf"(?:forget|scrap|withdraw) (?:about )?(?:the|that|my) {_TOPIC} (?:rule|preference){_END}",
        rf"(?:(?:the|that|my) (?:rule|preference) {_ABOUT}|{_WHAT_I_SAID}) {_TOPIC} {_OVER}",
        rf"(?:the|that|my) {_TOPIC} (?:rule|preference) {_OVER}",
        rf"forget that {_TOPIC}{_END}",
    )
]
_PERMISSION = re.compile(
    rf"(?:you (?:can|may)|it'?s (?:ok|okay|fine) to) {_TOPIC} (?:again|from now on)(?:[,;:]|\W*$)", re.I
)
_ALTERNATIVE = re.compile(r"(?:[,;.:]| [-–—]) (?:we )?use \S+(?: instead)?\W*$", re.I)  # it goes with its ban
_EMPTY_WORDS = frozenset((NOT, "to", "of", "with", "in", "on", "for", "my", "about", "use"))


def withdrawn(sentences: Sequence[str], facts: Sequence[Memory]) -> list[Memory]:
    """The user's facts that these sentences take back. Words that fit several different ones take back none."""
    own = [fact for fact in facts if is_users(fact)]
    found = {}
    for sentence in sentences:
        if not sentence.endswith("?") and not FOR_NOW.search(sentence):
            meant = _meant(LEAD_IN.sub("", sentence, count=1), own)
            if len({claim(fact.text).words for fact in meant}) == 1:
                found.update({(fact.id, fact.branch): fact for fact in meant})
    return list(found.values())


def _meant(sentence: str, facts: list[Memory]) -> list[Memory]:
    if permission := _PERMISSION.match(sentence):  # it lifts a ban only if it allows all that was banned
        allowed = _stems(permission["topic"])
        bans = (fact for fact in facts if claim(fact.text).negated)
        return [ban for ban in bans if allowed == _stems(_ALTERNATIVE.sub("", ban.text))]
    topic = next((_stems(found["topic"]) for form in _WITHDRAWALS if (found := form.match(sentence))), set())
    return [fact for fact in facts if topic and topic <= _stems(fact.text)]


def _stems(text: str) -> set[str]:
    from sapwood.store.terms import terms

    return set(terms(" ".join(word for word in claim(text).words if word not in _EMPTY_WORDS)))
