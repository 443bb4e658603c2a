"""Which lessons are about the machine, and so hold in the user's other projects too."""

import re
from collections.abc import Sequence

from sapwood.lessons import changes
from sapwood.lessons.steps import RUN, USE, Change, Step
from sapwood.shell.calls import Call, parse
from sapwood.shell.programs import invocation
from sapwood.shell.signature import Error
from sapwood.shell.toolchains import CODE

# A missing program, and the dialect of a program.
_OF_THE_MACHINE = (
    r"(?i)command not found|: not found$|executable not found|^sed: 1: "
    r"|(?:illegal|invalid|unknown|unrecogni[sz]ed) (?:option|flag|argument)"
)
_INSTALLERS = "apt apt-get dnf yum apk pacman zypper brew port snap pipx rustup gem xcode-select"
_SERVICES = "systemctl service launchctl colima orb orbctl open pg_ctlcluster pg_ctl redis-server dockerd"


def is_about_the_machine(error: Error, steps: Sequence[Step]) -> bool:
    """An install or a started service shows it, however the error is worded. A change to the call does not."""
    if not all(map(_holds_nothing_of_the_project, steps)):
        return False
    if all(step.how == RUN for step in steps):
        return error.category != CODE
    return error.is_about_expansion or bool(re.search(_OF_THE_MACHINE, error.line))


def _holds_nothing_of_the_project(step: Step) -> bool:
    if step.how == USE:
        return all(map(_is_general, step.changes))
    return step.how == RUN and all(map(_acts_on_the_machine, parse(step.text)))


def _is_general(change: Change) -> bool:
    """A launcher, a variable or another command depends on how the project is set up. A spelling does not."""
    if change.action in (changes.FOLDER, changes.WRAP):
        return False
    if change.action == changes.REPLACE:
        return change.new.replace("-", " ").startswith(change.old.replace("-", " "))  # `docker compose up`
    return not re.search(r"\.?/", change.new) and (bool(change.after) or change.action != changes.ADD)


def _acts_on_the_machine(call: Call) -> bool:
    run = invocation(call)
    if (
        call.folder
        or call.is_remote
        or any(re.match(r"\.|[\w-]+/[^@]*\.\w+$|.*\$PWD", word) for word in call.words[1:])
    ):
        return False
    if run.tool in f"{_INSTALLERS} {_SERVICES}".split() or run.name in ("podman machine start", "docker desktop start"):
        return True
    if run.tool == "export":
        return all(re.match(r"PATH=(?:[~/]|\$HOME)", word) for word in call.words[1:])
    is_global = "-g" in run.flags or "--global" in run.flags or run.tool in ("cargo", "go")
    return bool(run.targets) and (run.verb == "tool" or (is_global and run.verb in ("install", "i", "add", "use")))
