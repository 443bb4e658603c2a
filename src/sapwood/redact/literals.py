"""Reading the string or word at a place in a text, and judging it by the name that it is bound to."""

import re
from functools import cache

from sapwood.redact.names import CERTAIN, FAINT, Name, rate, words_of
from sapwood.redact.values import STRING, Span, is_password_like, is_path, is_placeholder, is_random

ERROR_WORDS = r"(?i)error|fail|cannot|could not|unable|missing|invalid"
_MESSAGE = r"\b(?:must|required|invalid|missing|enter|cannot)\b"
_BARE = r"[a-z]{4}(?: [a-z]{4}){3}(?![^\n])|[^\s\"'`]{1,512}"
_compiled = cache(re.compile)  # quicker than the module's own cache


def match_at(pattern: str, text: str, at: int) -> re.Match[str] | None:
    return _compiled(pattern).match(text, at)


def line_before(text: str, name: Name) -> str:
    """The name's line up to it, or the end of that."""
    return text[max(name.start - 80, 0) : name.start].rpartition("\n")[2]


def ends_line(text: str, at: int) -> bool:
    return bool(match_at(r"[ \t]{0,80}(?:\n|\Z)|[ \t]{1,80}#", text, at))


def is_secret(value: str, name: Name) -> bool:
    """For a value that is known to be a literal."""
    if is_placeholder(value) or is_path(value) or is_a_name(value, name):
        return False
    if value.isdigit() and len(value) < 6 and "pass" not in name.text.lower():
        return False  # a count or a limit
    if name.strength == FAINT:
        return bool(re.fullmatch(r"[\w+/=-]{12,}", value)) and is_random(value)
    if " " in value:
        is_sentence = value[0].isupper() and not value.istitle() and not is_random(value)
        is_label = value[0].isupper() and any(rate(word)[0] for word in value.split()[:20] if word.isalpha())
        is_message = is_sentence or is_label or re.search(_MESSAGE, value)
        return name.strength == CERTAIN and value[0] not in " ,;)" and not is_message
    if name.strength == CERTAIN:
        return value[0] not in ",;)+" or is_random(value)
    return is_password_like(value)


def is_a_name(value: str, name: Name) -> bool:
    """As in `CONF_API_KEY = "api_key"`, and in a message that names a variable."""
    if len(value) > 64 or not value.replace("_", "").replace("-", "").replace(" ", "").isalpha():
        return False
    if value.isupper() and "_" in value:
        return bool(rate(value)[0])
    return "".join(words_of(name.text)).endswith("".join(words_of(value)) or " ")


def string_at(text: str, at: int, name: Name) -> list[Span]:
    string = match_at(STRING, text, at)
    if string is None or (string["quote"] == "`" and " " in string["string"]):
        return []
    is_dollar_literal = string["quote"] == "'" and re.fullmatch(r"\$[a-z]\w*", string["string"])
    return [string.span("string")] if is_dollar_literal or is_secret(string["string"], name) else []


def word_at(text: str, at: int) -> Span:
    """The unquoted value that starts here, without the punctuation that follows it."""
    word = match_at(_BARE, text, at)
    if word is None:
        return at, at
    if len(word[0]) == 512 and is_random(word[0]) and (rest := match_at(r"[^\s\"'`]*", text, word.end())):
        return at, rest.end()
    value = re.split(r"[&;,](?=[A-Za-z_]+=)|</|\\n", word[0], maxsplit=1)[0]
    return at, at + len(value.rstrip(",;:.)]}\\"))


def literal_at(text: str, at: int, name: Name) -> list[Span]:
    """A string or a word, in a place where no code can stand."""
    if match_at(STRING, text, at):
        return string_at(text, at, name)
    start, end = word_at(text, at)
    return [(start, end)] if is_secret(text[start:end], name) else []
