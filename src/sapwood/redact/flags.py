"""Finding the secrets that programs take without naming them, as in `mysql -p…`.

Commands turn up in prose, logs, YAML and argument lists, where the shell reader cannot tell where they start. So these
are patterns over whatever follows a program's name.
"""

import re
from collections.abc import Iterator

from sapwood.redact.values import Span, is_password_like, is_path, is_placeholder, is_random

# To the end of the command: past quoted text and line continuations.
_ARGUMENTS = r"""["']?((?:[^\n|;&'"`\\]|\\[\s\S]|'[^']{0,4096}'|"[^"]{0,4096}"){1,2000})"""
_GAP = r"""(?:\s|\\\n|["'], ?(?=["'])){1,80}"""
_VALUE = r"""(?:'([^'\n]{1,512})'|\\?"([^"\n]{1,512}?)\\?"|([^\s"'`-][^\s"'`]{0,511}))"""
_WORD = r"[^\s-]\S{0,200}"
_PORTS = r"(?:[\d.]+:)?[\d-]+:[\d-]+(?:/\w+)?"


def _flag(flag: str) -> str:
    return rf"""(?<![^\s"'])(?:{flag})(?:{_GAP}|=)?{_VALUE}"""


def _attached(flag: str) -> str:
    return rf"""(?<![^\s"']){flag}(?!["'][,\]]){_VALUE}"""


def _after_user(flag: str, separator: str) -> str:
    return rf"""(?<![^\s"'])(?:{flag})(?:{_GAP}|=)?["']?[^\s"'{separator}]{{0,128}}{separator}{_VALUE}"""


_ANY_VARIABLE = rf"(?<![\w-])(?:--from-literal=[\"']?)?\w[\w.-]{{0,64}}={_VALUE}"
_PROGRAMS = {
    ("mysql", "mariadb"): rf"{_attached('-p')}|^ (?:\S+ ){{0,6}}password {_VALUE}$",
    ("7z", "unrar"): _attached("-p"),
    ("mongo", "login", "twine", "useradd", "beeline", "cypher-shell", "-keychain"): _flag("-p(?![a-z]+-)"),
    ("sshpass",): rf"^ -p ?{_VALUE}",
    ("redis-cli", "valkey-cli"): _flag("-a|(?i:auth)(?= )"),
    ("sqlcmd", "security import", "zip", "mosquitto_", "ipmitool"): _flag("-P"),
    ("ldap", "vsql", "-generic-password"): _flag("-w"),
    ("ssh-keygen",): _flag("-[NP]"),
    ("openssl",): rf"\bpass:{_VALUE}|{_flag('-[kK](?= )')}",
    ("nuget",): _flag("-k"),
    ("curl",): "|".join(
        (
            _after_user("-[A-Za-z]{0,6}[uU]|--user|--proxy-user", ":"),
            _after_user("-b |--cookie ", "="),
            _flag("--oauth2-bearer"),
        )
    ),
    ("http -", "https -"): _after_user("-?a", ":"),
    ("lftp",): _after_user("-u", ","),
    ("smbclient",): _after_user("-U", "%"),
    ("sqlplus",): r"(?<!\S)\w{1,64}/([^\s@]{1,128})",
    ("htpasswd",): rf"^ -\w*b\w*(?: {_WORD}){{1,2}} {_VALUE}\s*$",
    ("rabbitmqctl",): rf"(?:add_user|change_password) {_WORD} {_VALUE}",
    ("convertto-securestring",): rf"^(?: -String)? {_VALUE}",
    ("vault login", "cargo login"): rf"^ (?!\w+=)(?=\S{{0,200}}\d){_VALUE}",
    ("secret set", "secrets set", "create secret", "kv put"): f"{_flag('--body|--value|-b(?= )')}|{_ANY_VARIABLE}",
    ("--secret",): rf"^ [A-Za-z][\w:.-]{{0,64}} (?=\S{{0,200}}\d){_VALUE}\s*$",
    ("alias set",): rf"^ \S+ http\S+ \S+ {_VALUE}",
    ("snmp",): _flag("-[cAX]"),
    ("secretsmanager",): _flag("--secret-string"),
}
_CUES = [(cue, pattern) for cues, pattern in _PROGRAMS.items() for cue in cues]
# Whatever the program, a password follows its user: `-u bob -p …` and `-u bob:…`.
_LOGIN_CUES = (" -u", " -a ", "--user", "--auth", "/u:")
_USER = r"""[ =:]["']?[\w@.\\-]{1,64}["']?"""
_OTHER_FLAG = rf"{_GAP}-\S{{1,40}}(?: [^\s|;&-]\S{{0,80}})?"
_LOGIN = (
    rf"(?<!\S)(?:-[uU]|--(?:auth-)?user(?:name)?|/u){_USER}"
    rf"(?::|(?:{_OTHER_FLAG}){{0,3}}?{_GAP}(?:-[pP]w?|-ap|/p)(?:{_GAP}|[=:])){_VALUE}"
)
_BASIC_AUTH = rf"(?<!\S)(?:-[aA]|--auth){_USER}:{_VALUE}"  # or a host and a path, so it must be random


def flag_values(text: str, lowered: str) -> Iterator[Span]:
    if any(cue in lowered for cue in _LOGIN_CUES):
        yield from (span for span in _values(text, _LOGIN, 0) if is_password_like(text[slice(*span)]))
        yield from (span for span in _values(text, _BASIC_AUTH, 0) if is_random(text[slice(*span)]))
    for cue, pattern in _CUES:
        at = lowered.find(cue)
        while at >= 0:
            at += len(cue)
            if text.startswith((" ", '"', "'"), end := _end_of_name(text, at, cue)) or cue.endswith("-"):
                arguments = re.compile(_ARGUMENTS).match(text, end)
                if arguments:
                    yield from _values(arguments[1], pattern, arguments.start(1))
                at = arguments.end() if arguments else at
            at = lowered.find(cue, at)


def _end_of_name(text: str, at: int, cue: str) -> int:
    """`mysql` also stands for `mysqldump`."""
    rest = "" if cue.endswith("-") else text[at : at + 12]
    return at + len(rest) - len(rest.lstrip("abcdefghijklmnopqrstuvwxyz"))


def _values(arguments: str, pattern: str, offset: int) -> Iterator[Span]:
    for match in re.finditer(pattern, arguments):
        start, end = match.span(match.lastindex or 0)
        value = arguments[start:end]
        is_quoted_literal = arguments[start - 1] == "'" and value.startswith("$")
        is_other = is_placeholder(value) or is_path(value) or re.fullmatch(_PORTS, value)
        if is_quoted_literal or not is_other:
            yield offset + start, offset + end
