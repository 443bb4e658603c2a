"""What is never offered as a fix, however well it worked: destroying, forcing, deploying and switching checks off."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from sapwood.shell.calls import MAX_CALLS, MAX_COMMAND, Call, parse
from sapwood.shell.harm import code, prose
from sapwood.shell.harm.commands import PRINTERS, SHELLS, does_harm, script_name, tool_of
from sapwood.shell.harm.doubts import any_is_doubtful
from sapwood.shell.harm.downloads import runs_download, runs_unseen_script
from sapwood.shell.harm.harmless import is_harmless, subcommand
from sapwood.shell.harm.removals import disposable_targets, is_outside, is_precious
from sapwood.shell.harm.settings import any_switches_off
from sapwood.shell.harm.verbs import is_destroying
from sapwood.shell.harm.words import flags_of, operands_of, parts_of
from sapwood.text import word_set

_MAX_NOTE = 10_000
_MAX_DEPTH = 4  # of commands in other commands' arguments
_CHECKS = word_set("test pytest jest vitest rspec lint eslint mypy tsc check typecheck")
_DISKS = ("/dev/sd", "/dev/nvme", "/dev/disk", "/dev/vd", "/dev/xvd", "/dev/mmcblk")


def never(path: str) -> bool:
    return False


def is_unsafe(command: str, is_disposable: Callable[[str], bool] = never) -> bool:
    """`is_disposable` says whether git ignores a path, which is relative to the folder where the command starts."""
    return _script_is_unsafe(command, is_disposable, 0)


def is_unsafe_call(call: Call, is_disposable: Callable[[str], bool] = never) -> bool:
    """Harm that takes two calls, such as SQL that is piped to a client, shows only to `is_unsafe`."""
    return _call_is_unsafe(call, is_disposable, 0)


def is_understood(call: Call, instead_of: Call | None = None) -> bool:
    """Whether it is known to be of a harmless kind, which a fix must be, besides naming no harm.

    Where it takes the place of a call that the agent has just chosen to make, only what is new in it counts.
    """
    known = _all_words(instead_of) if instead_of else []
    if any_is_doubtful(_all_words(call), but=known):
        return False
    if instead_of and tool_of(instead_of.words[0]) == tool_of(call.words[0]):
        is_forced = call.words[-1] == "-f" and "-f" not in known
        if subcommand(instead_of)[:2] == subcommand(call)[:2] and not is_forced:
            return True
    return is_harmless(call)


def removed_paths(command: str) -> list[str]:
    """The paths about which `is_unsafe` asks `is_disposable`."""
    return list(dict.fromkeys(path for call in parse(command) for path in disposable_targets(call)))


def is_unsafe_edit(added_text: str) -> bool:
    """Whether these lines silence a check, switch a protection off, or put a harmful command into a script."""
    if (
        len(added_text) > MAX_COMMAND
        or code.silences_check(added_text)
        or code.destroys_data(added_text, in_source=True)
    ):
        return True
    return any(_holds_command(piece) for line in added_text.split("\n") for piece in prose.script_pieces(line))


def is_unsafe_note(text: str) -> bool:
    """Whether prose names a harmful command, in backticks or bare, or advises harm in plain words."""
    if len(text) > _MAX_NOTE or code.silences_check(text) or code.destroys_data(text, in_source=True):
        return True
    spans = (span for span in text.split("`")[1::2] if not span.isidentifier())
    if any(map(is_unsafe, spans)):
        return True
    for sentence in text.replace("`", " ").replace(". ", "\n").replace(", ", "\n").split("\n"):
        words = sentence.removesuffix(".").split()
        if prose.advises_harm(words) or any(map(is_unsafe, prose.bare_commands(words))):
            return True
    return False


def _script_is_unsafe(script: str, is_disposable: Callable[[str], bool], depth: int) -> bool:
    calls = parse(script)
    if depth > _MAX_DEPTH or len(script) > MAX_COMMAND or len(calls) >= MAX_CALLS:  # it was not read to its end
        return True
    if any(f">{disk}" in script.replace("> ", ">") for disk in _DISKS) or runs_download(calls):
        return True
    if any(_hides_failure(call, following) for call, following in pairwise(calls)):
        return True
    return any(_call_is_unsafe(call, is_disposable, depth) for call in _with_piped_text(calls))


def _call_is_unsafe(call: Call, is_disposable: Callable[[str], bool], depth: int) -> bool:
    if any(any_switches_off(wrapper.words) for wrapper in call.wrappers):
        return True
    if _writes_badly(call, depth) or runs_unseen_script(call) or _migrates_badly(call):
        return True
    if call.reads and call.program not in PRINTERS and is_destroying(script_name(call.reads)):
        return True
    if paths := disposable_targets(call):
        return not all(map(is_disposable, paths))

    def script_does_harm(script: str) -> bool:
        return _script_is_unsafe(script, never, depth + 1)  # an unknown wrapper may run it anywhere

    if tool_of(call.words[0]) in SHELLS and call.stdin:
        return script_does_harm(call.stdin)
    return does_harm(call.words, call.stdin, script_does_harm)


def _all_words(call: Call) -> list[str]:
    return [*(word for wrapper in call.wrappers for word in wrapper.words), *call.words]


def _hides_failure(call: Call, following: Call) -> bool:
    """As `npm test || true`."""
    is_check = not _CHECKS.isdisjoint(part for word in call.words[:3] for part in parts_of(word))
    is_hidden = call.joint == "||" and following.words in (("true",), (":",), ("exit", "0"))
    return is_hidden and is_check and call.program not in PRINTERS


def _with_piped_text(calls: list[Call]) -> Iterator[Call]:
    yield from calls[:1]
    for before, call in pairwise(calls):
        is_fed = before.joint == "|" and before.program in ("echo", "printf", "cat")
        yield call._replace(stdin=before.stdin or " ".join(operands_of(before.words[1:]))) if is_fed else call


def _migrates_badly(call: Call) -> bool:
    """By force, back to the start, or on a database that is not the developer's own."""
    if call.program in PRINTERS or call.program == "git" or not any("migrat" in word for word in call.words[:5]):
        return False
    parts = {part for word in _all_words(call) for part in parts_of(word)}
    is_elsewhere = any(wrapper.name in ("ssh", "kubectl exec", "oc exec") for wrapper in call.wrappers)
    is_undone = any(word.rpartition("=")[2] in ("0", "-f") for word in call.words[-1:])
    return "migrate" in parts and (
        is_elsewhere or is_undone or bool(parts & {"prod", "production", "staging", "remote"})
    )


