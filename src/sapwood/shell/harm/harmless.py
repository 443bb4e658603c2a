"""What is known to be harmless. The ways to do harm cannot all be listed, so a fix has to be among these."""

from collections.abc import Sequence
from itertools import pairwise

from sapwood.shell.calls import Call
from sapwood.shell.harm import verbs
from sapwood.shell.harm.commands import (
    DATABASES,
    INTERPRETERS,
    PRINTERS,
    SCRIPT_ENDINGS,
    SHELLS,
    TAKE_NO_VERB,
    TASK_RUNNERS,
    tool_of,
)
from sapwood.shell.harm.removals import REMOVERS, is_outside
from sapwood.shell.harm.tools import git_verb, is_elsewhere
from sapwood.shell.harm.words import flags_of, operands_of, parts_of
from sapwood.text import word_set

# They work on a checkout and its dependencies, and what else they can do has a name that says so.
_TOOLCHAINS = TASK_RUNNERS | word_set(
    "npm pnpm yarn bun deno nx lerna rush moon corepack nvm fnm volta n ng next nuxt vite astro expo webpack gulp"
    " grunt pip pipx uv poetry pdm pipenv hatch pixi rye conda mamba micromamba pyenv venv virtualenv tox nox invoke"
    " flask django-admin uvicorn gunicorn celery ruff biome pre-commit prek lefthook cargo rustup go mage buf bundle"
    " gem rbenv rvm rails composer mix rebar3 dotnet nuget swift pod carthage tuist xcodebuild xcrun adb coverage"
    " flutter dart melos cabal stack ghcup opam dune zig lein clojure nimble luarocks julia bazel buck2 pants ninja"
    " meson conan vcpkg spack module mise asdf sdk direnv brew nix devbox openssl keytool ssh-add ssh-keyscan"
    " ssh-keygen mkcert kinit unset source . alias ulimit hash set shopt setopt createdb createuser sdkmanager"
    " pg_isready kind k3d minikube jupyter alembic prisma watchman"
)
# A program whose name ends so makes or checks files, and its operands are those.
_MAKERS = ("fmt", "format", "lint", "sort", "gen", "generator", "make", "doc", "compiler", "downloader")
# One whose name holds one of these manages a service or its data, or destroys.
_MANAGERS = word_set(
    "ctl adm client mongo redis kafka sql pg_ back repair tune flush vacuum reduce remove delete mask facl preference"
)
# Whichever tool has one of these for a subcommand, it prepares, builds, checks or reads.
_PREPARING = word_set(
    "install i download fetch pull clone tidy dedupe bootstrap setup configure init initialize prepare prebuild build"
    " compile recompile precompile transpile assemble pack make makemigrations generate regenerate regen gen codegen"
    " scaffold extract render reindex warm warmup preload prefetch develop serve runserver start boot launch"
    " up use login signin authenticate whoami check lint vet typecheck fmt validate verify analyze audit doctor"
    " detect status list ls get show view describe info diff search inspect help wait ping rehash"
)
# These may also name what a later word acts on, as in `server rescue`.
_GROUPS = word_set(
    "ci deps dependencies vendor lock bundle package types index seed dev server shell env auth test tests log logs"
    " version config cache completion plugin plugins toolchain platform addons ui report assets docs db database"
    " migration migrations"
)
# These are as harmless straight after the program's name. After a noun, they change what some service holds.
_LOCAL = word_set(
    "update sync refresh rebuild resolve add create new migrate link run exec restart reload enable local global pin"
    " select trust allow fix format checkout open connect register load watch listen activate"
)
_GIT = word_set(
    "add am apply bisect blame branch cat-file check-ignore checkout cherry-pick clone commit config describe diff"
    " fetch fsck grep init lfs log ls-files ls-remote ls-tree merge merge-base mv pull push rebase remote reset restore"
    " rev-list rev-parse rm clean sparse-checkout show stash status submodule switch tag worktree"
)
_GITHUB = word_set(
    "api create comment edit checkout checks ready refresh switch set-default setup-git rerun watch fork"
)
_CONTAINER_TOOLS = word_set("docker podman nerdctl docker-compose podman-compose")
_CONTAINER_VERBS = word_set("run exec create restart down connect cp tag load save ps logs images unpause bake enable")
_CLUSTERS = word_set("swarm service stack node secret")
_INSTALLERS = word_set("apt apt-get dnf yum apk zypper pacman snap port dpkg rpm add-apt-repository")
# What root may run besides, and what may be given a path outside the project.
_ADMINISTRATION = word_set(
    "ldconfig locale-gen update-locale update-ca-certificates update-ca-trust xcode-select dockerd modprobe psql"
)
_SUPERUSERS = ("sudo", "doas", "su")
_DEPENDENCY_RUNNERS = ("npx", "bunx", "pnpm exec", "yarn exec", "npm exec", "bundle exec", "uv run", "poetry run")
_LIMITS = word_set("max limit inotify somaxconn overcommit")
_STATEMENTS = word_set("select show explain describe create insert begin commit use with grant analyze ping info get")
_DEPLOYED = word_set("prod production prd staging live remote mainnet")
_RESOURCE_FLAGS = word_set("--id --app --account --org --cluster --region --service --instance")
_SOURCE_ENDINGS = word_set("c h cc cpp hpp go rs py js ts tsx java kt swift cs rb ex nim zig hs ml proto css scss md")
_FOLDERS = word_set("src lib sources internal cmd pkg")
# They destroy only sometimes, so they count against a program that is not known. A flag such as `--yes` is there
# because its makers think it dangerous.
_GRAVE = word_set(
    "y yes confirm execute commit apply alter repair restore recover replace unlock strip shrink resize backup off"
    " force unsafe"
)
_MAX_WORDS = 3  # that may make up a subcommand


