"""The paragraphs of the files in which a repository instructs agents."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sapwood.docs.blocks import outline
from sapwood.docs.decoding import decode, read_bytes
from sapwood.errors import InvalidInput
from sapwood.redact.markdown import redact_prose
from sapwood.text import one_line, printable

NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md", ".github/copilot-instructions.md")


def paragraphs(root: Path, most_bytes: int) -> Iterator[tuple[str, str]]:
    """Each file's name with a paragraph or list item, on one line and without its marker."""
    for name in NAMES:
        lines = _text(root, name, most_bytes).split("\n")
        for block in outline(lines, mdx=False).blocks:
            if block.type == "paragraph":
                yield name, one_line(" ".join(map(_without_markers, lines[block.start : block.end])))


def _text(root: Path, name: str, most_bytes: int) -> str:
    """Empty for a link that leads out, and for a file that cannot be read, which the sync of docs reports."""
    with suppress(OSError, InvalidInput):
        if (root / name).resolve().is_relative_to(root):
            return redact_prose(printable(decode(read_bytes(root / name, most_bytes))))
    return ""


def _without_markers(line: str) -> str:
    marker, _, rest = " ".join(line.split()).partition(" ")
    is_marker = marker in ("-", "*", "+", ">") or (marker[:-1].isdigit() and marker[-1:] in ".)")
    return _without_markers(rest) if is_marker else line
