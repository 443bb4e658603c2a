"""What a call is for: looking around, setting up, testing, building or linting."""

import re
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from sapwood.shell.calls import Call
from sapwood.shell.wrappers import program_of
from sapwood.text import word_set

_READ_ONLY = word_set(
    "ls ll cat bat head tail less more nl wc grep egrep fgrep rg ag ack find fd tree which whereis type command stat"
    " file diff cmp comm pwd echo printf printenv env date whoami id uname hostname ps pgrep lsof ss netstat df du free"
    " sort uniq cut tr awk sed jq yq xxd od hexdump strings readlink realpath basename dirname man test [ [[ true false"
    " : sleep wait popd tee xargs column ldd nm curl ping dig nc pg_isready exit set read seq base64 paste sapwood"
    " break continue return"
)
_READING_VERBS = word_set(
    "status log diff show blame grep ls-files ls-tree ls-remote rev-parse rev-list merge-base reflog describe"
    " check-ignore branch list ls view info freeze outdated why tree search ps logs images inspect version help env"
    " get checks capture fsck tasks"
)
_OBJECT = r"(?<=list|show|ribe|ture)-.*"  # of a verb, as in `list-windows`
_FETCHING_TOOLS = ("go", "flutter", "dart")  # their `get` installs
_INTERPRETERS = word_set("python node ruby perl php bash sh zsh tsx ts-node elixir")
_GOALS = (
    ("install", r"install|i|ci|add|sync|restore|deps\.get|get|download|tidy"),
    ("format", r"(?:.*[-_:])?(?:format|fmt|fix)(?:[-_:].*)?|black|isort|prettier|gofmt|rustfmt"),
    (
        "test",
        r"(?:.*[-_:.]|run|py|unit|c|vi|nex|nose)?tests?(?:[-_:.A-Z].*)?|r?spec|jest|mocha|tox|nox|phpunit|e2e"
        r"|verify(?:\.\w+)?",
    ),
    ("typecheck", r"mypy|pyright|dialyzer|type-?check(?::.*)?|check[-:]types"),
    (
        "lint",
        r".*lint.*|ruff|flake8|clippy|vet|credo|rubocop|check(?:\.\w+)?|shellcheck|biome|staticcheck|pre-commit|validate",
    ),
    (
        "build",
        r"(?:build|compile)(?:[-_:.].*)?|package|assemble\w*|tsc|g?make|ninja|cc|gcc|g\+\+|clang|javac|rustc|webpack",
    ),
)
CHECKS = ("test", "typecheck", "lint", "build")
_SETUP = (
    r"mkdir|touch|chmod|ln|cp|export|set|unset|source|\.|ulimit|createdb|nvm|pyenv|rbenv|asdf|rustup|corepack|direnv|cmake"
    r"|(?:.*[-_:.])?(?:setup|bootstrap|configure|config|init|migrate|makemigrations|seed|generate|codegen|gen|protoc?"
    r"|prepare|create|up|start|pull|fetch|submodule|update|upgrade|rebuild|vendor|lock|venv|activate|use|deps|trust)"
    r"(?:[-_:.].*)?"
)
# Trackers and other tools use these verbs too.
_LOOSE_VERBS = ("update", "create", "sync", "add", "use", "config")
MANAGERS = word_set(
    "npm pnpm yarn bun uv pip poetry pdm conda mamba cargo rustup bundle gem composer apt apt-get apk brew dnf nvm fnm"
    " mise asdf sdk git docker podman colima systemctl dotnet pod make just"
)
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun", "mise")
_VERB_GROUPS = word_set("run compose mod pip clean pr issue repo stash lfs env machine desktop")
_PLAIN_TOOLS = word_set("mkdir touch chmod ln cp mv rm export unset source . cmake cd")
_LEADING_VALUED = ("-C", "-c", "-F", "--filter", "--dir", "--cwd", "--prefix", "--workspace")
_FIXING_FLAGS = ("--fix", "--write", "--apply", "--autocorrect")


class Invocation(NamedTuple):
    """A call, taken apart: `python bin/test.py -x a` is the tool `test.py`, at the path `bin/test.py`."""

    path: str
    tool: str
    verb: str
    flags: tuple[str, ...]
    targets: tuple[str, ...]
    file: str  # as it was given, where `path` leaves out a folder that is outside the project

    @property
    def name(self) -> str:
        return f"{self.path} {self.verb}".strip()


def invocation(call: Call) -> Invocation:
    return _invocation(call.words)


@lru_cache(maxsize=1024)
def _invocation(words: tuple[str, ...]) -> Invocation:
    program, *rest = _from_script_on(words)
    tool = re.sub(r"(?<=.)@.*", "", program_of(program))
    flags = tuple(word for word in rest if re.match(r"--?[^-]|\+[a-z]{4}|\+\d|[A-Z_]+=", word) and tool != "export")
    # A message, a query or a script is not what a call is aimed at.
    plain = [word for word in rest if word not in flags and word.strip("-") and not re.search(r"\s", word)]
    verb = _verb(tool, rest, plain)
    targets = tuple(word for word in plain if word not in verb)
    if tool in _SCRIPT_RUNNERS and verb[:1] == ["run"]:
        verb = verb[1:]
    path = tool if program.startswith(("/", "~")) or "/" not in program else program.removeprefix("./")
    return Invocation(path, tool, " ".join(verb), flags, targets, program)


