"""The options that git takes before its subcommand, as in `git -C web --no-pager log`."""

from collections.abc import Sequence

_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")


def from_subcommand(arguments: Sequence[str]) -> Sequence[str]:
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 2 if arguments[at] in _VALUED else 1
    return arguments[at:]


def folders(arguments: Sequence[str]) -> list[str]:
    """Those given by `-C`. Each is relative to the one before."""
    options = arguments[: len(arguments) - len(from_subcommand(arguments))]
    return [word for at, word in enumerate(options[1:]) if options[at] == "-C"]
