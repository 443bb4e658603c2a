"""Where the repository still holds words that were forgotten here."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from sapwood import git
from sapwood.team import folder
from sapwood.workspace import Workspace

_COMMIT = "commit "


def files_holding(ws: Workspace, has_words: Callable[[str], bool]) -> list[str]:
    """The team files of this worktree, from its root, and then those of the others by their whole path."""
    found = [f"{folder.FOLDER}/{name}" for name in _names_holding(ws.root, has_words)]
    for root in _worktrees(ws):
        if root != ws.root:
            found += [str(root / folder.FOLDER / name) for name in _names_holding(root, has_words)]
    return found


def commits_holding(ws: Workspace, has_words: Callable[[str], bool]) -> list[str]:
    """The commits that put the words into a team file, on any branch or in the reflog."""
    if ws.checkout is None:
        return []
    plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-renames", "--text")
    every = ("--all", "--reflog", "--full-history")
    log = git.run(ws.root, "log", *every, *plain, "-p", f"--format={_COMMIT}%h", "--", folder.FOLDER)
    found = []
    for patch in f"\n{log}".split(f"\n{_COMMIT}")[1:]:
        commit, *lines = patch.split("\n")
        if has_words("\n".join(line[1:] for line in lines if line.startswith("+") and not line.startswith("+++"))):
            found.append(commit)
    return found


def _names_holding(root: Path, has_words: Callable[[str], bool]) -> list[str]:
    listing = folder.read(root)
    texts = {name: f"{card.text}\n{card.key}" for name, card in listing.cards.items()}
    texts.update({name: git.read_file(root / folder.FOLDER / name) for name in listing.problems})
    return [name for name, text in texts.items() if has_words(text)]


def _worktrees(ws: Workspace) -> list[Path]:
    links = ws.checkout.common_dir.glob("worktrees/*/gitdir") if ws.checkout else ()
    return [Path(ws.project.path), *((link.parent / git.read_file(link)).resolve().parent for link in sorted(links))]
