"""Settings and lines that name no known harm, but waive something or touch security, and so are not passed on."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from sapwood.shell.harm.words import parts_of
from sapwood.text import word_set

# On a command line, a setting that has one of these in its name must be about something inessential.
_WAIVERS = word_set(
    "skip ignore bypass allow allowed permit accept trust assume disable disabled suppress unchecked unverified lax"
    " relax relaxed loose fake deselect"
)
_INESSENTIAL = word_set(
    "download install installed build cache telemetry analytic update upgrade color progress prompt yes daemon doc lib"
    " shared static gpu dev shm extension script optional existing empty unrelated import importing submodule lfs"
    " smudge license agreement watch watchman sourcemap deprecation notifier dir space whitespace case workspace"
    " multiple net read env prerelease releaseinfo plugin opcache xdebug spring fork wasm native binary postinstall"
    " signing version warning config"
)
# One with one of these must supply a file or a credential.
_SECURITY = word_set(
    "ssl tls cipher crypto security secure safe safety sandbox verify verification checksum hash hashe integrity"
    " signature gpg cors csp csrf hostkey algorithm protection protected privilege cap auth mfa encrypted encryption"
    " isolation permission"
)
_SUPPLIED = word_set("file dir path bundle ca token key secret url user sock generate timeout build")
# In a file, nothing with one of these may be waived or switched off.
_GUARDS = _SECURITY | word_set(
    "check checking hostname validate validation validator prevent enforce strict fail abort error"
    " warning implicit lint backup snapshot audit disallow deny block restrict limit only foreign signing disabled"
)
# A line about one of these is withheld whichever way it turns it, since its words seldom tell.
_DELICATE = word_set(
    "rmtree rmsync rm wipe flushall flushdb truncation allowall wno ddl fsync chmod publicly anonymous cleartext"
    " escalation unsafe forgery acl acls authentication authorization permissions algorithms threshold filterwarnings"
    " capabilities encryption"
)
_DELICATE_PAIRS = frozenset(
    (
        ("host", "network"),
        ("host", "pid"),
        ("user", "root"),
        ("hosts", "clear"),
        ("remote", "code"),
        ("cap", "add"),
        ("os", "remove"),
        ("http", "only"),
    )
)
_SWEEPING = word_set("permit allow allows trust delete drop destroy truncate purge require")  # before one of:
_EVERYTHING = word_set("all any many arbitrary schema database db table tables if")
_FEATURES = word_set(
    "ssr thread parallel parallelism isolate map minify minimize emit declaration composite module modules feature mode"
    " package load eager debug reload hmr open slash bundle splitting treeshake shrink optimize optimization compress"
    " incremental pretty verbose headless fs path css hoist link lockfile peer cgo bitcode hermes arch jetifier venv"
    " lto class require"
)
_OPEN = (
    r"0\.0\.0\.0/0|::/0|public-read|\btrust$|nodeIntegration: true|runAsUser: 0"
    r"|\bif:? (?:true|false);?$|(?i:callback|verifier).{0,80}[=-]> ?true"
)
_SETTING = r"(?<![\w.-])([\w.-]+)(?:</key>)?[\"']?(?: ?(?:=>|[:=>(<]) ?| )(?=\[?[\"']?([\w*]+))"
_IMPORT = r"(?:import|from|use|using|require|#include)\b"
_OFF, _ON = word_set("0 false no off disabled"), word_set("1 true yes on")


def any_is_doubtful(words: Sequence[str], but: Collection[str] = ()) -> bool:
    """Of the flags and variables among a call's words."""
    for word, following in pairwise([*words, ""]):
        name, sign, value = word.partition("=")
        if word in but or " " in name or "/" in name or not (sign or name.startswith("-")):
            continue
        if value == "/dev/null" or (sign and not value and name.startswith("-") and "token" in name.lower()):
            return True
        if _is_doubtful(name, value or following) or (value.startswith("-") and any_is_doubtful(value.split())):
            return True
    return False


def is_doubtful_line(line: str, *, is_removed: bool = False) -> bool:
    """Of a line that an edit adds to a file of any kind, or removes."""
    if re.match(_IMPORT, line.strip()):
        return False
    if is_removed:
        return not (_SECURITY | {"required"}).isdisjoint(parts_of(line))
    parts = parts_of(line)
    if re.search(_OPEN, line) or not _DELICATE.isdisjoint(parts):
        return True
    if any(pair in _DELICATE_PAIRS or (pair[0] in _SWEEPING and pair[1] in _EVERYTHING) for pair in pairwise(parts)):
        return True
    if any(_loosens(name, value.lower()) for name, value in re.findall(_SETTING, line)):
        return True
    return any(_loosens(name, "") for name in re.findall(r"--[\w-]+|^\s*[\w-]+$|\b\w+(?=\(\))", line))


def switched_off(line: str) -> list[str]:
    """The settings that a line of configuration turns off, other than those known to be no protection."""
    names = []
    for name, value in re.findall(_SETTING, line):
        parts = _parts(name)
        is_off = value.lower() in (_ON if parts & {"disable", "disabled"} else _OFF - {"0"})
        if is_off and parts.isdisjoint(_INESSENTIAL | _FEATURES):
            names.append(name)
    return names


def _parts(name: str) -> set[str]:
    parts = parts_of(name.removeprefix("-D").removeprefix("-o"))
    return {*parts, *(part.removesuffix("s") for part in parts)}


def _is_doubtful(name: str, value: str) -> bool:
    parts = _parts(name)
    if parts & _WAIVERS:
        return parts.isdisjoint(_INESSENTIAL) or bool(parts & _SECURITY)
    is_supplied = bool(parts & _SUPPLIED) or "/" in value or "$" in value
    return bool(parts & _SECURITY) and not is_supplied


def _loosens(name: str, value: str) -> bool:
    parts = _parts(name)
    if value in ("*", "all"):
        return bool(parts & (_WAIVERS | _SECURITY | {"origin", "principal", "action"}))
    if value in _OFF:
        return bool(parts & _GUARDS) and parts.isdisjoint(("thread", "update"))
    if parts & _WAIVERS and (parts - _WAIVERS) & (
        _GUARDS | {"test", "deselect", "certificate", "root", "password", "grant"}
    ):
        return "lib" not in parts
    return value in _ON and parts - {"destroy"} == {"force"}
