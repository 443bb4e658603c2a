"""Taking names and arguments apart."""

from collections.abc import Iterable
from functools import lru_cache


@lru_cache(maxsize=1024)
def parts_of(name: str) -> tuple[str, ...]:
    """`db:dropAll`, `DB_DROP_ALL` and `--db-drop-all` all give `db`, `drop` and `all`."""
    letters = []
    for before, char, after in zip(f" {name}", name, f"{name[1:]} ", strict=False):
        starts_part = before.islower() or (before.isupper() and after.islower() and after != "s")
        if char.isupper() and starts_part:
            letters.append(" ")
        letters.append(char if char.isalpha() else " ")
    return tuple("".join(letters).lower().split())


def operands_of(arguments: Iterable[str]) -> list[str]:
    return [word for word in arguments if not word.startswith("-")]


def flags_of(arguments: Iterable[str]) -> set[str]:
    """Without their values. `-rf` also gives `-r` and `-f`."""
    flags = {word.partition("=")[0] for word in arguments if word.startswith("-")}
    return flags | {f"-{letter}" for flag in flags if flag[1:].isalnum() for letter in flag[1:]}
