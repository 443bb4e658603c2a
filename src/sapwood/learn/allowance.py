"""Keeps the request to save a rule to about one prompt in ten, however a project's user writes.

Each prompt earns a tenth of a request. The deeper in debt, the stronger the cues must be. Plain ones always do.
"""

from __future__ import annotations

import math
import os
from pathlib import Path

from sapwood.files import open_private
from sapwood.learn import cues
from sapwood.projects import Project

_REQUEST = 10  # what one costs, in prompts
_PER_POINT = 2 * _REQUEST
_MOST = 10 * _REQUEST  # of credit or debt, so that an unusual week is soon forgotten


def points_needed(balance: int) -> int:
    debt = max(-balance, 0)
    return min(cues.FAINT + math.ceil(debt / _PER_POINT), cues.PLAIN)


def after_prompt(balance: int, *, is_asked: bool) -> int:
    cost = _REQUEST if is_asked else 0
    return min(max(balance + 1 - cost, -_MOST), _MOST)


def read(project: Project) -> int:
    try:
        return int(_file(project).read_bytes())
    except (FileNotFoundError, ValueError):  # a crash may leave it empty
        return 0


def write(project: Project, balance: int) -> None:
    """In place and at a fixed width, since replacing a file makes ext4 flush it."""
    with open(open_private(_file(project), os.O_WRONLY), "wb") as file:
        file.write(b"%4d" % balance)


def _file(project: Project) -> Path:
    return project.folder / "allowance"
