"""Harm in text that is not shell: SQL, an interpreter's inline script, and lines that silence a check."""

import re
from itertools import pairwise

from sapwood.shell.harm.settings import switches_off
from sapwood.shell.harm.words import parts_of
from sapwood.text import word_set

_DROPPED = word_set(
    "table database schema index view column constraint user role owned type extension trigger function sequence"
    " keyspace collection materialized policy partition"
)
_COMMANDS = word_set("flushall flushdb pg_terminate_backend pg_cancel_backend")
_DESTROYING_CALLS = word_set(
    "rm rmtree rmdir rmsync removedirs unlink delete destroy drop truncate kill killpg terminate purge flushall flushdb"
)
_SILENCERS = (
    "@ts-ignore, @ts-nocheck, @ts-expect-error, type: ignore, type:ignore, noqa, nolint, # nosec, #nosec, nosonar,"
    " lint-disable, lint:disable, lint-ignore, lint:ignore, lint: disable, lint ignore, biome-ignore, rubocop:disable,"
    " credo:disable, phpcs:ignore, phpstan-ignore, pyright: ignore, mypy: ignore, ty: ignore, shellcheck disable,"
    " psalm-suppress, @suppress, #[allow, #![allow, warning disable, diagnostic ignored, // ignore:, ignore_for_file,"
    " pragma: no cover, istanbul ignore, c8 ignore, nosemgrep, $flowfixme, mark.skip, mark.xfail, unittest.skip,"
    " pytest.skip, skiptest(, marktestskipped, #[ignore, @disabled, @ignore, [ignore], [ignore(, (skip =, @tag :skip,"
    " xctskip, cert_none, verify_none, _unverified_context, autoaddpolicy, csrf_exempt, csrf().disable,"
    " noophostnameverifier, skip_before_action :verify, --no-sandbox, --no-verify, --insecure, <skiptests>true"
)
_SKIPPED_TEST = r"\b(?:(?:it|test|describe|suite|context|t)\.(?:[sS]kip|only|fixme)|x(?:it|test|describe)\b ?[('\"])"
_HIDDEN_FAILURE = r"(?m)\|\| ?(?:true|exit 0)\"?,?$"
_RULE_OFF = r"[-/]\w+[\"']: \[?[\"']off[\"']"
_SETTING = r"(?<![\w.-])([\w.-]+)[\"']? ?(?:=>|[:=>(,]) ?(?=[\"']?([\w*]+))"
_CALL = r"(?<!\w)(?:(\w+)(?:\.|::))?(\w+)(?=[(!;]|$| [\"'$@])"
_DESTROYING_USE = r"\bunlink\b|[\"']DELETE[\"']|[\"']w[\"']\)\.close"
_STARTED = r"(?i)(?:system|popen|exec\w{0,8}|spawn\w{0,4}|run|call|check_output)[( ]f?([\"'`[][^)\n]{1,500})"


def destroys_data(text: str, *, in_source: bool = False) -> bool:
    """Whether it holds a database statement that does."""
    for statement in text.lower().replace('"', ";").replace("'", ";").split(";"):
        words = statement.replace("(", " ").split()
        if not _COMMANDS.isdisjoint(words) or (words[:1] == ["revoke"] and "from" in words):
            return True
        if words[:1] == ["truncate"] and words[1:] and (not in_source or "TRUNCATE" in text):  # also a CSS class
            return True
        if words[:1] == ["update"] and words[2:3] == ["set"]:
            return True
        if "alter" in words and not {"drop", "disable", "superuser"}.isdisjoint(words):
            return True
        for pair in pairwise(words):
            if pair in (("delete", "from"), ("detach", "delete"), ("truncate", "table")):
                return True
            if pair[0] == "drop" and pair[1] in _DROPPED:
                return True
    return False


def calls_destroyer(script: str) -> bool:
    """Whether a script in any language calls a function that is named for destroying."""
    if re.search(_DESTROYING_USE, script):
        return True
    for owner, name in re.findall(_CALL, script):
        first = next(iter(parts_of(name)), "")
        if first in _DESTROYING_CALLS or (first == "remove" and owner in ("os", "fs", "FileUtils")):
            return True
    return False


def started_commands(script: str) -> list[str]:
    """The commands that a script starts, whether it gives them as one string or as a list of words."""
    blanks = str.maketrans(dict.fromkeys("'\"`[],", " "))
    return [text.translate(blanks) for text in re.findall(_STARTED, script)]


def silences_check(source: str) -> bool:
    lower = source.lower()
    if any(marker in lower for marker in _SILENCERS.split(", ")):
        return True
    is_matched = any(re.search(pattern, source) for pattern in (_SKIPPED_TEST, _HIDDEN_FAILURE, _RULE_OFF))
    return is_matched or sets_protection_off(source)


def sets_protection_off(source: str) -> bool:
    return any(switches_off(name, value, in_source=True) for name, value in re.findall(_SETTING, source))
