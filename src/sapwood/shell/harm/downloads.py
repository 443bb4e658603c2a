"""Running a script that nobody has read."""

from sapwood.shell.calls import Call
from sapwood.shell.harm.commands import INTERPRETERS, SHELLS, tool_of
from sapwood.shell.harm.words import operands_of
from sapwood.text import word_set

_DOWNLOADERS = word_set("curl wget iwr irm invoke-webrequest invoke-restmethod http xh base64")
_READS_INPUT = ((), ("-",), ("-s",))


def runs_download(calls: list[Call]) -> bool:
    fetched: set[str] = set()
    is_piped = False
    for call in calls:
        tool, arguments = tool_of(call.words[0]), call.words[1:]
        runs_input = not call.wrappers or call.wrappers[-1].name != "python"
        if tool in SHELLS | INTERPRETERS and is_piped and runs_input and arguments[:1] in _READS_INPUT:
            return True
        script = "".join(operands_of(arguments)[:1]) if tool in SHELLS else call.words[0]
        if (tool in SHELLS or "/" in script) and script.endswith(".sh") and script.rpartition("/")[2] in fetched:
            return True
        if tool in _DOWNLOADERS:
            fetched.update(word.rpartition("/")[2] for word in (*arguments, call.writes))
        is_piped = call.joint == "|" and (is_piped or tool in _DOWNLOADERS)
    return False


def runs_unseen_script(call: Call) -> bool:
    """A shell that reads a pipe, or anything that runs the output of a download."""
    tool, arguments = tool_of(call.words[0]), call.words[1:]
    if tool in SHELLS and not call.stdin and not call.reads and arguments[:1] in _READS_INPUT:
        return not call.is_remote
    scripts = call.words[:3] if tool in SHELLS | INTERPRETERS | {"source", "."} else call.words[:1]
    return any(
        word.lstrip("$<(` ").partition(" ")[0] in _DOWNLOADERS for word in scripts if word[:1] in ("$", "<", "`")
    )
