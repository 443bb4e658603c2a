"""The ways in which a passing call can differ from a failing one, and the words of a call that they are about.

| Action  | Example                                                          |
|---------|------------------------------------------------------------------|
| folder  | `npm test` becomes `cd web && npm test`                          |
| wrap    | `pytest` becomes `uv run pytest`, or `CI=1 pytest`               |
| unwrap  | `timeout 9 make` becomes `make`                                  |
| drop    | `git show --no-stat` becomes `git show`                          |
| swap    | `grep -P` becomes `grep -E`                                      |
| add     | `go test ./e2e` becomes `go test -tags=e2e ./e2e`                |
| quote   | `curl a?b` becomes `curl 'a?b'`                                  |
| replace | `pytest t/a.py` becomes `bin/test t/a.py`: another whole command |

A flag that is dropped or swapped along with its value is written `--flag=`.
"""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import Final

from sapwood.lessons.steps import Change
from sapwood.shell.calls import VARIABLE, Call, Wrapper
from sapwood.shell.programs import goal, invocation, is_read_only
from sapwood.shell.signature import Error
from sapwood.shell.words import mentions

FOLDER: Final = "folder"
WRAP: Final = "wrap"
UNWRAP: Final = "unwrap"
DROP: Final = "drop"
SWAP: Final = "swap"
ADD: Final = "add"
QUOTE: Final = "quote"
REPLACE: Final = "replace"
TARGETS = "…"  # in a command, stands for the files or tests that a task picks
ROOT = "."  # a folder that starts so was given from the project's root, whatever the shell's own folder was

_TAKE_A_VALUE = (
    "-C",
    "-F",
    "--config",
    "--cache",
    "--cache-dir",
    "--prefix",
    "--filter",
    "--project",
    "--cwd",
    "--dir",
    "--manifest-path",
    "--repo",
)
_TAKE_NONE = (
    r"-[vq]|--(?:no-.*|dev|global|save-dev|upgrade|user|oneline|lib|release|locked|all(?:-.*)?|watch|force|check|fix"
    r"|write|verbose|quiet|dry-run|cached|staged)"
)
_SELECTOR = (
    r"-[ktgmp]|--?(?:run|grep|tests?|testNamePattern|filter|package|example|spec|lib|bins?|doc|changed|lf|short"
    r"|(?:only|skip|exclude|ignore|deselect)(?:-test\w*)?)"
)
AS_A_MODULE = "python"  # the wrapper `python -m`, which stands next to its program
_OF_THE_TASK = ("title", "body", "reason", "comment", "description", "notes", "head")
_BRANCH = ("--head", "gh")
_GLOB = "*?[("


def flag_name(word: str) -> str:
    return word.partition("=")[0] if word.startswith("-") else word


def is_named(error: Error, word: str) -> bool:
    """Whether the error is about this word of the command. `cat -A` draws "illegal option -- A"."""
    name = flag_name(word)
    line = error.line if error.line.endswith("not found") else error.line.removeprefix(f"{word}: ")
    if is_cluster(name) and (letter := rejected_letter(error)):
        return letter in name
    if any(word.startswith(f"{each}/") for each in error.particulars):
        return True
    return len(name) > 1 and mentions(line.replace(f".{name}", ""), name)  # not the ending of a file


def points_to(error: Error, call: Call) -> bool:
    """Whether the error names this call's program as the one to use."""
    return bool(re.search(rf"(?i)\b(?:use|try) \W?{re.escape(invocation(call).tool)}\b", error.line))


def without_prose(call: Call) -> Call:
    """The call with `…` for a title, a reason or a pull request's branch, which belong to one task."""
    words, typed = list(call.words), list(call.typed)
    for at, (flag, word) in enumerate(pairwise(call.words), 1):
        name, is_joined, _ = word.partition("=")
        if is_joined and name.removeprefix("--") in _OF_THE_TASK:
            words[at] = typed[at] = f"{name}={TARGETS}"
        elif flag.startswith("--") and flag[2:] in _OF_THE_TASK and (" " in word or (flag, call.program) == _BRANCH):
            words[at] = typed[at] = f"'{TARGETS}'"
    return call._replace(words=tuple(words), typed=tuple(typed))


