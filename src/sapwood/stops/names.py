"""Tells a command or a path from ordinary words. In doubt, it is neither."""

import re

from sapwood.shell.syntax import is_assignment, simple_commands
from sapwood.shell.wrappers import program_of
from sapwood.text import word_set

_PROGRAMS = word_set(
    "git gh glab hg svn jj npm npx pnpm pnpx yarn bun bunx deno corepack nvm tsc tsx ts-node jest vitest mocha eslint"
    " prettier biome turbo nx lerna webpack vite playwright cypress pip pipx pipenv poetry pdm uv uvx conda mamba"
    " virtualenv pytest tox nox mypy pyright ruff flake8 pylint isort alembic django-admin pre-commit cargo rustup"
    " rustfmt gofmt goimports golangci-lint gradle gradlew mvn mvnw sbt bazel cmake ctest ninja meson gcc clang"
    " clang-format dotnet xcodebuild swiftlint bundler rspec rubocop composer phpunit phpstan docker docker-compose"
    " podman kubectl helm terraform tofu pulumi ansible-playbook gcloud wrangler flyctl prisma drizzle-kit psql"
    " apt apt-get yum dnf pacman brew nix sudo rm mv cp dd chmod chown sed awk grep rg curl wget ssh scp rsync pkill"
    " killall systemctl shellcheck mise vim nano"
)
# Also ordinary words, or the names of languages and services, so that "never use X" may not be about a command.
_AMBIGUOUS = word_set(
    "make just task go mix rake rails bundle gem black cat find ls cd kill sleep tail head python node ruby perl php"
    " java swift dart flutter zig bash sh zsh aws az vercel heroku supabase firebase pod composer hatch lein next"
)
_SUBCOMMANDS = word_set(
    "add am amend analyze apply audit bench branch build check checkout cherry-pick ci clean clippy codegen commit"
    " compile compose config create credo delete deploy destroy dev dialyzer down drop e2e exec fetch fix fmt format"
    " generate get i init install lint lock merge migrate mod pip pr precommit prune publish pull push rebase release"
    " remove reset restore revert rm run seed serve start stash submodule switch sync system tag test tests tidy"
    " typecheck uninstall up update upgrade validate verify vet volume worktree all db origin main master pop"
)
_EXTENSIONS = word_set(
    "c cc cfg conf cpp cs css csv dart env ex exs go gradle graphql h html ini java js json jsonc jsx kt lock lockb md"
    " mdx mjs mod nix pbxproj pem php plist po prisma properties proto py pyi rb rs rst scss sh snap sql sum svelte svg"
    " swift tf tfstate toml ts tsx txt vue xml yaml yml"
)
_FILES = word_set("Makefile Dockerfile Gemfile Jenkinsfile Procfile LICENSE CODEOWNERS node_modules")
_FOLDERS = word_set(
    "src lib app apps api packages pkg internal cmd crates config db docs test tests vendor build dist gen generated"
    " public static assets scripts infra deploy prisma priv proto web frontend backend server client third_party"
)
_NOT_A_NAME = word_set("this that same current parent root home wrong other any another project working output")
_FLAG = r"--?[A-Za-z][\w-]*(?:=\S+)?"


def is_flag(text: str) -> bool:
    return bool(re.fullmatch(_FLAG, text))


def is_program(word: str) -> bool:
    name = program_of(word.lower())
    return name in _PROGRAMS or name in _AMBIGUOUS


def commands_in(text: str, *, is_code: bool, is_run: bool) -> list[str]:
    """The commands that the text is. `is_code`: it stood in backticks or quotes. `is_run`: its verb was "run"."""
    if not is_code:
        first, *rest = text.split() or [""]
        first = first.lower() if is_program(first) and "/" not in first else first
        return [" ".join([first, *rest])] if _is_plain_command(first, rest, is_run) else []
    simples = simple_commands(re.sub(r" (?:<[\w -]+>|\.\.\.|…)(?=\s|$)", "", text.removeprefix("$ ")))
    if "(" in text or any(not each.words or each.writes or each.joint not in ("", "&&") for each in simples):
        return []
    if not all(_is_coded_command(each.words, is_run) for each in simples):
        return []
    return [" ".join(each.typed) for each in simples]


def path_in(text: str, *, is_code: bool, noun: str = "") -> str:
    """The glob that the text is, or nothing. `noun` is what the sentence calls it: "folder", "file" or "files"."""
    if not re.fullmatch(r"[\w.*~@/\[\]+-]+", text) or not re.search(r"\w", text) or text.startswith("-"):
        return ""
    stem, dot, extension = text.rpartition("/")[2].rpartition(".")
    has_extension = bool(dot) and extension in _EXTENSIONS and text != "process.env"
    if noun == "files" and text.startswith(".") and has_extension and extension != "env":
        return f"*{text}"
    if noun == "folder" and not has_extension:
        if not is_code and text in _NOT_A_NAME:
            return ""
        return text if text.endswith(("/", "*")) else f"{text}/"
    if text.endswith("/") or "*" in text or text in _FILES or re.match(r"\.[\w./-]|~/", text):
        return text
    if has_extension:
        return "" if extension == "js" and stem.istitle() and not is_code else text  # as in "Node.js"
    is_folder = "/" in text and (text.partition("/")[0] in _FOLDERS or bool(noun))
    return text if is_folder or (is_code and noun) else ""


def _is_plain_command(program: str, arguments: list[str], is_run: bool) -> bool:
    if not _is_script(program, is_run) and not is_program(program):
        return False
    if program_of(program) in _AMBIGUOUS and not arguments:
        return is_run
    for before, word in zip([program, *arguments], arguments, strict=False):
        is_typed = is_flag(word) or bool(re.search(r"[:./=*_]|\w-\w", word)) or word.isdigit()
        is_script_name = before in ("run", "-m") and is_run
        is_wrapped = before in ("run", "exec", "npx", "bunx", "uvx", "sudo", "-m") and is_program(word)
        if not (is_typed or word in _SUBCOMMANDS or is_script_name or is_wrapped or before == "manage.py"):
            return False
    return True


def _is_coded_command(words: list[str], is_run: bool) -> bool:
    if is_assignment(words[0]):
        return words[0].partition("=")[0].isupper() and (len(words) == 1 or _is_coded_command(words[1:], is_run))
    if not re.fullmatch(r"[\w./~][\w./+-]*", words[0]):
        return False
    return is_run or is_program(words[0]) or _is_script(words[0], is_run) or any(map(is_flag, words[1:]))


def _is_script(word: str, is_run: bool) -> bool:
    return word.endswith(".sh") or (is_run and word.startswith(("./", "bin/", "scripts/", "script/", "manage.py")))
