"""Whether a lesson also holds for an error that differs from its own in a name."""

import re
from collections.abc import Sequence
from pathlib import Path

from sapwood.model import Memory
from sapwood.shell.calls import Call, parse
from sapwood.shell.programs import goal, inline_script
from sapwood.shell.signature import Error
from sapwood.shell.toolchains import SETUP, USAGE
from sapwood.shell.words import mentions

_NOT_KNOWN = r"(?i)\bnot (?:found|match)|\bno \w+ (?:found|matched)|invalid|unknown"
_INSTALLED = ("node_modules", ".venv", "venv")
_NO_PACKAGE = (
    r"(?:find (?:package|module)|module named|resolve(?: import)?|Command) ['\"`](?:@[\w-]+/)?[\w-]+['\"`]"
    r"|venv/bin/|node_modules/\.bin/"
)


def carries_over(lesson: Memory, error: Error) -> bool:
    mark, brought = lesson.data.get("mark", ""), _brought(lesson)
    own_names = [name for name in lesson.data.get("names", ()) if name not in error.names]
    if " --with " in brought:  # it names the package, though perhaps not as the module is called
        return False
    if lesson.source == "auto" and len(lesson.data.get("keys", ())) > 1:
        return True  # one fix has worked for several names
    if lesson.source == "auto" and not mark.startswith(("run ", "use ")) and not error.wordy:
        return False
    if any(mentions(mark.lower(), name.lower()) for name in own_names):
        return False
    if mark.startswith("use another") and re.search(_NOT_KNOWN, error.line):
        return True  # a flag's value is found by analogy, or given only as an example
    is_a_change = re.match(r"use (?:swap|wrap|drop|add --$)[^=]*$", mark)
    if is_a_change and error.category in (USAGE, SETUP) and " " in error.shape:
        return True  # another interpreter has all the project's packages, and a change is offered only where it applies
    is_akin = all(any(_are_akin(old, new) for new in error.names) for old in own_names)
    return error.wordy or is_akin or _both_name_its_object(brought, lesson, error)


def _are_akin(old: str, new: str) -> bool:
    """`@shop/core` and `@shop/cart` are, and so are `cart.g.dart` and `order.g.dart`, but not any two Dart files."""
    if old.startswith("@") and "/" in old:
        return old.partition("/")[0] == new.partition("/")[0]
    first, second = (re.split(r"[._]", name)[-2:] for name in (old, new))
    return len(re.split(r"[._]", old)) > 2 and first == second


def _brought(lesson: Memory) -> str:
    """What the lesson's best fix runs, or puts into the call."""
    steps = [step for remedy in lesson.data.get("remedies", [])[:1] for step in remedy["steps"]]
    added = (change["new"] for step in steps for change in step.get("changes", ()))
    return "\n".join([*(step["text"] for step in steps if step["how"] == "run"), *added]).lower()


def _both_name_its_object(fix: str, lesson: Memory, error: Error) -> bool:
    """As two errors about a `PrismaClient` do for `prisma generate`, or two in `.next/` for removing that."""
    objects = [word for word in fix.split() if len(word) > 3 and word not in error.shape]
    lines = error.line.lower(), lesson.data.get("error", "").lower()
    return any(all(re.search(rf"(?<![\w./]){re.escape(word)}", line) for line in lines) for word in objects)


def lacks_a_dependency(error: Error, calls: Sequence[Call], root: Path) -> bool:
    """Whether the project's own code or scripts want a package or program, in a checkout that has none installed."""
    if error.category not in (SETUP, USAGE) or any(map(inline_script, calls)):
        return False
    if not any(goal(call) or {"run", "commit"} & {*call.words} for call in calls):
        return False
    if " " in error.key:
        is_missing = bool(re.search(_NO_PACKAGE, error.line))
    else:
        is_missing = not any(mentions(call.text, error.key) for call in calls)
    return is_missing and not any((root / folder).is_dir() for folder in _INSTALLED)


def installed_them_all(lesson: Memory, error: Error) -> bool:
    """An install that names no package mends the lack of any."""
    is_of_a_program = " " not in error.key and " " not in lesson.key
    if not (is_of_a_program or lesson.data.get("shape") == error.shape) or lesson.source != "auto":
        return False
    from sapwood.lessons.changes import operands  # few calls get this far, and a hook pays for every module

    ran = parse(_brought(lesson)) if lesson.data.get("mark", "").startswith("run ") else []
    return bool(ran) and goal(ran[0]) == "install" and not operands(ran[0])
