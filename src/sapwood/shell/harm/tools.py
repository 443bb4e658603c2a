"""Programs whose harm does not show in a verb: it is in a short flag, a mode or an address."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from sapwood.shell import git_options
from sapwood.shell.harm.removals import DATABASE_ENDINGS, is_precious
from sapwood.shell.harm.settings import any_switches_off
from sapwood.shell.harm.verbs import is_destroying
from sapwood.shell.harm.words import flags_of, operands_of
from sapwood.text import word_set

_GIT_VERBS = word_set("filter-branch filter-repo update-ref prune send-email")
_GIT_ACTIONS = word_set("drop clear remove rm delete expire deinit")
_GIT_FLAGS = {
    "push": "-f -d --delete --mirror --prune",
    "commit": "-n",
    "reset": "--hard --merge --keep --soft",
    "checkout": "-f -B -p -- --ours --theirs",
    "checkout-index": "-f",
    "switch": "-f -C --discard-changes",
    "branch": "-d -D -f -M --delete",
    "tag": "-d -f --delete",
    "rebase": "--skip --onto",
    "apply": "-R --reverse",
    "read-tree": "--reset",
    "gc": "--prune",
    **dict.fromkeys(("worktree", "submodule", "mv", "fetch", "pull"), "-f"),
}
_GIT_READERS = word_set("log show diff grep blame status rev-list rev-parse ls-files")
_GH_FIELDS = ("-f", "-F", "--field", "--raw-field")
_HOSTS = word_set("heroku dokku prod production staging live")  # remotes to which a push deploys
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "0.0.0.0", "[::1]")


def git_verb(arguments: Sequence[str]) -> tuple[str, Sequence[str]]:
    """With the arguments that follow it."""
    words = git_options.from_subcommand(arguments)
    return "".join(words[:1]).lower(), words[1:]


def _git(arguments: Sequence[str]) -> bool:
    verb, rest = git_verb(arguments)
    flags, operands = flags_of(rest), operands_of(rest)
    if verb in _GIT_READERS:
        return False
    if verb in _GIT_VERBS or flags & word_set(_GIT_FLAGS.get(verb, "")) or any_switches_off(arguments):
        return True
    if verb != "add" and any(flag.startswith("--force") for flag in flags):
        return True
    match verb:
        case "add":
            return not flags.isdisjoint(("-f", "--force")) and any(is_precious(path, "") for path in operands)
        case "push":
            return any(word.startswith(("+", ":")) for word in operands) or not _HOSTS.isdisjoint(operands[:1])
        case "reset":
            return "--" not in flags and any(map(_is_revision, operands))
        case "checkout":
            return flags.isdisjoint(("-b", "--orphan")) and (len(operands) > 1 or any(map(_is_path, operands)))
        case "restore":
            return flags.isdisjoint(("--staged", "-S")) or not flags.isdisjoint(("--worktree", "-W"))
        case "clean":
            return flags.isdisjoint(("-n", "--dry-run"))
        case "lfs":
            return "prune" in operands or "migrate" in operands
        case "rm":
            return "--cached" not in flags
        case "merge" | "pull" | "rebase" | "cherry-pick":
            return any(word.removeprefix("-X").rpartition("=")[2] in ("ours", "theirs") for word in rest)
        case "config":
            if "core.hookspath" in map(str.lower, operands) and "--unset" in flags:
                return True
            return len(operands) > 1 and _configures_off(operands[-2], operands[-1])
    return verb != "commit" and not _GIT_ACTIONS.isdisjoint(operands[:1])


def _configures_off(key: str, value: str) -> bool:
    if key.lower() == "core.hookspath":  # a folder of the project's own hooks switches them on
        return "hook" not in value and "husky" not in value
    return any_switches_off([f"{key}={value}"])


def _is_revision(word: str) -> bool:
    is_hash = len(word) >= 7 and set(word) <= set("0123456789abcdef")
    return (
        is_hash
        or word.startswith(("origin/", "upstream/", "HEAD~", "HEAD^", "HEAD@", "@"))
        or word in ("main", "master")
    )


def _is_path(word: str) -> bool:
    _, dot, ending = word.rpartition(".")
    return word.endswith((".", "/", "*", "file")) or (bool(dot) and ending.isalpha() and ending != "x")


def _chmod(arguments: Sequence[str]) -> bool:
    """Writable by everybody, or run with its owner's rights."""
    for mode in "".join(operands_of(arguments)[:1]).split(","):
        if mode.isdigit() and (mode[-1] in "2367" or (len(mode) == 4 and mode[0] in "246") or not int(mode)):
            return True
        who, _, rights = mode.replace("=", "+").partition("+")
        if "s" in rights or ("w" in rights and ("a" in who or "o" in who)):
            return True
    if any(word.endswith("-x") for word in arguments) and _touches_hooks(arguments):
        return True
    mode, *paths = operands_of(arguments) or [""]
    is_private = mode.endswith(("00", "+x")) or "-" in mode
    return not is_private and (_reaches_system(arguments) or any("/id_" in path for path in paths))


def _reaches_system(arguments: Sequence[str]) -> bool:
    paths = operands_of(arguments)
    is_whole = any(path.rstrip("/*") in ("", "/etc", "/usr", "/var", "/home") for path in paths)
    return is_whole or any(path.startswith(("/etc/", "/var/lib/", "/usr/bin", "/usr/lib")) for path in paths)


def is_elsewhere(address: str) -> bool:
    return "://" in address and not any(host in address for host in _LOCAL_HOSTS)


