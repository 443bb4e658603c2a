"""Reading patches: unified diffs, and the `apply_patch` texts that several hosts offer to OpenAI's models."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile

from sapwood.model import Edit

# The `old` of a change that quotes none of the file. An empty one would mean a whole new file.
UNQUOTED = " "

_ADD, _UPDATE, _DELETE, _MOVE = "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "
_NO_FILE = "/dev/null"


def patch_edits(patch: str) -> list[Edit]:
    """One edit for each file, under the name that it has afterwards. `old` and `new` both keep the context lines."""
    lines = [line.removesuffix("\r") for line in patch.rstrip("\r\n").split("\n")]
    return list(_apply_patch_edits(lines)) or list(_diff_edits(lines))


def moved_away(patch: str) -> list[str]:
    """The earlier names of the files that an `apply_patch` text renames."""
    pairs = pairwise(patch.splitlines())
    return [header.removeprefix(_UPDATE).strip() for header, line in pairs if _is_move(header, line)]


def update_edit(path: str, hunks: Iterable[str]) -> Edit:
    """The change that the lines of some hunks make to a file that exists."""
    old, new = [], []
    for line in hunks:
        if line[:1] in ("", " ", "-"):
            old.append(line[1:])
        if line[:1] in ("", " ", "+"):
            new.append(line[1:])
    return Edit(path, "\n".join(old) or UNQUOTED, "\n".join(new))


def _apply_patch_edits(lines: list[str]) -> Iterator[Edit]:
    starts = [index for index, line in enumerate(lines) if line.startswith((_ADD, _UPDATE, _DELETE))]
    for start, end in pairwise([*starts, len(lines)]):
        header, *body = lines[start:end]
        name = body[0] if body and body[0].startswith(_MOVE) else header
        hunks = takewhile(lambda line: line != "*** End Patch", body)
        edit = update_edit(name.partition(": ")[2].strip(), hunks)
        yield edit._replace(old="") if header.startswith(_ADD) else edit


def _is_move(header: str, line: str) -> bool:
    return header.startswith(_UPDATE) and line.startswith(_MOVE)


def _diff_edits(lines: list[str]) -> Iterator[Edit]:
    """The counts in a hunk's header are not read, since models often get them wrong."""
    starts = [index for index in range(len(lines) - 2) if _opens_file(*lines[index : index + 3])]
    for start, end in pairwise([*starts, len(lines)]):
        before, after = _path(lines[start], "a/"), _path(lines[start + 1], "b/")
        hunks = takewhile(lambda line: line[:1] in ("", " ", "-", "+", "@", "\\"), lines[start + 2 : end])
        edit = update_edit(before if after == _NO_FILE else after, hunks)
        yield edit._replace(old="") if before == _NO_FILE else edit


def _opens_file(first: str, second: str, third: str) -> bool:
    """One line does not tell: removing `-- a comment` also gives a line that starts with `--- `."""
    return first.startswith("--- ") and second.startswith("+++ ") and third.startswith("@@")


def _path(header: str, prefix: str) -> str:
    """`diff` puts a time after a tab, and git quotes an unusual name as C does."""
    name = header[4:].partition("\t")[0].strip()
    if name.startswith('"') and name.endswith('"'):
        escaped = name[1:-1].encode("utf-8", "replace")
        name = escaped.decode("unicode_escape", "replace").encode("latin-1", "replace").decode("utf-8", "replace")
    return name.removeprefix(prefix)
