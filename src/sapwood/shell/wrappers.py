"""The programs that run another command, and where in their arguments that command starts."""

from collections.abc import Sequence
from typing import NamedTuple


class Form(NamedTuple):
    valued: str = ""  # the options that take the next word
    operands: int = 0  # plain words before the command, such as a host
    marker: str = ""  # the command comes only after this word
    takes_script: bool = False  # the command is text for a shell
    is_remote: bool = False  # it runs on another machine or in a container


_CONTAINER = Form(
    "-e --env --env-file -u --user -w --workdir -v --volume --volumes-from --mount --tmpfs -p --publish --name -h"
    " --hostname --net --network --entrypoint --platform --pull -m --memory --cpus --gpus --shm-size -l --label"
    " --add-host --cap-add --cap-drop --device --restart --security-opt --ulimit --link --ipc --pid --index",
    operands=1,
    is_remote=True,
)
_AFTER_DASHES = Form(marker="--")
_UV = Form("--with --with-requirements --from -p --python --project --directory --package --extra --group --env-file")
_NPX = Form("-p --package -w --workspace")
_SHELL = Form(marker="-c", takes_script=True)
_SUPERUSER = Form("-u --user -g --group -h -p -C -D -R -T -U -r -t")
_TIMEOUT = Form("-s --signal -k --kill-after", operands=1)

# They change how a command runs, and not which program is meant.
PLAIN = {
    **dict.fromkeys(("nohup", "setsid", "builtin", "command", "noglob", "unbuffer", "caffeinate", "busybox"), Form()),
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh", "fish", "su"), _SHELL),
    "env": Form("-u --unset -C --chdir"),
    "time": Form("-f -o"),
    "exec": Form("-a"),
    "nice": Form("-n"),
    "ionice": Form("-c -n"),
    "stdbuf": Form("-i -o -e"),
    "timeout": _TIMEOUT,
    "gtimeout": _TIMEOUT,
    "flock": Form("-w -E", operands=1),
    "xargs": Form("-I -n -P -d -L -E -s -a"),
    "watch": Form("-n", takes_script=True),
    "eval": Form(takes_script=True),
}
FORMS = {
    **PLAIN,
    "sudo": _SUPERUSER,
    "doas": _SUPERUSER,
    "runuser": _SUPERUSER,
    "xvfb-run": Form("-n -s -e -f"),
    "chroot": Form(operands=1),
    "nix-shell": Form(marker="--run", takes_script=True),
    "ssh": Form("-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w", 1, takes_script=True, is_remote=True),
    "vagrant ssh": _SHELL._replace(is_remote=True),
    **dict.fromkeys(("kubectl exec", "oc exec"), _AFTER_DASHES._replace(is_remote=True)),
    **{f"{tool} {verb}": _CONTAINER for tool in ("docker", "podman", "docker-compose") for verb in ("exec", "run")},
    **dict.fromkeys(("npx", "pnpx", "bunx", "bun x", "npm exec", "pnpm dlx", "yarn dlx"), _NPX),
    **{f"{tool} exec": Form() for tool in ("pnpm", "yarn", "bundle", "asdf", "rbenv", "pyenv")},
    **{f"{tool} run": Form() for tool in ("poetry", "pipenv", "pdm", "hatch", "pipx", "pixi")},
    **{f"{tool} run": Form("-n --name -p --prefix") for tool in ("conda", "mamba", "micromamba")},
    **dict.fromkeys(("mise exec", "mise x", "doppler run", "op run", "aws-vault exec", "dotenvx run"), _AFTER_DASHES),
    **dict.fromkeys(("direnv exec", "rustup run"), Form(operands=1)),
    "uv run": _UV,
    "uvx": _UV,
    "dotenv": Form("-e -c -v"),
    "nix develop": Form(marker="-c"),
    "python": Form("-W -X", marker="-m"),
}
# They give a user, a display, variables or toolchains to any command, also to one that has a launcher such as `npx`.
OUTERMOST = (
    *("sudo", "doas", "env", "xvfb-run", "dotenv", "dotenvx run", "doppler run", "op run", "aws-vault exec"),
    *("direnv exec", "mise exec", "mise x", "nix develop"),
)
# Options that stand before a subcommand and take the next word.
_LEADING_VALUED = frozenset(
    "-f --file -p --project-name --profile --env-file -H --context -n --namespace -C --dir --filter -F".split()  # noqa: SIM905
)
_HAS_SUBCOMMANDS = frozenset(name.partition(" ")[0] for name in FORMS if " " in name)


def program_of(word: str) -> str:
    """The program that a command's first word names: `/usr/bin/python3.12` is `python`."""
    name = word.rpartition("/")[2]
    bare = name.rstrip("0123456789.")
    return bare if bare in ("python", "pip") else name


def unwrap(words: Sequence[str], start: int) -> tuple[str, int] | None:
    """If a wrapper starts at this word: its name, and the place of the command that it runs."""
    name, at = program_of(words[start]), start + 1
    if name in _HAS_SUBCOMMANDS:
        at = _after_options(words, at, _LEADING_VALUED)
        if words[at : at + 1] in (["compose"], ["container"]):
            at = _after_options(words, at + 1, _LEADING_VALUED)
        name, at = " ".join([name, *words[at : at + 1]]), at + 1
    form = FORMS.get(name)
    if form is None or (name == "command" and words[at : at + 1] in (["-v"], ["-V"])):
        return None
    valued = frozenset(form.valued.split())
    if form.marker:
        at = _after_marker(words, at, form.marker, valued, only_options=name == "python" or name in PLAIN)
    else:
        at = _after_options(words, at, valued)
        if form.operands:
            at += form.operands
            at = _after_options(words, at, valued) if name == "ssh" else at + words[at : at + 1].count("--")
    return None if at < len(words) and words[at].startswith("-") else (name, min(at, len(words)))


def _after_options(words: Sequence[str], at: int, valued: frozenset[str]) -> int:
    while at < len(words) and words[at].startswith("-"):
        if words[at] == "--":
            return at + 1
        at += 2 if words[at] in valued else 1
    return at


def _after_marker(words: Sequence[str], at: int, marker: str, valued: frozenset[str], *, only_options: bool) -> int:
    """With `only_options`, a plain word is a script's name, and a marker after it would be the script's."""
    is_su = program_of(words[at - 1]) == "su"
    while at < len(words):
        word = words[at]
        is_cluster = marker == "-c" and word[:1] == "-" and word[1:].isalpha() and "c" in word  # as in `bash -lc`
        if word == marker or is_cluster:
            return at + 1
        if only_options and not is_su and not word.startswith("-"):
            return len(words)
        takes_value = word in valued or (marker == "-c" and word.endswith("o"))  # as in `bash -euo pipefail`
        at += 2 if takes_value and word.startswith("-") else 1
    return at