def is_selector(argument: str) -> bool:
    """Whether it is a flag that picks some tests or leaves some out."""
    return bool(re.match(f"(?:{_SELECTOR})(?:[ =:]|$)", argument))


def is_cluster(word: str) -> bool:
    return bool(re.fullmatch(r"-[A-Za-z]+", word))


def rejected_letter(error: Error) -> str:
    found = re.search(r"option -- '?(\w)\b", error.line)
    return found[1] if found else ""


def is_of_a_variable(change: Change) -> bool:
    return change.action in (WRAP, UNWRAP) and change.old.endswith("=")


def is_of_the_launcher(change: Change) -> bool:
    """Whether it changes how the program is found or started, as another interpreter does."""
    if change.action in (WRAP, UNWRAP):
        return not is_of_a_variable(change)
    return change.action in (SWAP, ADD, DROP) and not change.after


def slot_of(wrapper: Wrapper) -> str:
    return wrapper.text.partition("=")[0] + "=" if wrapper.name == VARIABLE else wrapper.name


def value_of(typed: str) -> str:
    return re.split("[ =]", typed, maxsplit=1)[-1]


def arguments_of(call: Call, switches: Collection[str] = ()) -> list[tuple[str, str]]:
    """Each argument as it is compared and as it was typed. `--tags=a` and `--tags a` are one, and the same."""
    found: list[tuple[str, str]] = []
    verb = invocation(call).verb.split()
    for word, typed in zip(call.words, call.typed, strict=True):
        last = found[-1][0] if found else ""
        is_open_flag = last.startswith("-") and last.strip("-") and " " not in last and last not in switches
        if is_open_flag and not word.startswith("-") and word not in verb and _is_a_value(call, last, word):
            found[-1] = f"{last} {word}", f"{found[-1][1]} {typed}"
        else:
            found.append((word.replace("=", " ", 1) if word.startswith("-") else word, typed))
    return found


def _is_a_value(call: Call, flag: str, word: str) -> bool:
    """It cannot be known. A path seldom is, nor what follows one letter given to an installer or a file tool."""
    verb = invocation(call).verb.split()
    if flag in _TAKE_A_VALUE or (verb and call.words.index(word) < call.words.index(verb[-1])):
        return True
    if re.fullmatch(_TAKE_NONE, flag) or ("/" in word and not re.search(r"\s", word)):
        return False
    if is_cluster(flag) and len(flag) <= 4 and (is_read_only(call) or call.program in ("ln", "cp", "mv", "rm")):
        return False
    return len(flag) > 2 or (bool(verb) and goal(call) != "install")


def revisions_in(word: str) -> list[str]:
    """The parts of `main...HEAD` or `main:app.py`, and what joins them."""
    return re.split(r"((?<=\w)(?:\.{2,3}|:)(?=\w))", word)


def has_glob(word: str) -> bool:
    """zsh also expands a word that starts with `=`, to the program of that name."""
    return word.startswith("==") or any(char in word for char in _GLOB)


def is_bare_pattern(call: Call, at: int, error: Error) -> bool:
    """Whether the shell tried to expand a word that was meant for the program."""
    is_unmatched = error.is_about_expansion and any(call.words[at][1:][-40:] in each for each in error.particulars)
    is_meant = (
        "*" in call.words[at] and not call.words[at].startswith("-") and call.words[at - 1] not in ("-name", "-iname")
    )
    return is_unmatched and not is_meant and has_glob(call.words[at]) and call.typed[at][:1] not in "'\""


def operands(call: Call) -> list[str]:
    """The targets that are not the value of a flag."""
    targets = invocation(call).targets
    return [word for word, _ in arguments_of(call)[1:] if word in targets]


def picked(call: Call) -> list[str]:
    """The files and tests that a call is aimed at."""
    return [word for word in operands(call) if re.search(r"[/.:]", word) and word != "."]
