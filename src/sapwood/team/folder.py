"""The folder `.sapwood/team/`. A repository decides what is in it, so no link there is ever followed."""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sapwood.docs.decoding import read_bytes
from sapwood.errors import InvalidInput
from sapwood.files import write_atomic
from sapwood.model import memory_id
from sapwood.team import card
from sapwood.team.card import Card

FOLDER = ".sapwood/team"
MAX_FILES = 5000
WHOLE_FOLDER = ""

# The worker reads the folder after every change in the project, and nearly always finds the same bytes.
_parse = lru_cache(maxsize=1024)(card.parse)


class Listing(NamedTuple):
    """Cards and problems, by file name. A problem with the folder itself goes by `WHOLE_FOLDER`."""

    cards: dict[str, Card]
    problems: dict[str, str]

    def live(self, id: str) -> list[str]:
        """The files that hold the text of the memory with this local id."""
        holders = ((name, found) for name, found in self.cards.items() if not found.is_tombstone)
        return [name for name, found in holders if id in (found.id, spare_id(name))]


def spare_id(name: str) -> str:
    """The id for a file's memory when another memory already has the one that it asks for."""
    return memory_id("team", name)


def read(root: Path) -> Listing:
    listing = Listing({}, {})
    try:
        names = _names(root)
    except InvalidInput as error:
        return Listing({}, {WHOLE_FOLDER: str(error)})
    for name in names:
        try:
            if (root / FOLDER / name).is_symlink():
                raise InvalidInput("is a link, and links are not followed")
            listing.cards[name] = _parse(read_bytes(root / FOLDER / name, card.MAX_BYTES))
        except InvalidInput as error:
            listing.problems[name] = str(error)
    return listing


def write(root: Path, name: str, content: Card) -> Path:
    if _is_linked(root):
        raise InvalidInput(f"{FOLDER} is reached through a link. Make it a plain folder and try again.")
    (root / FOLDER).mkdir(parents=True, exist_ok=True)
    write_atomic(root / FOLDER / name, card.render(content), mode=0o644)
    return root / FOLDER / name


def _names(root: Path) -> list[str]:
    if _is_linked(root):
        raise InvalidInput("is reached through a link, and links are not followed")
    try:
        names = os.listdir(root / FOLDER)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise InvalidInput(f"cannot be read ({error.strerror})") from error
    if len(names) > MAX_FILES:
        raise InvalidInput(f"holds {len(names):,} files, over the limit of {MAX_FILES:,}")
    return sorted(name for name in names if is_card_name(name))


def is_card_name(name: str) -> bool:
    lowered = name.lower()
    return lowered.endswith(".md") and lowered != "readme.md" and not name.startswith(".") and name.isprintable()


def _is_linked(root: Path) -> bool:
    return os.path.islink(root / FOLDER) or os.path.islink((root / FOLDER).parent)
