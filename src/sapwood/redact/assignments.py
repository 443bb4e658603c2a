"""Values that are assigned to a secret's name, in source code, shells and config files."""

import re

from sapwood.redact.literals import (
    ERROR_WORDS,
    ends_line,
    is_secret,
    line_before,
    literal_at,
    match_at,
    string_at,
    word_at,
)
from sapwood.redact.names import CERTAIN, FAINT, Name, rate, words_of
from sapwood.redact.values import STRING, Span, is_code, is_password_like, is_placeholder, is_random

_CLOSE = r"""(?:\\?["'`]\]?|\*\*|\[\d{0,4}\]| \d)?"""
_TYPE = r"(?:[? ]?: ?[\w&\[][\w&\[\]<>|?.,' *()]{0,48}?| (?:As )?[\w\[\]*()]{1,24})(?= :?=)| \{ get;[\w ;]{0,20}\}"
_SIGN = r"=>|[:?+]=|\|\|=|\?\?=|[!=]==?|<-|->(?= )|\{(?=\")|=|%3D|:(?!:)|："
_ASSIGNMENT = (
    rf"{_CLOSE}(?P<type>{_TYPE})?(?P<sign>[ \t]{{0,40}}(?:{_SIGN})(?:\*\*(?= ))?[ \t]{{0,40}})(?:(?:&|!!)\w+ )?"
)
# What may stand round a string without changing it, as in `SecretStr("…")`.
_CONVERSION = r"(?:new )?(?:\[\]byte|String(?:::from)?|Some|Secret\w*(?:::new)?|Field|Buffer\.from|\w*\.GetBytes)\("
_OR = r"""\|\||\?\?|\?:|or(?= )|\{(?= ["'])|\.(?:unwrap_or|orElse|getOrElse)\w*\((?:\|_\|)?"""
# What reads a setting, up to where its default starts.
_LOOKUP = (
    rf"""[\w.$]{{1,60}}(?:(?i:env|get|fetch)\(["'][\w.]+["'], ?|(?:[(\[]["'][\w.]+["'][)\]])? (?:{_OR}) )(?=["'])"""
)
_DEFAULT = rf"""["']?[)\]]{{0,2}} ?(?:{_OR})\s{{0,40}}"""


def assigned(text: str, name: Name) -> list[Span]:
    """`name = value`, with any sign, and perhaps a type between them."""
    binding = match_at(_ASSIGNMENT, text, name.end)
    if binding is None:
        return []
    at = binding.end()
    if text[name.end] == ":" and re.search(r"\$\{[\w.]*$", line_before(text, name)):
        fallback = match_at(r":(?![?+]|\d{1,3}[:}])[-=]?([^}\n]{1,512})\}", text, name.end)
        return [fallback.span(1)] if fallback and is_secret(fallback[1], name) else []
    if binding["sign"].startswith((" =", " :")) and (wrapped := match_at(r"\\?\n[ \t+]{1,40}(?=[\"'])", text, at)):
        at = wrapped.end()
    if conversion := match_at(rf"{_CONVERSION}(?:default=)?", text, at):
        return string_at(text, conversion.end(), name)
    if lookup := match_at(_LOOKUP, text, at):
        return string_at(text, lookup.end(), name)
    is_comparison = "==" in binding["sign"] or "!" in binding["sign"]
    if string := match_at(STRING, text, at):
        is_choice = binding["sign"].startswith(" :")  # as in `ok ? "pass" : "fail"`
        is_plain = text[at] != "`" and not is_comparison and not is_choice
        is_telling = _is_telling(name, string["string"])
        return string_at(text, at, name._replace(strength=CERTAIN) if is_plain and is_telling else name)
    if unclosed := match_at(r"[\"'](?=[^\s\"']{1,512}(?:\n|\Z))", text, at):
        start, end = word_at(text, unclosed.end())
        return [(start, end)] if is_password_like(text[start:end]) and is_secret(text[start:end], name) else []
    return [] if binding["type"] or is_comparison else _unquoted(text, at, name, binding["sign"])


