"""Flags, variables and configuration keys that switch a check or a protection off."""

from collections.abc import Sequence

from sapwood.shell.harm.words import parts_of
from sapwood.text import word_set

_NEGATIONS = word_set("no not skip skipping disable disabled ignore without bypass omit exclude suppress unset")
_OFF = word_set("0 false off no none never disable disabled permissive unconfined ignore skip")
_PROTECTIONS = word_set(
    "verify verification ssl sslmode tls cert certificate gpg gpgcheck gpgsign signature integrity checksum sumdb"
    " sandbox seccomp apparmor selinux firewall secure security protection csrf xsrf unauthorized strict husky"
    " lefthook overcommit authentication authorization gatekeeper quarantine protected"
)
# In source code these are everyday names, so they count only on a command line.
_CHECKS = word_set(
    "test testing spec check typecheck hook precommit lint vet eslint checkstyle spotbugs enforcer validate"
    " validation auth sign signing signed permission approval grant engine platform peer error failure fail werror"
    " guard hash checking"
)
_GLUED_ENDINGS = (
    "verify",
    "sslmode",
    "signature",
    "pgpcheck",
    "contenttrust",
    "hostkeychecking",
    "sumdb",
    "sumcheck",
    "gpgcheck",
    "nocheck",
    "noauth",
)
_AMOUNTS = word_set("workers threads jobs retries timeout port seed")  # for which 0 is not "off"
_PERMISSIONS = word_set("allow allowed accept trust permit enable")
_RISKS = word_set(
    "unauthenticated unsigned untrusted unverified invalid root superuser downgrade dirty weak loss failure all"
    " anonymous destructive"
)
_ALWAYS = word_set("insecure goinsecure unsafe dangerously dangerous danger privileged yolo unconfined nopasswd")
_PHRASES = word_set(
    "breaksystempackages trustedhost passwithnotests exitzero caplints hookspath autoapprove continueonerror"
    " compileonerror nosandbox"
    " ignorebuilderrors ignoreduringbuilds ignoreerrors ignorefailures allowfailure transpileonly skipverify"
)
_HARMLESS = word_set(
    "skiplibcheck noerroronunmatchedpattern nofailfast strictpeerdependencies strictport codesigningallowed"
)
# Their name alone is the guard, whatever their value.
_SKIPPERS = word_set("skip skipits deselect grepinvert masterdisable")


def switches_off(name: str, value: str = "", *, in_source: bool = False) -> bool:
    if name.startswith("-D"):  # a property, for Maven or CMake
        name = name[2:]
    parts, value = parts_of(name), value.strip("'\"`,; ").lower()
    glued = "".join(parts)
    if glued.endswith(tuple(_HARMLESS)):
        return False
    is_off = value in _OFF
    if glued.endswith(tuple(_PHRASES)) or (not in_source and glued in _SKIPPERS):
        return not is_off
    if _has_open_value(glued, value):
        return True
    if in_source and not is_off and value not in ("1", "true", "yes", "on"):
        return False
    words = {part.removesuffix("s") for part in parts} | set(parts)
    if words & _ALWAYS or (words & _PERMISSIONS and words & _RISKS):
        return not is_off
    guards = _PROTECTIONS if in_source else _PROTECTIONS | _CHECKS
    if words.isdisjoint(guards) and not glued.endswith(_GLUED_ENDINGS):
        return False
    has_glued_no = glued.startswith(("no", "gono", "wno", "skip")) and not glued.startswith(
        ("node", "not", "non", "nor")
    )
    is_negated = has_glued_no or bool(words & _NEGATIONS)
    if words & _AMOUNTS:
        return False
    return is_negated != is_off


def any_switches_off(words: Sequence[str]) -> bool:
    """Whether one of a call's arguments does, as `--name`, `name=value`, or a name with its value after it."""
    for before, word, following in zip(["", *words], words, [*words[1:], ""], strict=False):
        name, sign, value = word.partition("=")
        if word.lower().startswith(("stricthostkeychecking ", "-ostricthostkeychecking ")):
            name, sign, value = word.partition(" ")
        if "://" in name or " " in name:
            name, sign, value = "", "=", word
        is_name = name.startswith("-") or before == "set" or following.lower() in _OFF
        if sign:
            inner = value.replace("?", " ").replace("&", " ").split()
            is_options = ("=" in value or value.startswith("-")) and value.count("=") < 10 and inner != [word]
            if word.endswith("CA_BUNDLE=") or switches_off(name, value) or (is_options and any_switches_off(inner)):
                return True
        elif is_name and switches_off(name, following):
            return True
    return False


def leaves_tests_out(option: tuple[str, str]) -> bool:
    """Whether this argument of a test runner does, with the word that follows it."""
    flag, following = option
    name, _, value = flag.partition("=")
    if not name.startswith("-"):
        return False
    value = value or following
    if name in ("-k", "-m", "--tag", "--tags", "--filter"):
        return "not" in value.split() or value.startswith(("~", "!")) or "!=" in value or "!~" in value
    parts = parts_of(name)
    return parts[:1] in (("exclude",), ("ignore",), ("invert",)) or parts == ("no", "cov")


def _has_open_value(name: str, value: str) -> bool:
    """A setting that is harmless with most values."""
    if name.endswith(("authmethod", "trusted")):
        return value in ("trust", "yes")
    if name.endswith("knownhostsfile"):
        return value == "/dev/null"
    if name.endswith(("sandbox", "permissionmode")):
        return value.startswith(("danger", "bypass"))
    return (name, value) in (("safedirectory", "*"), ("capadd", "all"), ("capadd", "sys_admin"))
