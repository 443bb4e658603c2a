"""Reduces a sentence to what it claims, to tell a restatement from a contradiction.

There is no similarity threshold: two sentences are one fact only if the same words remain, in the same order.
"""

import re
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
    r"|any ?more|(?<=no )longer)\b|^(?:this|our|the) (?:repo|repository|project|codebase)(?= uses)"
)
_FRAMING_CUES = (" repo", " project", " codebase", "from now on", "going forward", "any more", "anymore", "no longer")
NUMBER = r"(?<![a-z_\d])v?\d+(?:[.,]\d+)*"


class Claim(NamedTuple):
    words: tuple[str, ...]  # equal for restatements
    topic: str  # also equal when only numbers or a negation differ
    negated: bool
    choice: str  # what "use pnpm in CI" decides: "javascript packages in ci"


@lru_cache(maxsize=2048)
def claim(text: str) -> Claim:
    plain = _lowered(text)
    if any(cue in plain for cue in _FRAMING_CUES):  # compiling a pattern takes a hook milliseconds
        plain = re.sub(FRAMING, " ", plain)
    words = tuple(word for word in map(_word, plain.split()) if word and word not in FILLERS) or (text,)
    choice = ""
    if len(words) > 1 and words[0] in ("use", "prefer") and words[1] in FAMILY:
        family = FAMILY[words[1]]
        contrast = rf" (?:not|instead of|rather than|over) (?:{ALTERNATIVES[family].replace(' ', '|')})\b"
        words = ("use", *re.sub(contrast, "", " ".join(words)).split()[1:])
        choice = " ".join([family, *words[2:]])
    topic = " ".join(word for word in words if word not in (NOT, "can", "will"))
    if any(map(str.isdigit, topic)):
        topic = re.sub(NUMBER, "#", topic)
    return Claim(words, topic, NOT in words, choice)


def _lowered(text: str) -> str:
    """Lower case, but for flags and variables, where `-v` is not `-V`."""
    words = text.replace("’", "'").replace("`", "").split()
    return " ".join(word if word.startswith(("-", "$")) else word.casefold() for word in words)


def _word(token: str) -> str:
    word = token.lstrip("\"'(“").rstrip("\"'),;:!?.”。")
    if word in NEGATIONS:
        return NOT
    if word.isalpha() and len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "tps")):
        word = word if word in FILLERS else word[:-1]
    return "use" if word == "using" else NUMBER_WORDS.get(word, word)