def _is_telling(name: Name, value: str) -> bool:
    """Whether a name that is not always a secret's is one here, though its value is plain."""
    if name.strength == FAINT or len(value) < 6:
        return False
    is_constant = name.text.endswith(("_KEY", "_SALT")) and value.isalnum()
    return is_constant or name.text.lower().endswith(("pass", "pwd", "pw", "token"))


def _unquoted(text: str, at: int, name: Name, sign: str) -> list[Span]:
    """In a shell or a config file this is the value itself, and in source code it is a variable."""
    start, end = word_at(text, at)
    value = text[start:end]
    is_attribute = bool(re.fullmatch(r"[\w.]+", value)) and is_code(value)
    if is_attribute and (sign != "=" or rate(value.rpartition(".")[2])[0]) and not re.search(r"\d$", value):
        return []
    if is_placeholder(value) or text.startswith("...", end):
        return []
    if not is_attribute and is_code(text[start : end + 1].rstrip()):
        return []
    is_variable = is_attribute or (value.isidentifier() and not is_random(value))
    if sign == "=" and (name.strength > FAINT or name.text == "PASS"):
        is_argument = is_variable and not name.text.isupper() and match_at(r"\)|,(?!\w)", text, end)
        if (is_argument and not is_password_like(value)) or value.startswith("id="):
            return []
        return [(start, end)] if is_secret(value, name._replace(strength=CERTAIN)) else []
    if not is_secret(value, name):
        return []
    before = line_before(text, name)
    if before.endswith("/") and len(value) <= 12:  # a path or a branch, and then a message or a commit
        return []
    if is_random(value):
        return [(start, end)]
    is_in_code = text.startswith((",", ";", ")"), end) or re.search(r"\b(?:const|let|var|self|this)\b", before)
    if is_variable and is_in_code:
        return []
    if is_password_like(value):
        return [(start, end)]
    if is_variable and len(words_of(value)) > 1 and rate(value)[0] and not name.text.isupper():
        return []
    if is_variable and "=" in sign and before.lstrip("+-").startswith("    "):  # config files indent less
        return []
    is_setting = name.strength == CERTAIN and ends_line(text, end) and not re.search(ERROR_WORDS, before)
    return [(start, end)] if is_setting and value[0].isalnum() else []


def block(text: str, name: Name) -> list[Span]:
    """A value on the lines below its name, as in YAML, a here-document or a string in triple quotes."""
    opening = match_at(
        r"[\"']?:(?: !\w+)?(?P<mark> [|>][-+\d]{0,2})? *\n| ?[=:] ?(?P<end>\"\"\"|'''|<<[-~]?[A-Z]+)\n", text, name.end
    )
    if opening is None or name.is_plural:
        return []
    if opening["end"]:
        end = text.find(opening["end"].lstrip("<-~"), opening.end(), opening.end() + 8192)
        body = match_at(r"\s*", text, opening.end())
        start = body.end() if body else end
        value = text[start:end].rstrip() if end > start else ""
        return [(start, start + len(value))] if value and not is_placeholder(value) else []
    before = line_before(text, name)
    depth = len(before) - len(before.lstrip("+- ")) + 1
    at, spans = opening.end(), []
    while (line := match_at(r"([+-]? +)(\S.*)\n?", text, at)) and len(line[1]) >= depth:
        if not opening["mark"]:
            is_scalar = not re.search(r"[\s:(=]", line[2]) and not before.strip("+- ")
            return literal_at(text, line.start(2), name) if is_scalar and not is_code(line[2]) else []
        spans.append(line.span(2))
        at = line.end()
    return [(spans[0][0], spans[-1][1])] if spans else []


def default(text: str, name: Name) -> list[Span]:
    """`env.NAME || "value"` and its kin."""
    fallback = match_at(_DEFAULT, text, name.end)
    is_lookup = text[name.start - 1 : name.start] in (".", '"', "'")
    return string_at(text, fallback.end(), name) if fallback and is_lookup else []