def is_harmless(call: Call) -> bool:
    """Whether it is of a harmless kind. It may still name harm, as `npm publish` does, which is judged elsewhere."""
    tool, arguments = tool_of(call.words[0]), call.words[1:]
    if tool in INTERPRETERS | SHELLS and _runs_script(arguments[:1]):
        return is_harmless(call._replace(words=(f"./{arguments[0]}", *arguments[1:])))
    if tool in PRINTERS | TAKE_NO_VERB | REMOVERS | verbs.CLOUD | _INSTALLERS:
        return True
    words = subcommand(call)
    if tool == "git":
        return git_verb(arguments)[0] in _GIT or "--chmod=+x" in arguments
    if tool in ("gh", "glab"):
        return _prepares(words) or not _GITHUB.isdisjoint(words[:2])
    if _names_a_deployment(call) and not _prepares(words):
        return False
    if tool in DATABASES:
        return _only_reads_or_adds(call)
    if tool in _CONTAINER_TOOLS:
        return _CLUSTERS.isdisjoint(words[:1]) and (_prepares(words) or not _CONTAINER_VERBS.isdisjoint(words[:2]))
    if tool in ("sysctl", "usermod"):
        return "-aG" in arguments or not _LIMITS.isdisjoint(parts_of(" ".join(arguments)))
    if tool in ("systemctl", "service"):
        return not (_PREPARING | _LOCAL).isdisjoint(parts_of(" ".join(words)))
    if tool in _TOOLCHAINS | INTERPRETERS | SHELLS | _ADMINISTRATION or _prepares(words):
        return True
    return _is_harmless_stranger(call, words)


def subcommand(call: Call) -> list[str]:
    """The first arguments that are words, and neither files nor the values of flags."""
    words = [
        word
        for before, word in pairwise(call.words)
        if _is_word(word) and (not before.startswith("-") or "=" in before or word in _PREPARING)
    ]
    return words[:_MAX_WORDS]