def _from_script_on(words: tuple[str, ...]) -> tuple[str, ...]:
    """In `python -W error app.py`, what runs is `app.py`."""
    if program_of(words[0]) in _INTERPRETERS:
        for at, word in enumerate(words[1:], 1):
            if word in ("-c", "-e", "-p", "-", "--test"):
                break
            if not word.startswith("-") and words[at - 1] not in ("-W", "-X", "-r", "-d", "--import"):
                return words[at:]
    return words


def _verb(tool: str, arguments: list[str], plain: list[str]) -> list[str]:
    """The subcommand, such as `test` or `compose up`."""
    if not _takes_a_verb(tool):
        return []
    own = takewhile(lambda pair: pair[1] != "--", pairwise(["", *arguments]))
    plain = [word for before, word in own if word in plain and not _is_value(before, word, arguments[0])]
    if not plain:
        return []
    # An unknown long flag may have a value too, as in `mvn --projects api test`.
    if arguments[0].startswith("-") and "=" not in arguments[0] and arguments[1] == plain[0] and len(plain) > 1:
        is_verb_next = not _goal_of_word(plain[0]) and (_goal_of_word(plain[1]) or plain[1] == "run")
        plain = plain[1:] if is_verb_next else plain
    words = plain[: 2 if plain[0] in _VERB_GROUPS else 1]
    return list(takewhile(lambda word: re.fullmatch(r":?[a-z][\w:-]*(?:\.[a-z]{3,})?", word), words))


def _is_value(flag: str, word: str, first: str) -> bool:
    """As in `psql -U shop` and `cargo run --bin shop`. A long flag that comes `first` seldom has one."""
    if flag in _LEADING_VALUED:
        return True
    is_open = flag.startswith("-") and "=" not in flag and (len(flag) == 2 or flag != first)
    return is_open and not (word in _VERB_GROUPS or word in _READING_VERBS or _goal_of_word(word))


def _takes_a_verb(tool: str) -> bool:
    if tool in ("make", "gmake", "ruff", "biome", "golangci-lint"):
        return True
    return tool not in _PLAIN_TOOLS and tool not in _READ_ONLY and not _goal_of_word(tool)


@lru_cache(maxsize=256)
def _goal_of_word(word: str) -> str:
    return next((goal for goal, pattern in _GOALS if re.fullmatch(pattern, word)), "")


def goal(call: Call) -> str:
    """install, format or one of `CHECKS`; empty for anything else."""
    return _goal(invocation(call))


@lru_cache(maxsize=1024)
def _goal(run: Invocation) -> str:
    if run.tool in ("git", "gh") or run.path in _READ_ONLY:
        return ""
    if run.tool in ("node", "deno") and "--test" in run.flags:
        return "test"
    if run.tool == "cmake" and ("--build" in run.flags or "--install" in run.flags):
        return "build" if "--build" in run.flags else "install"
    if run.tool in ("make", "gmake") and run.verb not in ("", "all"):
        return "test" if run.verb == "check" else _goal_of_word(run.verb)
    if not run.verb and run.tool in ("yarn", "bundle"):
        return "install"
    if run.tool == "tsc" and "--noEmit" in run.flags:
        return "typecheck"
    if "ci" in (run.verb, run.tool) and run.tool not in ("npm", "bun"):
        return "lint" if run.tool == "biome" else "test"
    found = _goal_of_word(re.sub(r".* |^:.*:", "", run.verb)) or _goal_of_word(run.tool)
    if found == "format" and any("check" in word or "verify" in word for word in (*run.flags, run.verb)):
        return "format" if any(flag in _FIXING_FLAGS for flag in run.flags) else "lint"
    return "format" if found == "lint" and any(flag in _FIXING_FLAGS for flag in run.flags) else found


def sets_up(call: Call) -> bool:
    """Whether it is the kind of command that prepares an environment."""
    run = invocation(call)
    if run.verb.rpartition(" ")[2] in _LOOSE_VERBS and run.tool not in MANAGERS:
        return False
    verbs = run.verb.split() or run.targets[-1:]  # as in `pg_ctl -D data start`
    return goal(call) == "install" or any(re.fullmatch(_SETUP, word) for word in (run.tool, *verbs))


def is_read_only(call: Call) -> bool:
    return _is_read_only(call.words)


@lru_cache(maxsize=1024)
def _is_read_only(words: tuple[str, ...]) -> bool:
    if words[0] in _READ_ONLY or (words[0].startswith(("/bin/", "/usr/bin/")) and program_of(words[0]) in _READ_ONLY):
        downloads = words[0] == "curl" and any(word in ("-O", "-LO", "--output") for word in words)
        return not downloads and words != ("set", "-a")
    run = _invocation(words)
    if "--version" in run.flags or "--help" in run.flags:
        return True
    if run.flags in (("-v",), ("-V",), ("-version",)) and len(words) == 2:
        return True
    if run.verb and run.targets[:1] in (("view",), ("list",), ("ls",), ("diff",), ("checks",), ("status",)):
        return True
    if run.verb == "get" and run.tool in _FETCHING_TOOLS:
        return False
    is_a_script = run.verb.startswith("run ") and run.tool != "gh"
    return not is_a_script and re.sub(_OBJECT, "", run.verb.rpartition(" ")[2]) in _READING_VERBS


def inline_script(call: Call) -> str:
    """The program that a call carries with it, as in `python -c` or `node <<EOF`."""
    if invocation(call).tool not in _INTERPRETERS:
        return ""
    given = (call.words[at + 1] for at, word in enumerate(call.words[:-1]) if word in ("-c", "-e"))
    return call.stdin or next(given, "")
