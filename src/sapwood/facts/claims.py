"""Reduces a sentence to what it claims, to tell a restatement from a contradiction.

There is no similarity threshold: two sentences are one fact only if the same words remain, in the same order.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

NOT = "not"
_FILLERS = "a an the please always ever here we you our your i do does is are be should must shall that just also now"
_NEGATIONS = "not no never avoid don't dont doesn't isn't aren't shouldn't mustn't won't can't cannot didn't wasn't"
_NUMBERS = "zero one two three four five six seven eight nine ten"
FILLERS = frozenset(_FILLERS.split())
NEGATIONS = frozenset(_NEGATIONS.split())
NUMBER_WORDS = {word: str(number) for number, word in enumerate(_NUMBERS.split())}
# A project picks one of each, so that choosing another replaces the earlier choice.
ALTERNATIVES = {
    "javascript packages": "npm pnpm yarn bun",
    "python packages": "pip uv poetry pipenv pdm conda",
    "jvm build": "maven mvn gradle sbt",
    "containers": "docker podman",
    "javascript tests": "jest vitest mocha",
    "python tests": "pytest unittest",
    "ruby tests": "rspec minitest",
    "indentation": "tab space",
}
FAMILY = {tool: family for family, tools in ALTERNATIVES.items() for tool in tools.split()}
FRAMING = (
    r"\b(?:(?:in|for|on) (?:this|our|the) (?:repo|repository|project|codebase)|from now on|going forward"
    r"|(?:in|for|across) (?:all|any|every)(?: of)?(?: my)? (?:projects?|repos?|repositor(?:y|ies))"
    r"|any ?more|(?<=no )longer)\b|^(?:this|our|the) (?:repo|repository|project|codebase)(?= uses)"
)
_FRAMING_CUES = (" repo", " project", " codebase", "from now on", "going forward", "any more", "anymore", "no longer")
# What follows these is a name, of which a thing has one.
NAMING = (" called", " named", " lives in", " live in", " lives at", " live at", " renamed to")
_NAMED_THINGS = "name branch database host hostname server bucket region owner maintainer cluster namespace url domain"
_LANGUAGES = "english spanish french german italian portuguese dutch polish russian turkish chinese japanese korean"
NAMED_THINGS = frozenset(_NAMED_THINGS.split())
LANGUAGES = frozenset(_LANGUAGES.split())
_STATES = frozenset(("down", "up", "slow", "fast", "old", "new", "big", "small", "large", "empty", "public", "private"))
ANY_NAME = "@"
NUMBER = r"(?<![a-z_\d])v?\d+(?:[.,]\d+)*"


class Claim(NamedTuple):
    words: tuple[str, ...]  # equal for restatements
    topic: str  # also equal when only numbers, a name or a negation differ
    negated: bool
    choice: str  # what "use pnpm in CI" decides: "javascript packages in ci"


@lru_cache(maxsize=2048)
def claim(text: str) -> Claim:
    plain = _lowered(text)
    if any(cue in plain for cue in _FRAMING_CUES):  # compiling a pattern takes a hook milliseconds
        plain = re.sub(FRAMING, " ", plain)
    words = tuple(word for word in map(_word, plain.split()) if word and word not in FILLERS) or (text,)
    if words[:2] in (("indent", "with"), ("indent", "use")) and words[2:]:
        words = ("use", *words[2:])
    choice = ""
    if len(words) > 1 and words[0] in ("use", "prefer") and words[1] in FAMILY:
        family = FAMILY[words[1]]
        contrast = rf" (?:not|instead of|rather than|over) (?:{ALTERNATIVES[family].replace(' ', '|')})\b"
        words = ("use", *re.sub(contrast, "", " ".join(words)).split()[1:])
        choice = " ".join([family, *words[2:]])
    name = _name(text)
    unnamed = (ANY_NAME if word == name or word in LANGUAGES else word for word in words)
    topic = " ".join(word for word in unnamed if word not in (NOT, "can", "will"))
    if any(map(str.isdigit, topic)):
        topic = re.sub(NUMBER, "#", topic)
    return Claim(words, topic, NOT in words, choice)


def is_choice(text: str) -> bool:
    """Whether it picks one of a family of tools. Most sentences name none, and so need not be reduced."""
    return any(map(text.replace("`", "").casefold().__contains__, FAMILY)) and bool(claim(text).choice)


def _name(text: str) -> str:
    """The last word, if it names the subject: "is called orion", "lives in lib/tax.py", "the owner is Dana"."""
    *head, last = text.split() or [""]
    before = [word.casefold() for word in head if word.casefold() not in ("now", "not", "the", "called", "named")]
    name = _word(_lowered(last))
    lead = " ".join(head).casefold()
    if lead.endswith(NAMING) and (not lead.endswith("d") or {"is", "are"} & set(before)):  # not "add a flag called x"
        return name
    is_path = "/" in name.strip("/") or "." in name
    if is_path and before[-2:] in (["is", "in"], ["are", "in"], ["is", "at"], ["are", "at"]):
        return name
    if before[-1:] != ["is"] or len(before) < 2:
        return ""
    is_state = name in _STATES or name.endswith(("ed", "ing", "able", "only", "less"))
    is_proper = is_path or "_" in name or last[0] in "`\"'" or last[0].isupper()
    return name if is_proper or (before[-2] in NAMED_THINGS and not is_state) else ""


def _lowered(text: str) -> str:
    """Lower case, but for flags and variables, where `-v` is not `-V`."""
    words = unicodedata.normalize("NFC", text).replace("’", "'").replace("`", "").split()
    return " ".join(word if word.startswith(("-", "$")) else word.casefold() for word in words)


def _word(token: str) -> str:
    word = token.lstrip("\"'(“").rstrip("\"'),;:!?.”。")
    if word in NEGATIONS:
        return NOT
    if word.isalpha() and len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "tps")):
        word = word if word in FILLERS else word[:-1]
    return "use" if word == "using" else NUMBER_WORDS.get(word, word)
