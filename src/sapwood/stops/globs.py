"""Whether a file is under a protected path."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase


def covers(glob: str, path: str, inside: str | None) -> bool:
    """`path` is absolute, and `inside` the same file from the root of its worktree, if it is in the project.

    A glob covers what it names and all below that, at any depth unless it starts with `/` or `./`. Outside the project
    only a full path covers anything.
    """
    wanted = _segments(os.path.expanduser(glob))
    if glob.startswith(("/", "~")) and _opens(wanted, _segments(path)):
        return True
    if inside is None or glob.startswith("~"):
        return False
    return _opens(wanted if glob.startswith(("/", "./")) else ["**", *wanted], _segments(inside))


def last_name(glob: str) -> str:
    """The last part that is more than a wildcard."""
    return next((segment for segment in reversed(_segments(glob)) if segment.strip("*~")), "")


def folders_above(glob: str) -> list[tuple[str, str]]:
    """Each folder that the glob names on its way, with the rest: `src/gen/` gives ("src", "gen")."""
    segments = _segments(glob)
    ends = [at for at, segment in enumerate(segments[:-1]) if segment.strip("*~")]
    return [(segments[at], "/".join(segments[at + 1 :])) for at in ends]


def _segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment not in ("", ".")]


def _opens(wanted: Sequence[str], given: Sequence[str]) -> bool:
    places = {0}
    for segment in wanted:
        if segment == "**":
            places = set(range(min(places), len(given) + 1))
        else:
            places = {at + 1 for at in places if at < len(given) and _is_named(given[at], segment)}
        if not places:
            return False
    return True


def _is_named(name: str, segment: str) -> bool:
    return name == segment or fnmatchcase(name, segment)  # a folder may really be called `[id]`
