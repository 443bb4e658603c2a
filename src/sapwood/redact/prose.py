"""Values that no syntax binds to a secret's name, and that must look like a secret themselves."""

import re
from collections.abc import Iterator

from sapwood.redact.literals import is_secret, line_before, match_at, word_at
from sapwood.redact.names import ABOUT, CERTAIN, FAINT, LIKELY, Name, words_of
from sapwood.redact.values import REDACTED, STRING, Span, is_code, is_password_like, is_random

_STATES = (
    r"\w+(?:ed|ing|ly|ble|ive|ent|ect|lid|ory|ary|less)|wrong|weak|short|long|blank|fine|ok|okay|secure|safe|right"
)
_VERB = r"[*`\"']{0,2}(?P<whose>(?: [\w@.'-]{1,40}){0,6}?)(?: (?:is|was|to|be)(?: now)?:? |: |'s | ?[是为為は] ?)"
_LINKS = ("is", "as", "for", "into")
_VALUE_FIRST = rf"""(?<!\S)[`"']?([^\s`"']{{6,}})[`"']? (?:{"|".join(_LINKS)}) (?:the|my|our|your) (?:\w+ ){{0,2}}$"""
_COMMENTED = r"[\"']([^\s\"']{6,})[\"'][);,]{0,3} +(?:#|//) (?:\w+ ){0,2}$"
_WORD = r"[\w+/!@#$%^*~.-]{6,}=*"
_NOT_A_SECRET = r"\.[a-z]{1,5}(?![A-Za-z0-9])|/[a-z_-]{3,}/|^\d{4}-?\d\d-?\d\dT"  # a file, a host, a path or a time
_OPENERS = ("'", '"', "`", "{", "[[", ": ", "→ ", "> ", "| ", "\n")


def said_after(text: str, name: Name) -> list[Span]:
    """As in "the password for staging is …"."""
    verb = match_at(_VERB, text, name.end)
    if verb is None or text.endswith("/", 0, name.start):
        return []
    string = match_at(STRING, text, verb.end())
    start, end = string.span("string") if string else word_at(text, verb.end())
    value, whose = text[start:end], verb["whose"].lower().split()
    if not is_secret(value, name) or is_code(value) or ABOUT.intersection(whose[-1:]):
        return []
    is_direct = verb[0].strip() in ("is", "is:")
    if is_password_like(value):
        is_linked = not whose or whose[0] in ("for", "of", "on", "to", "should", "will")
        return [(start, end)] if is_linked and (name.strength == CERTAIN or is_direct or is_random(value)) else []
    ends_sentence = name.text == "password" and value.isalnum() and match_at(r"\.?(?:\n|\Z)", text, end)
    is_value = (string or ends_sentence) and not re.fullmatch(_STATES, value)
    return [(start, end)] if is_direct and name.strength == CERTAIN and is_value else []


def said_before(text: str, name: Name) -> list[Span]:
    """As in "use … as the password", or a string with a comment that says what it is."""
    before = line_before(text, name)
    said = re.search(_VALUE_FIRST, before) if any(f" {link} " in before for link in _LINKS) else None
    if said is None and ("#" in before or "//" in before) and match_at(r"(?: key)?(?:\n|\Z)", text, name.end):
        said = re.search(_COMMENTED, before)
    if said is None or not is_secret(said[1], name):
        return []
    is_quoted = said.start(1) > said.start() and name.text == "password"
    if is_quoted or is_random(said[1]) or (name.strength == CERTAIN and is_password_like(said[1])):
        offset = name.start - len(before)
        return [(offset + said.start(1), offset + said.end(1))]
    return []


def listed(text: str, name: Name) -> list[Span]:
    """The random-looking items of `api_keys = […]`, or of the indented lines under `passwords:`."""
    pattern = r"[\"']? ?[:=] ?(?:[\[{(][^\]})]{1,1000}|(?:\n[ \t]+[^\n]{1,200}){1,20})"
    items = match_at(pattern, text, name.end) if name.is_plural else None
    return list(_random_words(text, name.end, items.end(), name)) if items else []


def near(text: str, name: Name) -> list[Span]:
    """The first random-looking word on the rest of the line, or alone on the next one."""
    if name.strength == FAINT:
        is_spoken_of = text.startswith((" is ", " for "), name.end) or text.endswith("with the ", 0, name.start)
        if name.text.lower() != "key" or not is_spoken_of:
            return []
        name = name._replace(strength=LIKELY)
    if text[name.start - 1 : name.start] == "/" or match_at(r"/|\.[a-z.]{1,20}[:(]", text, name.end):
        return []
    reach = match_at(r"[^\n]{0,80}(?:\n(?:\s|```\w*){0,20}(?=\S{8,512}(?:\n|\Z))\S)?", text, name.end)
    end = reach.end() if reach else name.end
    for start, stop in _random_words(text, name.end, end, name):
        between = text[name.end : start]
        is_continued = "\n" not in between or between.partition("\n")[0].rstrip("* ").endswith((":", " is", "="))
        is_hash = stop - start in (*range(13), 40) and re.fullmatch(r"[0-9a-f]+", text[start:stop])
        if REDACTED in between or not is_continued:
            break
        if not is_hash:
            return [(start, stop)]
    return []


def _random_words(text: str, start: int, end: int, name: Name) -> Iterator[Span]:
    """Those that start in this stretch, other than paths, file names and what is called an id or the like."""
    words = re.compile(_WORD, re.ASCII)
    for word in words.finditer(text, start, end + 128):
        if word.start() >= end:
            return
        value = word[0].rstrip(".*").lstrip("*")
        if value.isalpha() and value.islower():
            continue
        lead = text[max(word.start() - 24, start) : word.start()]
        is_set_off = name.strength == CERTAIN and lead.endswith(_OPENERS)
        if not (is_random(value) or (is_set_off and is_password_like(value))) or not is_secret(value, name):
            continue
        label = [] if "(" in lead[-2:] else words_of(lead)[-1:]
        if not re.search(_NOT_A_SECRET, value) and not ABOUT.intersection(label):
            whole = (words.match(text, word.start()) or word)[0]
            yield text.index(value, word.start()), word.start() + len(whole.rstrip(".*"))
