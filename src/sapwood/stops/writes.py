"""The files that a shell call changes."""

import os
from collections.abc import Sequence
from itertools import takewhile

from sapwood.shell import git_options
from sapwood.shell.calls import Call
from sapwood.shell.edits import made_by
from sapwood.shell.patches import moved_away

REMOVERS = ("rm", "mv")
_CHANGE_ALL = ("rm", "unlink", "mv", "tee", "touch", "truncate", "shred")
_CHANGE_LAST = ("cp", "install", "ln", "rsync")
_VALUED = {
    "truncate": ("-s", "--size", "-r"),
    "touch": ("-r", "-d", "-t"),
    "install": ("-m", "-o", "-g"),
    "rsync": ("-e", "--exclude", "--include"),
    "sed": ("-e", "--expression", "-f", "--file"),
    "perl": ("-e", "-pe", "-ne", "-pie"),
}
_TARGET_FOLDER = ("-t", "--target-directory")


def written_by(call: Call, cwd: str) -> list[str]:
    """Absolute paths on this machine."""
    return _absolute([call.writes, *(() if call.is_remote else _named(call))], call, cwd)


def removed_by(call: Call, cwd: str) -> list[str]:
    """Those of them that go with all that they hold."""
    program, arguments = _file_command(call)
    if call.is_remote or program not in REMOVERS:
        return []
    operands = _operands(program, arguments)
    if program == "mv":
        target = _value(arguments, _TARGET_FOLDER)
        operands = [word for word in operands if word != target] if target else operands[:-1]
    return _absolute(operands, call, cwd)


def _absolute(names: Sequence[str], call: Call, cwd: str) -> list[str]:
    folder = folder_of(call, cwd)
    return [os.path.normpath(os.path.join(folder, _expanded(name, folder))) for name in names if name]


def folder_of(call: Call, cwd: str) -> str:
    """Where the call works, after any `cd` and git's `-C`."""
    folder = os.path.join(cwd, _expanded(call.folder, cwd))
    if call.program == "git":
        for name in git_options.folders(call.words[1:]):
            folder = os.path.join(folder, _expanded(name, folder))
    return os.path.normpath(folder)


def _expanded(name: str, folder: str) -> str:
    """Any other variable is taken for a folder below this one, unless its name says that it is temporary."""
    for known, value in (("$PWD", folder), ("${PWD}", folder), ("$(pwd)", folder), ("$HOME", "~"), ("${HOME}", "~")):
        if name == known or name.startswith(f"{known}/"):
            name = value + name.removeprefix(known)
    first = name.partition("/")[0].lower()
    is_temporary = first.startswith("$") and ("tmp" in first or "temp" in first)
    return f"/{name}" if is_temporary else os.path.expanduser(name)


def _file_command(call: Call) -> tuple[str, Sequence[str]]:
    """The program and its arguments. `git rm` counts as `rm`, and `git mv` as `mv`."""
    if call.program == "git":
        words = git_options.from_subcommand(call.words[1:])
        if words and words[0] in REMOVERS and "--cached" not in words:
            return words[0], words[1:]
    return call.program, call.words[1:]


def _named(call: Call) -> Sequence[str]:
    program, arguments = _file_command(call)
    if program == "find" and "-delete" in arguments:
        return list(takewhile(lambda word: not word.startswith(("-", "(", "!")), arguments))
    if program in _CHANGE_ALL or program in _CHANGE_LAST:
        return _moved_or_copied(program, arguments)
    if program == "dd":
        return [word.removeprefix("of=") for word in arguments if word.startswith("of=")]
    if program in ("sed", "gsed", "perl"):
        return _changed_in_place(program.removeprefix("g"), arguments)
    moved = moved_away(call.stdin or "\n".join(arguments)) if program == "apply_patch" else []
    return [*moved, *(edit.path for edit in made_by(call))]


def _moved_or_copied(program: str, arguments: Sequence[str]) -> list[str]:
    operands = _operands(program, arguments)
    if program not in ("mv", *_CHANGE_LAST):
        return operands
    if program != "rsync" and (folder := _value(arguments, _TARGET_FOLDER)):
        operands = [*(word for word in operands if word != folder), f"{folder}/"]
    if len(operands) < 2:
        return []
    *sources, target = operands
    is_folder = target.endswith(("/", ".")) or len(sources) > 1
    made = [os.path.join(target, os.path.basename(source)) for source in sources] if is_folder else [target]
    return [*sources, *made] if program == "mv" else made


def _changed_in_place(program: str, arguments: Sequence[str]) -> list[str]:
    flags = [word for word in arguments if word.startswith("-")]
    clusters = [flag[1:].partition(".")[0] for flag in flags if not flag.startswith(("--", "-M", "-I"))]
    if not any("i" in letters for letters in clusters) and not any(flag.startswith("--in-place") for flag in flags):
        return []
    operands = [word for word in _operands(program, arguments) if word]  # BSD's `-i ''`
    has_script_flag = any(flag.partition("=")[0] in _VALUED[program] for flag in flags)
    return operands if has_script_flag else operands[1:]


def _operands(program: str, arguments: Sequence[str]) -> list[str]:
    valued = _VALUED.get(program, ())
    return [
        word
        for before, word in zip(("", *arguments), arguments, strict=False)
        if not word.startswith("-") and before not in valued
    ]


def _value(arguments: Sequence[str], flags: Sequence[str]) -> str:
    for word, following in zip(arguments, (*arguments[1:], ""), strict=False):
        flag, sign, value = word.partition("=")
        if flag in flags:
            return value if sign else following
    return ""
