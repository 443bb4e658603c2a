"""Shorthand for the tables of sessions."""

import re


def failing(call, like):
    """A bare command fails just as the first failing step of that session did."""
    if not isinstance(call, str):
        return call
    _, exit_code, output = next(step for step in like if type(step) is tuple)
    return call, exit_code, output


def check_carried(project, first, later, fix):
    """After the first session, another is told the fix at the later call, or nothing if `fix` is None."""
    project.session().play(first)
    told = project.session().shell(*failing(later, like=first))
    if fix is None:
        assert told == ""
    else:
        assert re.search(fix, told.partition("\n")[2].partition("\n")[0]), told
