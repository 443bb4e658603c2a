"""What commands are for: looking around, setting up, testing, building or linting."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

_LOOKS = (
    " ls ll cat bat head tail less more nl wc grep egrep fgrep rg ag ack find fd tree which whereis type command stat"
    " file diff cmp comm pwd echo printf printenv env date whoami id uname hostname ps pgrep lsof ss netstat df du free"
    " sort uniq cut tr awk sed jq yq xxd od hexdump strings readlink realpath basename dirname man test [ [[ true false"
    " : sleep wait cd pushd popd tee xargs column ldd nm curl ping dig nc pg_isready exit set sapwood "
)
_LOOKING_VERBS = (
    " status log diff show blame grep ls-files ls-tree ls-remote rev-parse reflog describe check-ignore branch list ls"
    " view info freeze outdated why tree search ps logs images inspect version help doc env get describe "
)
_FETCHING_TOOLS = " go flutter dart "  # their `get` installs
_QUIET_WRAPPERS = r"(?:(?:time|nice|nohup|exec|env|stdbuf -\w+|timeout(?: -\S+)* \S+) )*"
_LAUNCHERS = (
    r"(?:(?:sudo|xvfb-run|npx|bunx|uvx|(?:uv|poetry|pipenv|pdm|hatch|pipx) run|(?:bundle|pnpm|npm|yarn|mise) exec"
    r"|conda run -n \S+|docker[ -]compose (?:exec|run)(?: -\S+)* \S+|nix develop -c|dotenv)(?: -\S*)* )*"
    r"(?:(?:\S*/)?(?:python[\d.]*|node|ruby|perl|php|bash|sh|zsh|tsx|ts-node)(?: -W \S+| -(?![mce] )\S+)*(?: -m)? (?!-))?"
)
_GOALS = (
    ("install", r"install|i|ci|add|sync|restore|deps\.get|get|download|tidy"),
    (
        "test",
        r"(?:.*[-_:.]|run|py|unit|c|vi|nex|nose)?tests?(?:[-_:.].*)?|r?spec|jest|mocha|tox|nox|phpunit|verify|e2e",
    ),
    ("lint", r".*lint.*|ruff|flake8|mypy|pyright|clippy|vet|credo|dialyzer|rubocop|type-?check|check|shellcheck|biome"),
    ("format", r"(?:.*[-_:])?(?:format|fmt)(?:[-_:].*)?|black|isort|prettier|gofmt|rustfmt"),
    (
        "build",
        r"(?:build|compile)(?:[-_:.].*)?|package|assemble|tsc|g?make|ninja|cc|gcc|g\+\+|clang|javac|rustc|webpack",
    ),
)
_SETUP = (
    r"mkdir|touch|chmod|ln|cp|export|unset|source|\.|ulimit|createdb|nvm|pyenv|rbenv|asdf|rustup|corepack|direnv|cmake"
    r"|(?:.*[-_:.])?(?:setup|bootstrap|configure|config|init|migrate|makemigrations|seed|generate|codegen|gen|protoc?"
    r"|prepare|create|up|start|pull|fetch|submodule|update|upgrade|rebuild|vendor|lock|venv|activate|use|deps)(?:[-_:.].*)?"
)
_PLAIN_TOOLS = " mkdir touch chmod ln cp mv rm export unset source . "


class Job(NamedTuple):
    """A call, taken apart: `uv run pytest -x tests` is the launcher `uv run`, the tool `pytest` and its arguments."""

    launcher: str
    path: str
    tool: str
    verb: str
    flags: tuple[str, ...]
    targets: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.path} {self.verb}".strip()


def job_of(words: Sequence[str]) -> Job:
    head = " ".join(word.replace(" ", "_") or "_" for word in words[:12])
    match = re.match(f"({_QUIET_WRAPPERS})({_LAUNCHERS})", head)
    skipped, launcher = (len(match[0].split()), match[2].strip()) if match else (0, "")
    program, *rest = words[skipped:] or [""]
    tool = re.sub(r"(?<=^python)[\d.]+$|(?<=^pip)[\d.]+$", "", program.rpartition("/")[2])
    flags = tuple(word for word in rest if word.startswith("-") and word.strip("-"))
    plain = [word for word in rest if not word.startswith("-")]
    verbs = 0
    if plain and _takes_a_verb(tool) and re.fullmatch(r"[a-z][\w:-]*(?:\.[a-z]{3,})?|:[\w:-]+", plain[0]):
        verbs = 2 if plain[0] in ("run", "compose", "mod", "pip", "clean") and len(plain) > 1 else 1
        if verbs == 2 and not re.fullmatch(r"[a-z][\w:-]*", plain[1]):
            verbs = 1
    path = tool if program.startswith(("/", "~")) else program.removeprefix("./")
    if program.startswith(("/", "~")) and not launcher:
        launcher = program.rpartition("/")[0]
    return Job(launcher, path, tool, " ".join(plain[:verbs]), flags, tuple(plain[verbs:]))


def _takes_a_verb(tool: str) -> bool:
    if tool in ("make", "gmake", "ruff", "biome", "golangci-lint"):
        return True
    return f" {tool} " not in _PLAIN_TOOLS and not _goal_of_word(tool)


def _goal_of_word(word: str) -> str:
    return next((goal for goal, pattern in _GOALS if re.fullmatch(pattern, word)), "")


def goal(job: Job) -> str:
    """install, test, lint, format or build; empty for anything else."""
    if job.tool == "git":
        return ""
    if job.tool in ("make", "gmake") and job.verb not in ("", "all"):
        return "test" if job.verb == "check" else _goal_of_word(job.verb)
    if not job.verb and job.tool in ("yarn", "bundle"):
        return "install"
    return _goal_of_word(job.verb.rpartition(" ")[2]) or _goal_of_word(job.tool)


def sets_up(job: Job) -> bool:
    """Whether it is the kind of command that prepares an environment."""
    if goal(job) == "install" or any(flag in ("--fix", "--write") for flag in job.flags):
        return True
    return any(re.fullmatch(_SETUP, word) for word in (job.tool, *job.verb.split()))


def looks(job: Job) -> bool:
    """Whether it only reads."""
    if "--version" in job.flags or "--help" in job.flags or (job.flags in (("-V",), ("-version",)) and not job.targets):
        return True
    if f" {job.path} " in _LOOKS:
        return not (job.tool == "curl" and any(flag in ("-o", "-O", "-LO", "--output") for flag in job.flags))
    if job.tool == "gh":
        return any(word in ("view", "list", "diff", "checks", "status") for word in job.targets[:1])
    if job.verb == "get" and f" {job.tool} " in _FETCHING_TOOLS:
        return False
    return bool(job.verb) and job.verb[:4] != "run " and f" {job.verb.rpartition(' ')[2]} " in _LOOKING_VERBS
