"""Finding the names that say a secret may follow, such as `DB_PASSWORD`, `apiKey` and "access token"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sapwood.text import word_set

# How much a name tells: `key` says little, `token` more, and `password` all.
NONE, FAINT, LIKELY, CERTAIN = range(4)

_STEMS = ("pass", "pw", "secret", "cred", "token", "key", "auth", "salt", "psk", "senha", "mnemonic", "_pat", " pat ")
_FOREIGN = ("contraseña", "пароль", "密码", "密碼", "密钥", "金鑰", "パスワード", "비밀번호")
_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"
_MAX_NAME = 64


_CERTAIN_ENDINGS = (
    "password", "passwd", "passphrase", "passcode", "passwort", "secret", "apikey", "authkey", "secretkey", "accesskey",
    "authtoken", "accesstoken", "apitoken", "psk", "senha",
)  # fmt: skip
_SHORT_PASSWORDS = ("pass", "pwd", "pw")
_NOT_PASSWORDS = word_set("bypass compass surpass overpass subpass multipass lowpass highpass askpass getpass oldpwd")
_LIKELY = word_set("token credential cred auth salt mnemonic passe pat")
# Before "key", "token" or "pass", these make it a secret.
_SECRET_KINDS = word_set(
    "api access secret private account signing encryption master license licence client auth app admin root db bot"
    " refresh bearer subscription shared hmac jwt deploy consumer github gitlab gh npm slack smtp mail user"
    " unseal recovery"
)
# Before "key" or "token", these make it something else, as a rule.
_OTHER_KINDS = word_set(
    "primary foreign sort partition cache storage query idempotency unique row object meta hot"
    " max min next page cancellation design unexpected"
)
# Before any of them, these make it a switch.
_SWITCHES = word_set("has is no use show hide require needs without public publishable")
# After it, these leave it a secret: `SECRET_KEY_BASE`, `PASSWORD_PROD`.
_VARIANTS = word_set(
    "base value val str string text plain raw hex b prod production dev staging test live old new v"
    " confirm confirmation again default local backup primary secondary"
)
# After it, these say something about a secret and are none: `TOKEN_URL`, `passwordFile`.
ABOUT = word_set(
    "id ids uuid name names file path dir url uri arn ref type kind count length len size limit ttl version sha commit"
    " digest fingerprint request trace stdin env var field label usage prefix at error user username host branch"
)


class Name(NamedTuple):
    start: int
    end: int
    text: str
    strength: int
    is_plural: bool = False


def names_in(text: str, lowered: str) -> Iterator[Name]:
    """In order. `lowered` is the text in lower case, and as long."""
    end = 0
    for at in sorted(_places(lowered, _STEMS)):
        at += 1  # past the blank that a stem may start with
        if at < end:
            continue
        before, after = lowered[max(at - _MAX_NAME, end) : at], lowered[at : at + _MAX_NAME]
        start = at - len(before) + len(before.rstrip(_CHARACTERS))
        end = at + len(after) - len(after.lstrip(_CHARACTERS))
        name = text[start:end].rstrip("-")
        strength, is_plural = rate(name)
        if strength in (FAINT, LIKELY) and lowered[start - 1 : start] in (" ", ".") and name.isalpha():
            strength = _rate_phrase(lowered[max(start - 16, 0) : start - 1], name, strength)
        if strength:
            yield Name(start, start + len(name), name, strength, is_plural)
    if not text.isascii():
        for word in _FOREIGN:
            yield from (Name(at, at + len(word), word, CERTAIN) for at in _places(lowered, (word,)))


def _places(text: str, stems: tuple[str, ...]) -> Iterator[int]:
    for stem in stems:
        at = text.find(stem)
        while at >= 0:
            yield at
            at = text.find(stem, at + len(stem))


def _rate_phrase(before: str, name: str, alone: int) -> int:
    """A name of two words, as in "API key" and `api.key`."""
    kind = before[len(before.rstrip(_CHARACTERS[:26])) :]
    if kind in _OTHER_KINDS or kind in ("public", "publishable"):
        return NONE
    is_phrase = kind in _SECRET_KINDS and name.lower().removesuffix("s") in ("key", "token")
    return CERTAIN if is_phrase else alone


def words_of(name: str) -> list[str]:
    if name.isalpha() and name.islower():
        return [name]
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


@lru_cache(maxsize=4096)
def rate(name: str) -> tuple[int, bool]:
    """How much the name tells, and whether it is a plural. Its last telling word decides."""
    words = words_of(name)
    for place in reversed(range(len(words))):
        word, kind = words[place], words[place - 1] if place else ""
        is_plural = word.endswith("s") and not word.endswith("ss")
        strength = _rate_word(word[:-1] if is_plural else word, kind, name)
        if not strength:
            continue
        rest = words[place + 1 :]
        if kind in _SWITCHES or ABOUT.intersection(rest) or name.startswith("--with-"):
            break
        if not _VARIANTS.issuperset(rest):
            return (LIKELY if strength == CERTAIN and name.isupper() else FAINT), is_plural
        return (min(strength, LIKELY) if is_plural else strength), is_plural
    return NONE, False


def _rate_word(word: str, kind: str, name: str) -> int:
    if word.endswith(_CERTAIN_ENDINGS):
        return CERTAIN
    if word in _SHORT_PASSWORDS:
        if name in ("PASS", "PWD"):
            return FAINT
        return CERTAIN if kind in _SECRET_KINDS or (kind and name.isupper()) else LIKELY
    if word.endswith(_SHORT_PASSWORDS):
        return NONE if word in _NOT_PASSWORDS or name == "sshpass" else CERTAIN
    if word in ("key", "token") and kind in _SECRET_KINDS:
        return CERTAIN
    if word in ("key", "token") and kind in _OTHER_KINDS:
        return FAINT
    if word == "token" and kind and name.isupper():
        return CERTAIN
    if word == "key":
        return LIKELY if kind and name.isupper() else FAINT
    return LIKELY if word in _LIKELY else NONE
