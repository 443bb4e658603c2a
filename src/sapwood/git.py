"""Reading a git checkout: its files for what hooks need, the `git` program for the rest."""

import os
from pathlib import Path
from typing import NamedTuple

from sapwood.errors import GitError, InvalidInput
from sapwood.files import read_bounded

BRANCH_PREFIX = "refs/heads/"
_TIMEOUT_SECONDS = 60
_REFTABLE_HEAD = ".invalid"


class Checkout(NamedTuple):
    """A worktree. `git_dir` is its own; `common_dir` is shared by all worktrees of the repository."""

    root: Path
    git_dir: Path
    common_dir: Path


def find_checkout(folder: Path) -> Checkout | None:
    """The worktree that holds `folder`, which must be a real path."""
    for root in (folder, *folder.parents):
        git_dir = root / ".git"
        if (link := read_file(git_dir)).startswith("gitdir:"):
            git_dir = Path(os.path.realpath(root / link.removeprefix("gitdir:").strip()))
        if os.path.isfile(git_dir / "HEAD"):
            common = read_file(git_dir / "commondir")
            return Checkout(root, git_dir, Path(os.path.realpath(git_dir / common)) if common else git_dir)
    return None


def read_file(path: Path, limit: int = 1 << 20) -> str:
    """One of git's small files, stripped. Empty if it is not there."""
    try:
        return read_bounded(path, limit).decode("utf-8", "replace").strip()
    except (OSError, InvalidInput):
        return ""


def current_branch(checkout: Checkout) -> str:
    """The branch that is checked out, being rebased or being bisected. Empty for any other detached HEAD."""
    head = read_file(checkout.git_dir / "HEAD").removeprefix("ref: ")
    if head == BRANCH_PREFIX + _REFTABLE_HEAD:
        head = run(checkout.root, "symbolic-ref", "-q", "HEAD", check=False).strip()
    if head.startswith(BRANCH_PREFIX):
        return head.removeprefix(BRANCH_PREFIX)
    for rebase in ("rebase-merge", "rebase-apply"):
        if (name := read_file(checkout.git_dir / rebase / "head-name")).startswith(BRANCH_PREFIX):
            return name.removeprefix(BRANCH_PREFIX)
    start = read_file(checkout.git_dir / "BISECT_START")
    return "" if len(start) >= 40 and not start.strip("0123456789abcdef") else start


def run(root: Path, *arguments: str, stdin: str = "", check: bool = True) -> str:
    """Run git in `root` and return what it prints. With `check=False` a non-zero exit is no error."""
    import subprocess  # too slow for a hook

    # A caller inside a git hook has GIT_DIR and its like set, which would point git at another repository.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or "CONFIG" in name}
    env.update(GIT_OPTIONAL_LOCKS="0", GIT_TERMINAL_PROMPT="0", GIT_NO_LAZY_FETCH="1", LC_ALL="C")
    command = ["git", "-C", str(root), "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", *arguments]
    try:
        done = subprocess.run(command, input=os.fsencode(stdin), capture_output=True, env=env, timeout=_TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitError(f"Could not run git: {error}. Check that git is installed and on PATH.") from error
    if check and done.returncode:
        raise GitError(f"`git {arguments[0]}` failed in {root}: {done.stderr.decode('utf-8', 'replace').strip()}")
    return os.fsdecode(done.stdout)