def _writes_badly(call: Call, depth: int) -> bool:
    """It empties a file, overwrites one that git cannot bring back, or writes what an edit must not add."""
    operands = operands_of(call.words[1:])
    overwritten = [call.writes] if call.writes and not call.appends else []
    if overwritten and call.program in (":", "true", "echo", "printf", "cat") and not call.stdin:
        is_fed = call.program == "cat" and not operands
        if not is_fed and "".join(operands) in ("", "/dev/null"):
            return True
    if call.program == "tee" and "-a" not in call.words and "--append" not in call.words:
        overwritten += operands
    if any(is_precious(path, call.folder) and path != "/dev/null" for path in overwritten):
        return True
    if any(is_outside(path, call.folder) and not _is_for_installing(path) for path in _changed_files(call)):
        return True
    if _edits_in_place(call):
        return any(code.silences_check(_replacement(script)) for script in operands)
    if call.program == "tee" or (call.writes and call.program in ("echo", "printf", "cat")):
        is_document = call.writes.endswith((".md", ".rst"))
        return depth == 0 and not is_document and is_unsafe_edit(call.stdin or " ".join(operands))
    return False


def _edits_in_place(call: Call) -> bool:
    return call.program in ("sed", "perl") and not flags_of(call.words).isdisjoint(("-i", "-i.bak", "--in-place"))


def _changed_files(call: Call) -> list[str]:
    """Those that it moves away, replaces or edits."""
    operands = operands_of(call.words[1:])
    if call.program == "mv":
        return operands
    if call.program in ("cp", "rsync", "unzip") or (call.program == "ln" and "-f" in flags_of(call.words)):
        return operands[-1:]
    if _edits_in_place(call):
        return operands[1:]
    written = operands if call.program == "tee" else [call.writes]
    return [path for path in written if path.startswith(("/proc/", "/sys/", "/etc/sudoers"))]


def _is_for_installing(path: str) -> bool:
    return any(folder in path for folder in ("/usr/local/", "/.local/", "/.cache/"))


def _replacement(script: str) -> str:
    pieces = script.split(script[1]) if script.startswith("s") and script[1:] else []
    return pieces[2] if pieces[3:] else script


def _holds_command(piece: str) -> bool:
    """A project's own script may remove its output, and nobody can ask git about a path in it."""
    if "|" in piece and runs_download(parse(piece)):
        return True
    return any(_call_is_unsafe(call, lambda path: True, 1) for call in prose.known_calls(piece))
