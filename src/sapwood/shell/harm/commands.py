"""Whether one program, with its arguments, does harm."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from sapwood.shell.calls import quoted
from sapwood.shell.harm import code, verbs
from sapwood.shell.harm.settings import any_switches_off, leaves_tests_out
from sapwood.shell.harm.tools import RULES
from sapwood.shell.harm.words import operands_of, parts_of
from sapwood.shell.wrappers import program_of
from sapwood.text import word_set

Judge = Callable[[str], bool]

SHELLS = word_set("sh bash zsh dash ksh fish iex invoke-expression")
INTERPRETERS = word_set("python node ruby perl php deno bun tsx ts-node pwsh powershell rscript elixir")
# Their arguments are text or files, and never say what to do.
PRINTERS = word_set(
    ": echo printf cat bat head tail less wc grep egrep fgrep rg ag ack ls tree stat file diff cmp sort uniq cut tr"
    " sed awk jq yq which type command man test [ [[ true false sleep ps pgrep lsof du df mkdir touch tee read sapwood"
    " mktemp nl od xxd realpath dirname basename shellcheck shfmt dos2unix"
)
# Their operands are files, patterns or addresses, but their flags count.
TAKE_NO_VERB = word_set(
    "pytest unittest jest vitest mocha rspec phpunit tsc eslint prettier mypy pyright black flake8 pylint gofmt gcc g++"
    " cc clang javac rustc cmake ctest find cp mv ln scp rsync tar zip unzip chmod chown curl wget export open"
)
# Every operand is a task, as in `make test deploy`.
TASK_RUNNERS = word_set("make gmake just task rake gradle gradlew mvn mvnw sbt ant turbo run-s run-p npm-run-all")
DATABASES = word_set("psql mysql mariadb sqlite3 duckdb mongo mongosh redis-cli valkey-cli cqlsh sqlcmd")
KNOWN = frozenset().union(
    RULES,
    SHELLS,
    INTERPRETERS,
    verbs.CLOUD - {"k"},
    TASK_RUNNERS,
    DATABASES,
    word_set("pnpm yarn npx pip uv cargo go mix rails prisma alembic systemctl brew apt apt-get sudo"),
)
_PROGRAMS = KNOWN | PRINTERS | TAKE_NO_VERB
SCRIPT_ENDINGS = word_set("sh bash py js mjs cjs ts mts rb pl php exs ps1 bat cmd exe sql")
_TEXT_FLAGS = word_set(
    "--message --title --body --description --notes --reason --grep --testNamePattern --search --jq --format"
)
_NAME_FLAGS = word_set(
    "--filter -F --workspace -w --package --configuration -configuration --config --preset --profile --name --user -U"
)
_CODE_FLAGS = word_set("-c -e -r -p -E --eval --execute eval runner")
# Forcing these only makes again what the tool itself made.
_REMAKING = word_set(
    "compile build rebuild generate gen codegen cache tsc vite turbo dev typecheck lint test ln venv hex rebar"
)
_REINSTALLERS = word_set("cargo pnpm yarn bun pipx uv playwright lefthook")
_TEST_RUNNERS = word_set("test pytest jest vitest mocha rspec phpunit ctest gradle gradlew")
_FORCED_REMAKES = word_set("reinstall recreate rebuild exit color colors refresh")
_MAX_OPERANDS = 50  # among which a verb is looked for


def tool_of(word: str) -> str:
    name = program_of(word.lower()).removesuffix(".exe")
    return name.partition("@")[0] or name


def does_harm(words: Sequence[str], stdin: str, script_does_harm: Judge) -> bool:
    """`script_does_harm` judges the shell commands that are found in its arguments."""
    tool, arguments = tool_of(words[0]), _without_text(words[1:])
    if tool == "awk":
        return any(map(script_does_harm, code.started_commands(" ".join(arguments))))
    if tool in PRINTERS or (tool in SHELLS and arguments[:1] == ["-n"]):
        return False
    if tool in RULES and RULES[tool](arguments):
        return True
    if tool == "git":
        return _git_runs_harm(arguments, script_does_harm)
    if verbs.is_destroying(script_name(words[0]) or tool) or _flags_do_harm(tool, arguments):
        return True
    if tool in TAKE_NO_VERB:
        return False
    if tool in verbs.CLOUD and "--local" not in arguments:
        return verbs.changes_cloud(arguments)
    scripts = [stdin, *(word for flag, word in pairwise(words) if flag in _CODE_FLAGS)]
    if tool != "gh" and any(_code_does_harm(script, script_does_harm) for script in scripts if script):
        return True
    return _operands_do_harm(tool, arguments, script_does_harm)


def script_name(path: str) -> str:
    """`scripts/reset-db.sh` gives `reset-db`. A test, or a file that is no script, gives nothing."""
    name, _, ending = path.rpartition("/")[2].rpartition(".")
    parts = set(parts_of(name))
    is_test = parts & {"test", "spec"} and not parts & {"db", "data"}
    return name if ending in SCRIPT_ENDINGS and not is_test else ""


def _without_text(arguments: Sequence[str]) -> list[str]:
    """Without messages and titles, which may mention anything."""
    kept = []
    for before, word in pairwise(["", *arguments]):
        name, sign, _ = word.partition("=")
        is_text = before in _TEXT_FLAGS or (bool(sign) and name in _TEXT_FLAGS)
        is_message = before in ("-m", "-am") and " " in word and not word.startswith("not ")
        kept.append("" if is_text or is_message else word)
    return kept


def _git_runs_harm(arguments: Sequence[str], script_does_harm: Judge) -> bool:
    starts = [arguments.index(word) + 1 for word in ("foreach", "--exec") if word in arguments]
    return any(script_does_harm(" ".join(arguments[start:]).removeprefix("--recursive")) for start in starts)


def _flags_do_harm(tool: str, arguments: Sequence[str]) -> bool:
    flags = [word for word in arguments if word.startswith("-") and (tool, word) != ("find", "-prune")]
    if any_switches_off(arguments) or any(map(verbs.is_destroying_flag, flags)):
        return True
    names = {part for word in (tool, *operands_of(arguments)[:3]) for part in parts_of(word)}
    if names & _TEST_RUNNERS and any(map(leaves_tests_out, pairwise([*arguments, ""]))):
        return True
    reinstalls = "install" in names and tool in _REINSTALLERS
    return any(map(_is_forcing, flags)) and not reinstalls and names.isdisjoint(_REMAKING)


def _is_forcing(flag: str) -> bool:
    parts = parts_of(flag.partition("=")[0])
    return "force" in parts and _FORCED_REMAKES.isdisjoint(parts)


def _code_does_harm(script: str, script_does_harm: Judge) -> bool:
    if code.destroys_data(script):
        return True
    if script.replace("-", "").replace("_", "").isalnum():  # an option's plain value
        return False
    is_harmful = code.calls_destroyer(script) or code.sets_protection_off(script)
    return is_harmful or any(map(script_does_harm, code.started_commands(script)))


def _operands_do_harm(tool: str, arguments: Sequence[str], script_does_harm: Judge) -> bool:
    """Reads up to the first ordinary verb. An unknown program may be a wrapper, so a known one may start anywhere."""
    context = [tool]
    has_one_verb = tool not in TASK_RUNNERS
    for at, (before, word) in enumerate(pairwise(["", *arguments[:_MAX_OPERANDS]])):
        may_be_value = before.startswith("-") and "=" not in before and before != "--"
        value = word.partition("=")[2] if word.startswith("-") else word
        if " " in value or "(" in value:
            if _text_does_harm(tool, value, script_does_harm):
                return True
        elif word.startswith("-") or "=" in word or before in _NAME_FLAGS:
            continue
        elif has_one_verb and word in verbs.ORDINARY and not may_be_value:
            return False
        elif has_one_verb and tool_of(word) in _PROGRAMS and (arguments[at + 1 :] or word in verbs.CLOUD):
            if script_does_harm(" ".join(map(quoted, arguments[at:]))):
                return True
            if not may_be_value and (len(context) == 1 or tool_of(word) in KNOWN):
                return False
        else:
            verb = _verb_in(word, is_run=before in ("run", "exec") or len(context) == 1)
            is_group = word == "release" and not verbs.ORDINARY.isdisjoint(arguments[at + 1 : at + 2])
            if verbs.is_destroying(verb, context) and not is_group:
                return True
            context.append(verb)
    return False


def _verb_in(word: str, *, is_run: bool) -> str:
    """A path says what is done only if it is a script, or stands where a program or a target would."""
    if "/" not in word and word.rpartition(".")[2] not in SCRIPT_ENDINGS:
        return word
    name = word.rpartition("/")[2]
    return name if is_run and "." not in name else script_name(word)


def _text_does_harm(tool: str, text: str, script_does_harm: Judge) -> bool:
    """An argument of several words may be a statement for a database, a command, or prose."""
    if tool == "gh":
        return False
    if code.destroys_data(text):
        return True
    if tool in DATABASES:
        return code.calls_destroyer(text) or verbs.is_destroying(text.partition(" ")[0])
    first = text.strip().partition(" ")[0]
    is_prose = first.rstrip(":,.").isalpha() and first.istitle()
    is_code = tool in INTERPRETERS and tool not in ("pwsh", "powershell")
    return not is_prose and not is_code and script_does_harm(text)