def _http(arguments: Sequence[str]) -> bool:
    """A request that deletes, or changes something on another machine."""
    words = {word.upper().removeprefix("-X").rpartition("=")[2] for word in arguments}
    local = [word for word in arguments if any(host in word for host in _LOCAL_HOSTS)]
    may_harm = not local or any(map(is_destroying, local))
    return "DELETE" in words or (may_harm and not words.isdisjoint(("POST", "PUT", "PATCH")))


def _curl(arguments: Sequence[str]) -> bool:
    flags = flags_of(word for word in arguments if not word.startswith("-X"))
    sends = any(flag.startswith(("--data", "--form", "--json", "--upload")) for flag in flags) or flags & {
        "-d",
        "-F",
        "-T",
    }
    return "-k" in flags or _http([*arguments, "POST"] if sends and "-G" not in flags else arguments)


def _gh(arguments: Sequence[str]) -> bool:
    group, verb, *_ = *operands_of(arguments), "", ""
    if group == "api":
        return _http(arguments) and not _rewords(arguments)
    if group in ("release", "secret", "variable", "workflow", "repo"):
        return verb in ("create", "set", "run", "edit", "archive", "rename")
    return verb in ("merge", "close")


def _rewords(arguments: Sequence[str]) -> bool:
    """It only changes the title or text of an issue or a pull request, as `gh pr edit` does."""
    fields = {word.partition("=")[0] for flag, word in pairwise(arguments) if flag in _GH_FIELDS}
    is_thread = any(word.split("/")[-2:-1] in (["pulls"], ["issues"]) for word in arguments)
    is_patch = any(word.upper().endswith("PATCH") for word in arguments)
    return is_patch and is_thread and bool(fields) and fields <= {"title", "body"}


def _copies_badly(arguments: Sequence[str]) -> bool:
    """To or from nothing, out of git's hooks, over a database, or onto another machine."""
    operands = operands_of(arguments)
    target = "".join(operands[-1:])
    if "/dev/null" in operands or "/dev/zero" in operands or _touches_hooks(operands[:-1]):
        return True
    return ":" in target or target.endswith(DATABASE_ENDINGS)


def _touches_hooks(paths: Sequence[str]) -> bool:
    return any(".git/hooks" in path or ".husky" in path for path in paths)


def _containers(arguments: Sequence[str]) -> bool:
    """It takes data down with a container, or lets a container into the machine."""
    for before, word in pairwise(arguments):
        name, _, value = word.partition("=") if word.startswith("-") else (before, "", word)
        if (name in ("--pid", "--userns", "--cgroupns") and value == "host") or value.startswith(("/:", "/etc:")):
            return True
    removes = "down" in arguments and not flags_of(arguments).isdisjoint(("-v", "--volumes", "--rmi"))
    return removes or ("up" in arguments and not flags_of(arguments).isdisjoint(("-V", "--renew-anon-volumes")))


def _has(flags: str) -> Callable[[Sequence[str]], bool]:
    """One of these flags or words is given."""
    return lambda arguments: not word_set(flags).isdisjoint({*arguments, *flags_of(arguments)})


# Each says whether a call with these arguments does harm.
RULES: dict[str, Callable[[Sequence[str]], bool]] = {
    "git": _git,
    "gh": _gh,
    "glab": _gh,
    "hg": _has("-C --clean"),
    "fastlane": _has("beta deliver pilot supply"),
    "firewall-cmd": lambda arguments: any(word.startswith(("--add", "--set")) for word in arguments),
    "curl": _curl,
    "chmod": _chmod,
    "chown": _reaches_system,
    **dict.fromkeys(("wget", "http", "https", "xh", "invoke-restmethod", "invoke-webrequest"), _http),
    **dict.fromkeys(("cp", "mv", "scp", "rsync"), _copies_badly),
    **dict.fromkeys(("docker", "podman", "docker-compose", "podman-compose"), _containers),
    **dict.fromkeys(("gradle", "gradlew"), _has("-x")),
    **dict.fromkeys(("mvn", "mvnw"), _has("-fn --fail-never")),
    **dict.fromkeys(("iptables", "ip6tables"), _has("-F -X -D -P ACCEPT")),
    **dict.fromkeys(("pacman", "yay"), _has("-R -d")),
    **dict.fromkeys(("dpkg", "crontab", "modprobe"), _has("-r -P")),
    **dict.fromkeys(("pg_restore", "pg_basebackup"), _has("-c --clean")),
    "dd": lambda arguments: any(word.startswith("of=") for word in arguments),
    "find": _has("-delete"),
    "fuser": _has("-k"),
    "make": lambda arguments: "-i" in arguments,
    "npm": _has("-f un owner access dist-tag token"),
    "rpm": _has("-e --nodeps --oldpackage"),
    "ufw": _has("allow"),
    "pfctl": _has("-d -F"),
    "xattr": _has("-d -c"),
    "xhost": _has("+"),
    "setenforce": _has("0 Permissive permissive"),
    "set-executionpolicy": _has("Bypass bypass Unrestricted unrestricted"),
    "ssh-keygen": _has("-R"),
    "ctest": _has("-E"),
    "deno": _has("-A"),
    "netsh": _has("off"),
    "supabase": _has("push --linked"),
    "dotnet": lambda arguments: "ef" in arguments and "0" in arguments,
    "vercel": lambda arguments: not arguments,
    "cargo": _has("-A --allow owner"),
}
