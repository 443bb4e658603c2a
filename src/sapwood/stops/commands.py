"""Whether a call is the command that a pattern names.

A pattern is written as the command would be. Its plain words must come in that order, its flags in any, and each may
be a glob. One that opens with a flag or a variable holds for any program.
"""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from sapwood.shell import git_options
from sapwood.shell.calls import Call
from sapwood.shell.programs import is_read_only
from sapwood.shell.syntax import is_assignment, simple_commands
from sapwood.shell.wrappers import program_of
from sapwood.text import word_set

_SAME_FLAGS = {
    "git commit": {"-n": "--no-verify", "-a": "--all", "-s": "--signoff"},
    "git push": {"-f": "--force", "-d": "--delete", "-n": "--dry-run", "-u": "--set-upstream"},
    "git add": {"-A": "--all", "-f": "--force", "-u": "--update"},
    "git clean": {"-f": "--force", "-n": "--dry-run"},
    "git checkout": {"-f": "--force"},
    "git rebase": {"-i": "--interactive"},
    "rm": {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
    "sed": {"-i": "--in-place"},
    "docker": {"-v": "--volumes"},
    **{tool: {"-g": "--global"} for tool in ("npm", "pnpm", "bun")},
}
_SAME_SUBCOMMANDS = {"i": "install"}
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")
# `pnpm prisma` runs the program, where `pnpm rm` is pnpm's own.
_PACKAGE_PROGRAMS = word_set("prisma drizzle-kit jest vitest eslint prettier biome tsc playwright turbo nx wrangler")
# `bun test` is not the script that `bun run test` starts.
_OWN_SUBCOMMANDS = ("bun test", "bun build", "pnpm deploy", "yarn check", "install", "publish", "version")
_TAKE_TEXT = ("-m", "--message", "--grep", "--title", "--body")  # of git and gh
_TARGETS_IN_ANY_ORDER = ("make", "gmake", "just", "task", "rake", "mvn", "mvnw", "gradle", "gradlew", "rm")
_NO_CLUSTERS = ("find", "go", "terraform", "tofu", "java", "mvn", "mvnw", "xcodebuild", "ffmpeg", "cmake")
_LONGEST_CLUSTER = 5
_INTERPRETERS = ("python", "node", "ruby", "php", "sh", "bash", "zsh")


class Parts(NamedTuple):
    """A command line, sorted into kinds of word."""

    name: str  # the program's file name; empty in a pattern for any program
    operands: tuple[str, ...]
    leading: int  # how many of them could be the subcommand, as the others before it may be values of flags
    flags: frozenset[str]
    variables: tuple[str, ...] = ()


def matches(pattern: str, call: Call, branch: str = "") -> bool:
    """`branch` is the one checked out. It counts as the last word of a commit, and of a push that names none."""
    wanted = read_pattern(pattern)
    if not all(any(fnmatchcase(given, each) for given in call.variables) for each in wanted.variables):
        return False
    if not wanted.name:
        return _only_flags_match(wanted, call)
    if wanted.operands and is_read_only(call) and not is_read_only(as_call(pattern)):  # as `git stash list` is
        return False
    return any(_fits(wanted, _parts(words, branch)) for words in _starts(call))


@lru_cache(maxsize=512)
def read_pattern(pattern: str) -> Parts:
    words = as_call(pattern).words
    variables = tuple(word for word in words[:1] if is_assignment(word))
    words = words[len(variables) :]
    while words[1:] and words[-1] == "*":
        words = words[:-1]
    if not words or words[0].startswith("-"):
        words = ("", *words)
    parts = _parts(_without_interpreter(words), "")
    return parts._replace(operands=_without_run(parts), variables=variables)


def as_call(pattern: str) -> Call:
    """The pattern's words as they stand: `sudo make` is not unwrapped to `make`."""
    words = tuple(word for simple in simple_commands(pattern)[:1] for word in simple.words) or (":",)
    return Call(words, words)


def spellings(pattern: str) -> list[list[str]]:
    """Lists of words. A command that matches the pattern holds all of one list."""
    wanted = read_pattern(pattern)
    fixed = [flag for flag in wanted.flags if flag.startswith("--") and not _having_short(flag)]
    words = [wanted.name, *wanted.variables, *fixed]
    if not wanted.name:
        shortened = [command.split() for flag in wanted.flags for command in _having_short(flag)]
        return [[*words, *(flag for flag in wanted.flags if flag.startswith("--"))], *shortened]
    return [words + [word for word in wanted.operands[:1] if word not in _SAME_SUBCOMMANDS.values()]]


def _having_short(flag: str) -> list[str]:
    return [command for command, same in _SAME_FLAGS.items() if flag in same.values()]


def _starts(call: Call) -> Iterator[tuple[str, ...]]:
    yield from call.starts()
    if (script := _without_interpreter(call.words)) != call.words:
        yield script
    if call.program in ("pnpm", "yarn", "bun") and call.words[1:] and call.words[1] in _PACKAGE_PROGRAMS:
        yield call.words[1:]


def _without_interpreter(words: tuple[str, ...]) -> tuple[str, ...]:
    """`python manage.py migrate` is `./manage.py migrate`."""
    runs_a_file = len(words) > 1 and not words[1].startswith("-") and ("." in words[1] or "/" in words[1])
    return words[1:] if runs_a_file and program_of(words[0]) in _INTERPRETERS else words


def _without_run(parts: Parts) -> tuple[str, ...]:
    """`pnpm run lint` is `pnpm lint`."""
    if parts.name not in _SCRIPT_RUNNERS or parts.operands[:1] != ("run",) or len(parts.operands) < 2:
        return parts.operands
    script = parts.operands[1]
    is_taken = script in _OWN_SUBCOMMANDS or f"{parts.name} {script}" in _OWN_SUBCOMMANDS
    return parts.operands if is_taken else parts.operands[1:]


def _only_flags_match(wanted: Parts, call: Call) -> bool:
    if not wanted.flags:
        return bool(wanted.variables)
    if is_read_only(call):  # it may be looking for the flag, or printing it
        return False
    given = _parts(call.words, "")
    same = _same_flags(given.name, given.operands)
    return _has_rest(wanted._replace(flags=frozenset(same.get(flag, flag) for flag in wanted.flags)), given, 0)


def _fits(wanted: Parts, given: Parts) -> bool:
    if not (fnmatchcase(given.name, wanted.name) or program_of(given.name) == wanted.name):
        return False
    if not wanted.operands:
        return _has_rest(wanted, given, 0)
    first = wanted.operands[0]
    is_subcommand = first[:1].isalpha() and "/" not in first and given.name not in _TARGETS_IN_ANY_ORDER
    places = set(range(given.leading if is_subcommand else len(given.operands)))
    if given.name in _SCRIPT_RUNNERS:
        for at in [at for at in places if given.operands[at] == "run"]:
            places.update(_script_places(given, at))
    if "--dry-run" in given.flags - wanted.flags:
        return False
    rest = wanted._replace(operands=wanted.operands[1:])
    return any(fnmatchcase(given.operands[at], first) and _has_rest(rest, given, at + 1) for at in places)


def _script_places(given: Parts, run: int) -> Iterator[int]:
    """Where the script's name may stand after `run`: next, or after the value of a flag such as `--filter`."""
    for at in range(run + 1, min(run + (3 if given.flags else 2), len(given.operands))):
        if _without_run(given._replace(operands=("run", given.operands[at]))) == (given.operands[at],):
            yield at


def _has_rest(wanted: Parts, given: Parts, start: int) -> bool:
    remaining = iter(given.operands[start:])
    if not all(any(fnmatchcase(word, each) for word in remaining) for each in wanted.operands):
        return False
    return all(any(fnmatchcase(flag, each) for flag in given.flags) for each in wanted.flags)


@lru_cache(maxsize=256)
def _parts(words: tuple[str, ...], branch: str) -> Parts:
    name = words[0].rpartition("/")[2]
    operands: list[str] = []
    flags: list[str] = []
    leading, may_be_value = 0, False
    arguments = iter((git_options.from_subcommand(words[1:]) or words[1:]) if name == "git" else words[1:])
    for word in arguments:
        if word == "--" and name not in _SCRIPT_RUNNERS:
            operands += map(_plain, arguments)
        elif word.startswith("-") and len(word) > 1:
            flag, sign, value = word.partition("=")
            found = _split(flag, name)
            flags += found
            may_be_value = not sign and not word[-1].isdigit()
            if name in ("git", "gh") and found[-1] in _TAKE_TEXT:
                if not sign and word.endswith(found[-1].lstrip("-")):
                    next(arguments, None)
            elif value:
                operands.append(value)
        else:
            operands.append(_plain(word))
            if not leading and not may_be_value and not word.startswith("+"):  # as in `cargo +nightly fmt`
                leading = len(operands)
            may_be_value = False
    if name in _SCRIPT_RUNNERS:
        operands = [_SAME_SUBCOMMANDS.get(word, word) for word in operands]
    same = _same_flags(name, operands)
    parts = Parts(name, tuple(operands), leading or len(operands), frozenset(same.get(flag, flag) for flag in flags))
    if branch and (name, *operands[:1]) == ("git", "commit"):
        return parts._replace(operands=(*operands, branch))
    return _pushed(parts, branch) if (name, *operands[:1]) == ("git", "push") else parts


def _split(flag: str, name: str) -> list[str]:
    """The flags of a cluster such as `-rf`. What follows git's `-m` is the message."""
    letters = flag[1:]
    if name == "git" and not letters.startswith("-"):
        letters = "".join(letters.partition("m")[:2])
    if not letters.isalpha() or len(letters) > _LONGEST_CLUSTER or name in _NO_CLUSTERS:
        return [flag]
    return [f"-{letter}" for letter in letters]


def _same_flags(name: str, operands: Sequence[str]) -> dict[str, str]:
    return _SAME_FLAGS.get(" ".join([name, *operands[:1]])) or _SAME_FLAGS.get(name, {})


def _plain(word: str) -> str:
    return word.removeprefix("./").rstrip("/") or word.rstrip("/") or word


def _pushed(parts: Parts, branch: str) -> Parts:
    """A push with each refspec as the branch that it writes to. A leading `+` forces it."""
    subcommand, *rest = parts.operands
    is_forced = any(word.startswith("+") for word in rest)
    if branch and len(rest) < 2 and not parts.flags & {"--tags", "--delete"}:
        rest = [*(rest or ["origin"]), "HEAD"]
    names = [word.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for word in rest]
    operands = (subcommand, *(branch if branch and name == "HEAD" else name for name in names))
    return parts._replace(operands=operands, flags=parts.flags | {"--force"} if is_forced else parts.flags)
