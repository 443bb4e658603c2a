"""What `.gitignore` files say about a path. They are read directly, so plain folders are served too."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from sapwood.docs.decoding import decode, read_bytes
from sapwood.errors import InvalidInput

IGNORE_FILE = ".gitignore"
MAX_IGNORE_BYTES = 256 * 1024

Matcher = Callable[[str], bool | None]


class Ignores(NamedTuple):
    """The rules in force in one folder, innermost first, each with the folder it was written for."""

    layers: tuple[tuple[str, Matcher], ...] = ()

    def within(self, folder: str) -> Ignores:
        """These rules and the folder's own. As in git, a `.gitignore` that is a link does not count."""
        file = os.path.join(folder, IGNORE_FILE)
        if os.path.islink(file):
            return self
        try:
            return self.plus(folder, decode(read_bytes(file, MAX_IGNORE_BYTES)))
        except InvalidInput:
            return self

    def plus(self, folder: str, rules: str) -> Ignores:
        patterns = tuple(line for line in rules.split("\n") if line.strip() and not line.startswith("#"))
        return Ignores(((os.path.join(folder, ""), _matcher(patterns)), *self.layers)) if patterns else self

    def hide(self, location: str, is_folder: bool) -> bool:
        for prefix, matcher in self.layers:
            verdict = matcher(location[len(prefix) :] + ("/" if is_folder else ""))
            if verdict is not None:
                return verdict
        return False


@lru_cache(maxsize=32)
def _matcher(patterns: tuple[str, ...]) -> Matcher:
    from pathspec import GitIgnoreSpec  # slow to import, and many projects never need it

    spec = GitIgnoreSpec([])
    for pattern in patterns:
        try:
            spec += GitIgnoreSpec.from_lines([pattern])
        except ValueError:
            continue  # git passes over a malformed pattern too

    @lru_cache(maxsize=8192)
    def verdict(path: str) -> bool | None:
        return spec.check_file(path).include

    return verdict
