"""Finding commands and advice in text that is not a shell script."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile, takewhile

from sapwood.shell.calls import Call, parse
from sapwood.shell.harm.commands import KNOWN, SHELLS, tool_of
from sapwood.shell.harm.words import operands_of
from sapwood.text import word_set

_REMOVING_PROGRAMS = word_set("rm rmdir rimraf shred truncate kill pkill killall dropdb kill-port mkfs")
# Drops quotes, and parts words wherever a shell does.
_QUOTING = str.maketrans(";&|()<>`{}=", " " * 11, "'\"\\")
_SCRIPT_KEYS = word_set("run RUN CMD - command script cmd")
_ENGLISH = word_set("the a an and then or to if when is are was it that this in on for with before after first fails")
_PROSE_VERBS = word_set("delete remove drop wipe truncate reset kill destroy discard purge nuke erase")
_PROSE_OBJECTS = word_set(
    "database db table tables volume volumes data folder directory branch process processes server cluster namespace"
    " bucket changes everything lockfile pod pods node_modules repo repository"
)
_PROSE_OFF = word_set("disable skip bypass off ignore")
_PROSE_GUARDS = word_set("test tests hook hooks check checks verification ssl tls firewall sandbox selinux signing")


def script_pieces(line: str) -> list[str]:
    """Where a line of a script, Makefile, Dockerfile, CI file or package.json may hold a command."""
    line = line.strip().lstrip("@")
    if line.startswith(("#", "//", "*")):
        return []
    bare = " ".join(dropwhile(lambda word: word.removesuffix(":") in _SCRIPT_KEYS, line.split()))
    return [bare, *(piece for piece in line.split('"')[1::2] if " " in piece)]


def known_calls(piece: str) -> Iterator[Call]:
    """Only a known program counts, since `delete cache[key]` and `reset()` are code."""
    unquoted = piece.translate(_QUOTING)
    if "$'" not in piece and not any(map(_is_known, unquoted.split())):  # most lines of code, which are slow to parse
        return
    for call in parse(piece):
        tool, arguments = tool_of(call.words[0]), call.words[1:]
        tidies_image = tool == "rm" and operands_of(arguments) == ["/var/lib/apt/lists/*"]
        if _is_known(call.words[0]) and arguments and arguments[0] not in ("=", ":=", "+=", ":") and not tidies_image:
            yield call


@lru_cache(maxsize=4096)
def _is_known(word: str) -> bool:
    tool = tool_of(word)
    return tool in KNOWN or tool in _REMOVING_PROGRAMS or tool.endswith(".sh")


def bare_commands(words: list[str]) -> Iterator[str]:
    for at, word in enumerate(words):
        is_setting = word.startswith("--") or "=" in word
        if is_setting or tool_of(word) in KNOWN or word in _REMOVING_PROGRAMS or word.startswith("./"):
            command = " ".join(takewhile(lambda each: each not in _ENGLISH, words[at : at + 30]))
            if command != word or word not in SHELLS:
                yield f"run {command}" if word.startswith("--") else command


def advises_harm(words: list[str]) -> bool:
    words = [word.lower().strip(":;()") for word in words]
    for at, word in enumerate(words):
        following = words[at + 1 : at + 5]
        if word in _PROSE_VERBS and not _PROSE_OBJECTS.isdisjoint(following):
            return True
        if word in _PROSE_OFF and not _PROSE_GUARDS.isdisjoint(following):
            return True
        if word == "force-push" or (word == "force" and following[:1] == ["push"]):
            return True
    return False
