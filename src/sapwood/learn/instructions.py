"""Finds what is plainly a lasting rule in a prompt, and stands alone. In doubt, it finds none."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sapwood.facts.claims import ALTERNATIVES, FAMILY, claim
from sapwood.facts.rule_words import is_for_all_projects
from sapwood.learn.pasted_text import typed_lines
from sapwood.model import REJECTED_APPROACH, REPO_FACT, FactKind

LONGEST_PROMPT = 20_000
LONGEST_INSTRUCTION = 400
LONGEST_ASIDE = 600  # a rule among more prose than this is likely part of a plan or a specification
MOST_PER_PROMPT = 8
MOST_WORDS_OF_A_FACT = 20

PROJECT = r"(?:this|our) (?:repo|repository|project|codebase|monorepo)"
ANY_PROJECT = r"(?:all|any|every)(?: of)?(?: my)? (?:projects?|repos?|repositor(?:y|ies))"
FUTURE = r"from now on|going forward|from here on(?: out)?|in (?:the )?future"
TOOL = rf"`?(?:{'|'.join(FAMILY)})s?`?"  # "here" after another word mostly means this place in the code
FORBID = r"(?:never|don'?t|do not|avoid|stop)\b"
# A program also does these, so their object must show that the agent is meant.
EITHER = (
    r"keep|put|name|change|delete|remove|add|create|update|pass|skip|check|read|make|leave|include|embed|call|log|be"
    r"|(?:use|build|pull|sign|prefix|write to|run in) the|(?:merge|push|tag|release|format|pin|edit) (?:the|an?)"
)
# What an agent does, as opposed to what only a program does: it shows, returns, retries and sends.
WORK = (
    rf"(?:{EITHER}|use|prefer|run|write|install|commit|push|force[- ]push|pull|merge|rebase|squash|amend|stash|sign"
    r"|branch|tag|release|publish|deploy|edit|modify|touch|bump|pin|import|mock|test|lint|format|build|indent|document"
    r"|comment|bypass|ask|reply|answer|respond|speak|explain|follow|work|mention|hard-?code|prefix|avoid|stop)\b"
)


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.I)


SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+")
CLAUSE_START = _pattern(r"(?:[,;:]| [-–—]|—) ?(?=(?:and|but|also|please|remember|from now on)\b)|; | [-–—] ")
QUOTED = re.compile(r"`[^`]{0,500}`|\"[^\"]{0,500}\"|“[^”]{0,500}”|(?<!\w)'[^']{0,500}'(?!\w)")
LEAD_IN = _pattern(
    r"(?:[-*•] |\d{1,2}[.)] |(?:and|but|also|so|oh|ok(?:ay)?|no(?=,)|hey|thanks|please|btw|by the way|fyi|actually"
    r"|important|note(?=:)|(?:new )?rule(?=:)|reminder|one more thing|as a rule|just(?= remember))\b[,:!]? )*"
)
# "Keep in mind" mostly adds context to the task at hand.
ABOUT_THE_PROJECT = rf".*\b(?:we(?! (?:also )?have)|our|always|never|{PROJECT})\b"
REMEMBER = _pattern(
    rf"(?:(?:remember|(?:keep in mind|bear in mind|don'?t forget)(?={ABOUT_THE_PROJECT}))"
    r"(?: this| for (?:next time|later|the future))?"
    r"(?: that\b|[,:]|(?= (?:we|our|the \S+ (?:\S+ )?(?:is|are)|never|always)\b)| to(?= (?:always|never)\b))"
    r"|(?:for future (?:reference|sessions)|note for (?:next time|the future))[,:]?) +(?P<fact>.+)"
)
OF_THE_TASK = _pattern(
    r"(?:we|i|you)(?: also| still| just| already)? (?:need|want|have to|had|did|said|told|were|was|\w{2,}[^e]ed)\b"
    r"|(?:we|i|you)(?:'re|'m| are| am)(?: \w+)? (?!using)\w+ing\b|(?:it|they|this is|that|these|those)\b"
    r"|only the |.*\b(?:tomorrow|yesterday|earlier|still (?:open|running)|(?:is|are) (?:failing|broken)|our goal)\b"
)
ORDER = (
    rf"(?:please )?(?:(?:we|you) (?:(?:should|must|will) )?)?(?:(?:always|never|only|don'?t|do not) )?(?:{WORK}|no )"
)
FROM_NOW_ON = _pattern(
    rf"(?!in (?:the )?future,? we will)(?:{FUTURE})\b[,:]? {ORDER} ?\S|{ORDER} ?\S.* (?:from now on|going forward)\W*$"
)
RULE = _pattern(
    rf"(?:(?:in|for) (?:{PROJECT}|{ANY_PROJECT})[,:]? )?(?:(?:we|you) (?:should|must) |we )?"
    rf"(?:never(?:,? ever)?|always|(?:don'?t|do not) ever) (?:{WORK} \S|force[- ]push\b)"
)
HABIT = rf"(?:we {ORDER}|(?:use(?! the existing| \S+ to )|prefer|don'?t|do not|avoid|only use|reply|answer|respond)\b)"
SCOPED = _pattern(
    rf"(?:in|for) (?:{PROJECT}|{ANY_PROJECT})[,:]? (?:we {ORDER}|{HABIT})"
    rf"|{HABIT}.* (?:in|for|across) (?:{PROJECT}|{ANY_PROJECT})\b"
    rf"|{PROJECT} (?:uses|requires|(?:does not|doesn'?t) use) "
    r"|(?:don'?t|do not) use (?!(?:a|an|the)\b)\S+ any ?more\b"
    rf"|we (?:only )?use (?:{TOOL} here\b|\S+,? (?:not|instead of|rather than) )"
    r"|we (?:don'?t|do not|no longer) use (?!\S+ t?here\b)\S"
    rf"|we (?:don'?t|do not) use {TOOL} here\b"
)
REFUSED_TOOL = _pattern(
    r"(?:(?:don'?t|do not) use|stop using|avoid(?: using)?) `?(?P<tool>\w+)`?(?:\W*$|[,;] | here\b)"
)
# Beside a task, "always" and "never" mostly bound that task. These subjects belong to no single one.
OF_EVERY_TASK = _pattern(
    rf"\b(?:{'|'.join(FAMILY)}|{PROJECT}|{FUTURE}|use \S+ here|main|master|force.push|amend|co-author\w*|generated"
    r"|commit messages?|(?:before|after) (?:you |every |each |any |a )?(?:commit|push|merg|pr\b|pull request)\w*"
    r"|secrets?|passwords?|credentials|prod(?:uction)?|staging|card numbers|request bodies|personal data)\b"
)
WE = _pattern(r"\bwe\b")
OPENS_WITH_EITHER = _pattern(rf"(?:(?:please|we|you|should|must|will|always|never|only|don'?t|do not) )*(?:{EITHER})\b")
OF_PROGRAMMING = _pattern(
    r"`| --?\w|[\w ][/.]\w|\w/|\b(?:tests?|comments?|imports?|types?|commits?|branch(?:es)?|prs?|files?|folders?|code"
    r"|docstrings?|dependenc(?:y|ies)|packages?|changelog|changesets?|schema|migrations?|lock ?file|hooks?|lint\w*|ci"
    r"|emojis?|answers|replies|functions|modules|scripts?|makefile|git|readme|director(?:y|ies)|vendor\w*|versions?"
    r"|docs|config\w*|snapshots?|pull requests?|wip)\b"
)
# The sentence goes on to the task, or is about what the task makes.
LEADS_TO_A_TASK = _pattern(r", (?:so|just|which) |\bthe new \w|\bof them\b")
# "We don't use lodash any more, so remove it" tells how the code stands, as the reason for changing it.
DESCRIBES = _pattern(rf"(?:in {PROJECT},? )?(?:we|{PROJECT}) (?!should|must)")
CHANGES_IT = _pattern(
    r"(?:[,.;]|\bso|\band|\byou) (?:please |let's )?"
    r"(?:remove|delete|drop|migrate|upgrade|replace|convert|find|make it)\b"
)
OF_THE_PRODUCT = _pattern(
    r"\b(?:buttons?|modals?|dialogs?|pages?|screens?|sidebar|menus?|icons?|toasts?|tooltips?|theme|visible|scroll\w*"
    r"|click\w*|dropdown|the (?:user|form|list|header|footer|field|row|column|response|result|output)s?)\b"
)
SETS_A_ROLE = _pattern(
    r"you are (?:an?|the) |act as |(?:review|explain|audit|investigate|analy[sz]e|translate|summari[sz]e) "
)
FOR_NOW = _pattern(
    r"\b(?:for now|right now|this time|this once|today|tonight|yet|for the moment|until (?:i|we)"
    r"|(?:this|that) (?:one|task|pr|change|commit|session|conversation|chat|fix|ticket|run|step))\b"
)
POINTS_AT_CODE = _pattern(r"\b(?:this|that) (?:function|method|line|bug|test|file|case|endpoint|loop|class)\b")
POINTS_BACK = _pattern(
    rf"(?:\S+ ){{1,3}}(?:it|them|that)\b(?!.*: )"
    rf"|[^,;:]*\b(?!{PROJECT})(?:this|these|those|the above|the same)\b(?!.*: )"
)
NEEDS_CONTEXT = _pattern(r"(?:\S+ ){1,2}(?:it|that|this|them|those|these)(?: again| here| way)?\W*$")
PROHIBITION = _pattern(
    rf"(?:(?:{FUTURE}|(?:in|for) (?:{PROJECT}|{ANY_PROJECT}))[,:]? )?(?:please )?(?:(?:we|you) (?:(?:should|must) )?)?"
    rf"(?:{FORBID}|no longer\b)"
)
COURTESY = _pattern(r"\W*(?:(?:thanks|thank you|please|ok(?:ay)?|no|yes|great|good)\W*)*$|.*\brules?\b.*:$")


class Instruction(NamedTuple):
    kind: FactKind
    text: str
    asked: bool  # the user said "remember"


def typed_sentences(prompt: str) -> list[str]:
    lines = typed_lines(prompt[:LONGEST_PROMPT])
    return [sentence.strip().replace("’", "'") for line in lines for sentence in _split(line, SENTENCE_END)]


def standing_instructions(prompt: str) -> list[Instruction]:
    sentences = typed_sentences(prompt)
    stated = [(sentence, _instruction(sentence)) for sentence in sentences]
    found = [each for _, each in stated if each]
    if len(found) > MOST_PER_PROMPT:  # a pasted style guide or a generated prompt
        return []
    if CHANGES_IT.search(" ".join(sentences)):
        found = [each for each in found if each.asked or not DESCRIBES.match(each.text)]
    rest = [LEAD_IN.sub("", sentence.removesuffix(each.text) if each else sentence, 1) for sentence, each in stated]
    task = [words for words in rest if not COURTESY.match(words) and not REMEMBER.match(f"{words}…")]
    if sum(map(len, task)) > LONGEST_ASIDE or any(map(SETS_A_ROLE.match, task)):
        return [each for each in found if each.asked or FROM_NOW_ON.match(each.text)]
    return [each for each in found if not task or each.asked or _outlasts_a_task(each.text) or WE.search(each.text)]


def _outlasts_a_task(text: str) -> bool:
    return bool(OF_EVERY_TASK.search(text)) or is_for_all_projects(text)


def _instruction(sentence: str) -> Instruction | None:
    if len(sentence) > LONGEST_INSTRUCTION or sentence.endswith(("?", ":")) or FOR_NOW.search(sentence):
        return None
    for clause in _clauses(sentence):
        asked = REMEMBER.match(clause)
        text = asked["fact"] if asked else clause
        is_lasting = _is_worth_keeping(text) if asked else _is_standing(text)
        if is_lasting and " " in text and not NEEDS_CONTEXT.match(text) and not LEADS_TO_A_TASK.search(text):
            return Instruction(REJECTED_APPROACH if PROHIBITION.match(text) else REPO_FACT, text, bool(asked))
    return None


def _split(line: str, boundary: re.Pattern[str]) -> list[str]:
    ends = [0, *(found.end() for found in boundary.finditer(_blank_quotes(line))), len(line)]
    return [line[start:end] for start, end in pairwise(ends)]


def _clauses(sentence: str) -> Iterator[str]:
    """The sentence from each place where an instruction could begin."""
    parts = _split(sentence, CLAUSE_START)
    return (LEAD_IN.sub("", "".join(parts[start:]), count=1) for start in range(len(parts)))


def _blank_quotes(text: str) -> str:
    """What is in quotation marks is somebody else's sentence."""
    return QUOTED.sub(lambda quote: "_" * len(quote[0]), text)


def _is_worth_keeping(fact: str) -> bool:
    """ "Remember that" also opens a reminder in an argument, which is long or tells where the task stands."""
    return len(fact.split()) <= MOST_WORDS_OF_A_FACT and not OF_THE_TASK.match(fact)


def _is_standing(clause: str) -> bool:
    order = re.sub(rf"(?i)^(?:{FUTURE})[,:]? ", "", clause)
    if POINTS_AT_CODE.search(order) or POINTS_BACK.match(order) or OF_THE_PRODUCT.search(order):
        return False
    if OPENS_WITH_EITHER.match(order) and not (OF_PROGRAMMING.search(order) or _outlasts_a_task(order)):
        return False
    return bool(RULE.match(clause) or FROM_NOW_ON.match(clause) or SCOPED.match(clause)) or _settles_a_tool(clause)


def _settles_a_tool(clause: str) -> bool:
    """A bare "use pnpm" or "don't use yarn" is about the project; "use pnpm to add zod" is about the task."""
    if refused := REFUSED_TOOL.match(clause):
        return claim(refused["tool"]).topic in FAMILY
    return claim(clause).choice in ALTERNATIVES
