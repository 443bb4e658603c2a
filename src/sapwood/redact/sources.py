"""Withholding what a command prints from a secret file or a store of secrets, or writes to such a file."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from sapwood.redact.excerpts import without_excerpts
from sapwood.redact.names import CERTAIN, FAINT, rate
from sapwood.redact.secret_files import WITHHELD, cues_in, glob_finds_secret_file, is_secret_file
from sapwood.redact.values import REDACTED, is_path, is_random
from sapwood.shell.calls import Call, parse

# These name a file without printing it.
_SILENT = frozenset(
    ("ls", "test", "[", "[[", "cp", "mv", "ln", "touch", "chmod", "chown", "rm", "stat", "wc", "source", ".", "ssh",
     "scp", "rsync", "ssh-add", "find", "echo", "printf", "mkdir", ":", "git add", "git check-ignore", "git commit",
     "git rm", "git checkout", "git restore", "dotenv-cli", "git status", "git ls-files", "gh pr", "gh issue")
)  # fmt: skip
# Options by which a program is handed a file to use.
_FILE_OPTIONS = ("--env-file", "--kubeconfig", "-var-file", "--cacert", "--cert", "--key", "--exclude")
_PRINTERS = frozenset(("echo", "printf", "cat", "head", "tail", "grep", "rg", "sed", "awk", "cut", "less", "bat", "jq"))
_COMPLAINT = r"[\w./ -]{1,100}: [\w./ '-]{1,200}: (?:No such file or directory|Permission denied)"
_MAX_LITERALS = 100
_GLOB = r"(?:\.\w*|\w{3}[./]?)[*?]"

# Programs, and the words with which they print a secret that has no name beside it.
_READS_STORE = {
    "age": r"^(?:-d|--decrypt) ",
    "ansible-vault": r"^view",
    "aws": r"get-secret-value|get-login-password|--with-decryption|configure get \S*(?:secret|token)",
    "az": r"secret show|get-access-token",
    "gcloud": r"print-\w+-token|secrets versions access",
    "gh": r"^auth token",
    "gpg": r"(?:^| )(?:-d|--decrypt) ",
    "heroku": r"^(?:config(?::get)?|auth:token)(?: |$)",
    "kubectl": r"get secrets?\b.* (?:-o ?(?!name|wide)|--output|--template)",
    "oc": r"^whoami (?:-t|--show-token)",
    "op": r"^(?:read|item get)",
    "pass": r"^show",
    "security": r"^find-\w+-password",
    "sops": r"^(?:-d|--decrypt|decrypt) ",
    "vault": r"^(?:read|kv get|view)",
}
_STORE_CUES = (*(f"{program} " for program in _READS_STORE), "printenv ")
_FILTERS = _PRINTERS | {"base64", "tr", "sort", "yq"}
_ASKING_STEMS = ("token", "secret", "password", "credential", "_key")
_LAST_VALUE = r"(?m)(?<![\w+/.~-])[\w+/.~-]{8,4096}=*(?=[\"',|│ ]{0,80}$)"  # on its line
_ERROR_LINE = r"(?i)\berror\b|not found|denied|failed|unable to|not logged|expired"


def withhold(command: str, output: str, extra: Sequence[str] = ()) -> tuple[str, str]:
    """The command and its output, without what the command wrote to a secret file or printed from one."""
    output = without_excerpts(command, output, extra)
    if output and _asks_for_secret(command):
        output = re.sub(_LAST_VALUE, lambda value: REDACTED if _is_issued(value[0]) else value[0], output)
    if not _is_worth_reading(command, extra):
        return command, output
    calls = parse(command)
    if output and any(map(_prints_secret, calls, [*calls[1:], None])):
        errors = [line for line in output.split("\n") if re.search(_ERROR_LINE, line)]
        output = output if len(errors) == len(output.strip().split("\n")) else "\n".join([REDACTED, *errors])
    users = [call for call in calls if _uses_secret_file(call, extra)]
    if users or (_names_secret_file(command, extra) and any(map(_prints_indirectly, calls))):
        output = _only_complaints(output)
    editors = [call for call in users if _edits(call)]
    if editors or any(is_secret_file(_path(call, call.writes), extra) for call in calls if call.writes):
        command = _without(command, set(_literals(calls, editors, extra)))
    return command, output


def _asks_for_secret(command: str) -> bool:
    """Whatever the program: `fly auth token`, `bw get password db`, `terraform output db_password`."""
    if not any(stem in command.lower() for stem in _ASKING_STEMS):
        return False
    for call in parse(command):
        if call.program not in _PRINTERS | _SILENT | {"git"}:
            words = (call.program, *call.words[1:5], call.stdin)
            names = (name for word in words if len(word) < 64 and "/" not in word for name in re.split(r"[$:-]", word))
            if any(rate(name)[0] > FAINT and name != "auth" for name in names):
                return True
    return False


def _is_issued(value: str) -> bool:
    return is_random(value) and not is_path(value)


def _is_worth_reading(command: str, extra: Sequence[str]) -> bool:
    if cues_in(command, extra) or any(cue in command for cue in _STORE_CUES):
        return True
    if "$" in command and any(_is_secret_variable(name) for name in re.findall(r"\$\{?(\w+)", command)):
        return True
    return ("*" in command or "?" in command) and bool(re.search(_GLOB, command))


def _is_secret_variable(name: str) -> bool:
    return rate(name[:64])[0] == CERTAIN or name.upper() == "TOKEN"


def _prints_secret(call: Call, following: Call | None) -> bool:
    """Whether a secret goes to the terminal from a store or a variable, and not on to a program that uses it."""
    if call.is_nested or call.writes or (call.joint == "|" and following and following.program not in _FILTERS):
        return False
    arguments = " ".join(call.words[1:])
    if call.program in ("echo", "printf"):
        return any(map(_is_secret_variable, re.findall(r"\$\{?(\w+)(?![\w:+])", arguments)))
    if call.program == "printenv":
        return any(map(_is_secret_variable, call.words[1:]))
    return call.program in _READS_STORE and bool(re.search(_READS_STORE[call.program], arguments[:1000]))


def _path(call: Call, word: str) -> str:
    return posixpath.join(call.folder, word)


def _names_secret_file(text: str, extra: Sequence[str]) -> bool:
    """An escaped dot is part of a pattern, as in `grep 'process\\.env'`."""
    words = set(re.findall(r"[\w.~/*-]+", text.replace("\\.", "_")))
    return any(is_secret_file(word, extra) for word in words)


def _uses_secret_file(call: Call, extra: Sequence[str]) -> bool:
    if call.reads and is_secret_file(_path(call, call.reads), extra):
        return True
    subcommand = call.words[3:4] if call.words[1:2] == ("-C",) else call.words[1:2]
    is_silent = call.program in _SILENT or " ".join((call.program, *subcommand)) in _SILENT
    if is_silent and not {"env", "printenv", "/dev/stdout"}.intersection(call.words):
        return False
    for before, word, typed in zip(call.words, call.words[1:], call.typed[1:], strict=False):
        if before in _FILE_OPTIONS or word.partition("=")[0] in _FILE_OPTIONS:
            continue
        if _names_secret_file(word, extra) or (call.folder and _names_secret_file(_path(call, word), extra)):
            return True
        is_glob = ("*" in word or "?" in word) and typed[-1] not in "'\""
        if is_glob and glob_finds_secret_file(_path(call, word), extra):
            return True
    is_script = call.program not in ("cat", "tee")
    return is_script and _names_secret_file(call.stdin, extra)


def _prints_indirectly(call: Call) -> bool:
    """Whether it shows variables, or a file whose name comes from another call."""
    if call.program == "printenv" or call.words in (("env",), ("set",), ("export",), ("export", "-p")):
        return True
    if call.program == "set":
        return any(word.startswith("-") and "x" in word for word in call.words)
    if call.program not in _PRINTERS or call.writes:
        return False
    if any(wrapper.name == "xargs" for wrapper in call.wrappers):
        return True
    return any(word == "{}" or re.search(r"\$[\w{(]", word) for word in call.words)


def _only_complaints(output: str) -> str:
    """That a secret file is missing is worth learning, and reveals nothing."""
    return output if not output or re.fullmatch(_COMPLAINT, output.strip()) else WITHHELD


def _edits(call: Call) -> bool:
    if call.program in ("sed", "perl") and any(re.match(r"-[A-Za-z]*i|--in-place", word) for word in call.words):
        return True
    if call.program == "tee" or "set" in call.words:
        return True
    return bool(
        re.search(r"\b(?:write|append|open\b)|(?<![=-])> ?\S{0,200}\.[a-z]", " ".join((*call.words[1:], call.stdin)))
    )


def _literals(calls: Sequence[Call], editors: Sequence[Call], extra: Sequence[str]) -> Iterator[str]:
    """The pieces of the command that may end up in the secret file."""
    for call in calls:
        if call.writes and not is_secret_file(_path(call, call.writes), extra) and call not in editors:
            continue
        yield call.stdin.strip()
        yield from filterfalse(is_path, (variable.partition("=")[2] for variable in call.variables))
        if call.program in ("echo", "printf") or call.writes or call in editors:
            for word, typed in zip(call.words[1:], call.typed[1:], strict=True):
                is_option = word.startswith("-") and word.lstrip("-").isalpha()
                is_file = is_secret_file(word.removesuffix(".example"), extra) and "=" not in word and " " not in word
                if not is_option and not is_file:
                    yield typed


def _without(command: str, literals: set[str]) -> str:
    """A piece that was typed with further escapes cannot be found, and then the whole command goes."""
    literals -= {"", "''", '""'}
    if len(literals) > _MAX_LITERALS or not all(literal in command for literal in literals):
        return WITHHELD
    if not literals:
        return command
    pieces = "|".join(map(re.escape, sorted(literals, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{pieces})(?!\w)", REDACTED, command)
