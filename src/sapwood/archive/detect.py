"""Tell archives from docs, without loading any reader."""

from __future__ import annotations

from pathlib import Path

from sapwood.docs.walk import is_doc_name

_SUFFIXES = (".jsonl", ".ndjson", ".json")
_OWN_START = b'{"sapwood_archive"'


def is_archive(path: Path) -> bool:
    """`export` takes any file name, so its own first bytes count for more than the name does."""
    try:
        if path.suffix.lower() in _SUFFIXES:
            return not path.is_dir()
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(64)
    except OSError:
        return False
    return head.startswith(_OWN_START) or (head.startswith(b"{") and not is_doc_name(path.name))