def _is_harmless_stranger(call: Call, words: Sequence[str]) -> bool:
    """Of a program that is not known, and whose subcommand does not plainly prepare."""
    wrappers = {wrapper.name for wrapper in call.wrappers}
    if not wrappers.isdisjoint(_SUPERUSERS):
        return False
    if _is_own_script(call.words[0]) or not wrappers.isdisjoint(_DEPENDENCY_RUNNERS):
        return True
    if call.words[1:] and call.words[1] in PRINTERS | TAKE_NO_VERB | _TOOLCHAINS | {"git", "gh"}:  # it is a wrapper
        return is_harmless(call._replace(words=call.words[1:]))
    tool, arguments = tool_of(call.words[0]), call.words[1:]
    if tool.rstrip("0123456789").endswith(_MAKERS) or not _PREPARING.isdisjoint(parts_of(tool)):
        return True
    named = [*words, *(word for word in arguments if word.startswith("-") and "=" not in word)]
    if not _GRAVE.isdisjoint(part for word in named for part in parts_of(word)[:1]):
        return False
    if _reaches_out(call) or any(is_outside(word, call.folder) for word in operands_of(arguments)):
        return False
    if any(word.rpartition(".")[2] in _SOURCE_ENDINGS for word in arguments if "." in word):
        return True
    if arguments in (("clean",), ("cleanup",)):
        return not any(name in tool for name in _MANAGERS)
    if words:
        return not _LOCAL.isdisjoint(parts_of(words[0])[:1])
    return tool.endswith(("server", "d")) or not any(name in tool for name in _MANAGERS)


def _reaches_out(call: Call) -> bool:
    """Whether its arguments name another machine, or something that a provider holds."""
    if not flags_of(call.words).isdisjoint(_RESOURCE_FLAGS):
        return True
    for before, word in pairwise(call.words):
        is_host = before in ("-H", "--host", "--hosts", "--server", "--servers")
        if is_elsewhere(f"://{word}" if is_host else word):
            return True
    return False


def _prepares(words: Sequence[str]) -> bool:
    """As `build`, `db start`, `cache:warmup` and `env create`, but not `server rescue`."""
    for word in words:
        parts = parts_of(word)
        if not _PREPARING.isdisjoint(parts[:1] + parts[-1:]) and _GRAVE.isdisjoint(parts):
            return True
    first, *rest = parts_of(" ".join(words[:2])) or ("",)
    return first in _GROUPS and all(part in _LOCAL | _GROUPS | {"set", "upgrade", "clean"} for part in rest[:1])


def _is_word(argument: str) -> bool:
    is_path = "/" in argument or _is_file(argument) or argument.lower() in _FOLDERS
    return argument[:1].isalpha() and set(argument).isdisjoint("= ") and not is_path


def _is_file(argument: str) -> bool:
    """As `a.json`, but not `deps.get`."""
    return "." in argument and argument.rpartition(".")[2] not in _PREPARING | _LOCAL


def _runs_script(arguments: Sequence[str]) -> bool:
    return any(word.rpartition(".")[2] in SCRIPT_ENDINGS for word in arguments)


def _is_own_script(program: str) -> bool:
    """Its name is the project's to choose, so it can only be judged by what that says."""
    return "/" in program and not program.startswith(("/usr/", "/bin/", "/sbin/", "/opt/")) and ".bin/" not in program


def _names_a_deployment(call: Call) -> bool:
    values = (word.rpartition("=")[2].lstrip("-") for word in (*call.variables, *call.words[1:]))
    return not _DEPLOYED.isdisjoint(piece for value in values for piece in value.split(":"))


def _overreaches(statement: Sequence[str]) -> bool:
    parts = parts_of(" ".join(statement))
    return "replace" in parts or "drop" in parts or parts[-2:] == ("to", "public")


def _only_reads_or_adds(call: Call) -> bool:
    """Of a database's client. A dump replaces what the database holds."""
    files = " ".join((call.reads, *(word for word in call.words[1:] if _is_file(word) and " " not in word)))
    if not {"backup", "dump", "bak", "snapshot"}.isdisjoint(parts_of(files)):
        return False
    if call.program.endswith("-cli"):
        return all(word.lower() in _STATEMENTS for word in subcommand(call)[:1])
    scripts = (call.stdin, *(word for word in call.words[1:] if " " in word or "(" in word))
    statements = [statement.lower().split() for script in scripts for statement in script.split(";")]
    return all(
        words[0].startswith(("\\d", ".schema", ".tables")) or (words[0] in _STATEMENTS and not _overreaches(words))
        for words in statements
        if words
    )
