"""Scores a prompt for signs that it states something which outlasts the task.

The cues are phrases and not patterns, since a hook without a worker would compile those on every prompt.
"""

from itertools import pairwise
from typing import NamedTuple

from sapwood.learn import cue_words as words
from sapwood.learn import foreign_cues as foreign

ANY_CUE = 2  # whatever a pattern would save has this many points
FAINT, ENOUGH, PLAIN = 4, 5, 8  # `allowance` says how many it takes to ask, from the first of these to the last
SHORT_PROMPT = 300
LONGEST_PROMPT = 1500  # a longer one is mostly pasted, and would hold some cue

_BREAKS = str.maketrans(dict.fromkeys(",;:()—–，、", " | ") | dict.fromkeys('"“”*`¿¡', " ") | {"’": "'"})
_ENDS = ".!?。！？\n"

_RUN_ON = 260  # a sentence of more characters gathers weak cues by chance

# These settle it alone, also in a question.
_PLAIN_CUES = words.MEMORY_FILES + words.REMEMBERING + words.FROM_NOW_ON + words.COMPLAINING + words.WITHDRAWING
# The points of each kind of phrase in a statement. They were fitted to real prompts, and rounded.
_POINTS = (
    (8, foreign.LASTING),
    (7, words.PRINCIPLE),
    (7, words.OCCASION),
    (7, words.BAN),
    (6, words.PREFERENCE),
    (6, words.CUSTOM),
    (5, foreign.ALWAYS),
    (4, words.PROHIBITION + foreign.PROHIBITION),
    (4, words.INTENT + foreign.THIS_PROJECT),
    (4, words.ASIDE),
    (4, words.UPKEEP),
    (4, words.SET_UP),
    (3, words.DENIAL),
    (3, words.LIKING),
    (3, words.TEACHING),
    (2, words.INSTRUCTING),
    (2, words.A_WHOLE_CLASS),
    (2, words.CHOICE),
    (2, words.CONTRAST),
    (2, words.LEAVE),
    (2, words.PRACTICE),
    (2, words.TOOLS),
    (1, words.CONDITION),
    (1, words.DUTY),
    (1, words.OURS),
    (1, words.REASON),
)
_DOUBTS = ((1, words.POINTING), (1, words.A_TASK), (2, words.HEDGES), (2, words.PRODUCT), (3, words.FOR_NOW))


class Sentence(NamedTuple):
    """`words` is in lower case, with a space around each word, and `|` where a clause opens."""

    words: str
    is_question: bool

    def has(self, phrases: tuple[str, ...]) -> bool:
        return any(map(self.words.__contains__, phrases))

    def after(self, phrases: tuple[str, ...]) -> list[str]:
        """The word that follows each use of these phrases."""
        rests = (rest for phrase in phrases for rest in self.words.split(phrase)[1:])
        return [rest.partition(" ")[0] for rest in rests]


def own_words(prompt: str) -> str:
    """The prompt without what was plainly pasted into it. Empty if too much is left."""
    if len(prompt) <= LONGEST_PROMPT:
        return "\n".join(prompt.split("```")[::2])
    from sapwood.learn.pasted_text import typed_lines  # its patterns are slow to compile

    typed = "\n".join(typed_lines(prompt))
    return typed if len(typed) <= LONGEST_PROMPT else ""


def score(text: str) -> int:
    """The points of the most telling sentence.

    A second telling sentence adds one. So does being short, since a long prompt holds a weak cue by chance.
    """
    best, second, *_ = sorted([0, 0, *map(_points, sentences(text))], reverse=True)
    return best + 1 if second >= FAINT or len(text) <= SHORT_PROMPT else best


def is_withdrawal(text: str) -> bool:
    return any(sentence.has(words.WITHDRAWING) for sentence in sentences(text))


def sentences(text: str) -> list[Sentence]:
    if text.startswith("/"):  # the name of a slash command
        text = text.partition(" ")[2]
    marked = text.casefold().translate(_BREAKS).replace(" - ", " | ") + " "
    for end in _ENDS:
        marked = marked.replace(". ", " .\0") if end == "." else marked.replace(end, f" {end}\0")
    found = []
    for part in marked.split("\0"):
        if tokens := part.rstrip(_ENDS + " ").split():
            asks = part.rstrip().endswith(("?", "？")) or f" {' '.join(tokens[:2])} ".startswith(words.QUESTION_OPENERS)
            found.append(Sentence(_clauses(tokens), asks))
    return found


def _clauses(tokens: list[str]) -> str:
    """ "ok, and please don't push" opens a clause with "don't"."""
    kept = ["|"]
    for token in tokens:
        if token in words.JOINERS:
            token = "|"
        if token != "|" or kept[-1] != "|":
            kept += [] if kept[-1] == "|" and token in words.LEAD_INS else [words.SPELLINGS.get(token, token)]
    return f" {' '.join(kept)} | "


def _points(sentence: Sentence) -> int:
    for idiom in filter(sentence.words.__contains__, words.IDIOMS):
        sentence = sentence._replace(words=sentence.words.replace(idiom, " … "))
    if sentence.has(_PLAIN_CUES) or any(word.endswith("ing") for word in sentence.after(words.STOP)):
        return PLAIN
    points = 4 if sentence.has(words.REPROACH) else 0
    if sentence.is_question:
        return points
    points += _total(sentence, _POINTS)
    if not all(map(_reports, sentence.after(words.ALWAYS))):
        points += 8 if sentence.has(words.ALWAYS_AS_ORDER) else 4
    if any(word in words.WORK_IN_PROGRESS for word in sentence.after(words.WHEN)):
        points += 4
    if any(word not in words.NOT_A_THING for word in sentence.after(words.NO)):
        points += 3
    if any(map(_is_generic, sentence.words.split("|"))) or any(map(_is_habit, sentence.after(words.WE))):
        points += 3
    if points <= ANY_CUE:
        return points
    if len(sentence.words) > _RUN_ON:
        points -= 1
    return max(points - _total(sentence, _DOUBTS), ANY_CUE)


def _total(sentence: Sentence, table: tuple[tuple[int, tuple[str, ...]], ...]) -> int:
    return sum(points for points, phrases in table if sentence.has(phrases))


def _is_generic(clause: str) -> bool:
    """ "Tests live in spec/" and "commit messages are short" speak of a kind, and "the tests are red" does not."""
    opening = clause.split()[:3]
    return any(
        noun.endswith("s") and "'" not in noun and noun not in words.NOT_PLURAL and verb in words.HABITUAL
        for noun, verb in pairwise(opening)
        if opening[0] not in ("the", "these", "those", "some", "both", "my")
    )


def _is_habit(verb: str) -> bool:
    """ "We squash" is one, and "we need" and "we merged" are not."""
    return verb not in words.NOT_HABITUAL and not verb.endswith("ed")


def _reports(verb: str) -> bool:
    """ "Always fails" and "never worked" describe what happens."""
    is_inflected = verb.endswith(("ed", "s")) and not verb.endswith(("ss", "eed", "embed", "focus"))
    return is_inflected or verb in words.REPORTING
