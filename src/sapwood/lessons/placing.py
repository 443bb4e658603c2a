"""Spelling a call so that it means the same in every worktree of the project."""

import posixpath

from sapwood.lessons.changes import ROOT
from sapwood.shell.calls import Call


def placed(call: Call, cwd: str, root: str) -> Call:
    """The call with its folder and paths given from the project's root."""
    folder = _folder(call.folder, cwd, root)
    if root not in call.text:
        return call._replace(folder=folder)
    is_at_the_root = folder in ("", ROOT) and "-C" not in call.words  # which is there because the shell is elsewhere
    here = "" if is_at_the_root else "$(git rev-parse --show-toplevel)/"

    def relative(text: str) -> str:
        text = text.replace(f" {root}/", f" {here}")
        if text.lstrip("'\"").startswith(f"{root}/") and not (here and text.startswith("'")):
            return text.replace(f"{root}/", here, 1) or "."
        return text.replace(root, here.rstrip("/") or "$PWD")

    wrappers = tuple(
        each._replace(words=tuple(map(relative, each.words)), text=relative(each.text)) for each in call.wrappers
    )
    words, typed = (tuple(map(relative, each)) for each in (call.words, call.typed))
    return call._replace(folder=folder, words=words, typed=typed, wrappers=wrappers)


def _folder(typed: str, cwd: str, root: str) -> str:
    if typed.startswith(("~", "$")):
        return ROOT if "--show-toplevel" in typed else typed
    # Some hosts report the folder that the command ended in.
    is_there = not typed.startswith("/") and cwd.endswith(f"/{typed}")
    folder = posixpath.normpath(cwd if is_there else posixpath.join(cwd, typed))
    if not f"{folder}/".startswith(f"{root}/"):
        return folder
    inside = folder[len(root) + 1 :]
    if typed.startswith("/"):
        return f"{ROOT}/{inside}" if inside else ROOT
    return inside or (ROOT if typed else "")
