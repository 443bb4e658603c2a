"""Reducing a command's output to errors that can be recognised the next time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sapwood.shell.toolchains import ASSERTION, CATEGORIES, CODE, OTHER, RULES, SETUP, SUMMARY, SYNTAX, USAGE, Rule
from sapwood.text import one_line, printable

MAX_ERRORS = 6
LINE_LIMIT = 160
_HEAD, _TAIL, _WIDTH = 5000, 9000, 400
_MATCHES_PER_RULE = 12
_CUES = [(cue, rule) for rule in RULES for cue in rule.cues.split("|")]
_BRIEF_LINES = 6
_WORDS_THAT_STAND_ALONE = 4
_WORDS_THAT_OUTWEIGH_A_NAME = 10

# Source that a traceback or a diagnostic quotes, and warnings: they hold the words of errors without being one.
_NOT_AN_ERROR = (
    r"(?i)\s*(?:raise |throw |except |print\(|self\.|t\.(?:Fatal|Error)|\$ |>\s{2,}|\d+ +[|│]|[+#]"
    r"|warning\b|warn\b|note:|\(pass\)|✓|npm warn |\[warning\]|hint:|exit(?: code| status)?[:= ]+\d+$)"
    r"|\S+ (?:note|warning): (?!.* matched no )"
    r"|.*[\w'\")] ?[{,;]$|\s*\d+ +\d+ │"
    r"|.*\b(?:for (?:a full report|more info|documentation|help)|if you believe this)|(?:please )?visit "  # pointers
    r"|Shell cwd was reset|\[This command modified|\[(?:rerun|result-id|full output): "  # what a host adds
)
# What Docker, Terraform, compose and the task runners of monorepos put before each line of the tool that they run.
_LINE_LABEL = (
    r"(?m)^(?:#\d{1,3} (?:\d+\.\d+ )?|[│╷╵] ?|[\w-]{1,40}-\d +\| |[\w@/-]{1,60}:[a-z][\w:-]{0,40}[a-z]: "
    r"|@?[\w-]{1,40}/[\w/-]{1,40} [a-z:]{1,30}: | {7}> "
    r"|\[(?!(?i:error|fatal|warn|fail|info))[\w:/-]{2,30}\]:? +(?:[|▸] )?)"
)
_SETUP_WORDS = (
    r"(?i)\b(?:not (?:be )?(?:set|configured|installed|found|running|available|initiali[sz]ed)|must be (?:set|run)"
    r"|unset|no such|executable doesn.t exist|environment|configuration|missing|requires|out of (?:date|sync)"
    r"|outdated|stale|dependenc(?:y|ies)|(?:could not|couldn't|cannot|unable to|failed to) (?:find|connect|locate)"
    r"|refused|denied|already in use|(?:please|first|try|you) (?:run|running|install)|run [`'\"]\w+"
    r"|did you (?:run|forget))\b"
)
_PLAIN_ADVICE = (
    r"(?im)^(?!\s*(?:>|\d+ +\||assert|expect|raise |✓|✔)).*"
    r"\b(?:please run|try running|did you (?:forget to )?run|must be set|is not set|is not running"
    r"|you need to (?:install|run|set)|no [\w ]{1,40} been (?:set|specified|configured))\b.*"
)
_TROUBLE_WORDS = (
    r"(?i)\b(?:error|fatal|failed|failure|cannot|can't|could not|unable|invalid|unknown|unsupported|was replaced)\b"
)
_ABOUT_A_FILE = r"(?i)no such file|not found|not exist|find|resolve|ENOENT|denied|missing|no rule|required|load"
_PATH = r"(?<![\w@.:/\\-])(?:(?:[A-Za-z]:|~|\.\.?|file://)?[/\\][\w.@+~/\\-]+|[\w.@+-]+/[\w.@+/-]*\.[A-Za-z]{1,5}\b)"
_PARTICULARS = (
    r"(?P<keep>(?:localhost|\d+\.\d+\.\d+\.\d+|::1?\]?):[1-2]?\d{2,4}\b|(?:port|status|HTTP|Errno) [1-2]?\d{1,4}\b)"
    r"|\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b"
    r"|\btmp[\w.]{6,}|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\b(?=\w{8})[A-Za-z_]*\d+[A-Za-z]+\d\w*"
    r"|\b[\w-]+\.[a-z]{1,4}(?::\d+)+|(?<![A-Za-z\d])v?\d[\w.:]*(?: (?:ms|s|seconds?)\b)?"
)
_COUNTED = r"(?<=# )((?:\w+ ){0,2}(?:file|error|warning|problem|issue|test))s\b"
_NAME = r"[`'\"‘][^`'\"’]{1,80}[`'\"’]|\b\w+(?:[._/-]+\w+)+|\b_\w+|\b[A-Z]{3,}\b|\b[A-Za-z][a-z]+[A-Z]\w*"


class Error(NamedTuple):
    """`key` is the same for two sightings of one error; `shape` also for errors that differ only in `names`."""

    line: str
    category: str
    key: str
    shape: str = ""
    names: tuple[str, ...] = ()
    particulars: tuple[str, ...] = ()  # what the key leaves out, such as a branch name
    wordy: bool = False  # the message says so much that a name in it is probably incidental

    @property
    def is_specific(self) -> bool:
        """Whether the line tells one cause from another."""
        return self.category in (USAGE, SETUP, OTHER, CODE)

    @property
    def is_about_expansion(self) -> bool:
        """Whether zsh took a word for a pattern, or for `=program`."""
        return "no matches found" in self.line or self.line.endswith("= not found")


def errors_in(output: str, *, failed: bool = True) -> list[Error]:
    """The distinct errors, the most telling first. Unknown wording counts only if the command `failed`."""
    text = readable(output)
    found = sorted(_matches(text), key=lambda pair: (CATEGORIES.index(pair[1].category), pair[0]))
    errors = [error for _, error in found]
    slips = [error for error in errors if error.category == SYNTAX]
    if slips and one_line(text[text.rfind("\n") + 1 :]).startswith(slips[-1].line.rstrip("…")):
        return slips[-1:]
    if (failed or errors) and all(error.category == SUMMARY for error in errors):
        errors[:0] = _guess(text, {error.line for error in errors})
    elif errors and errors[0].category == ASSERTION and (advice := re.search(_PLAIN_ADVICE, text)):
        errors.insert(0, _error(advice[0], OTHER, advice[0]))
    distinct: dict[str, Error] = {}
    for error in errors:
        distinct.setdefault(error.key, error)
    return list(distinct.values())[:MAX_ERRORS]


def readable(output: str) -> str:
    """The head and tail of the output, without colour, the labels of task runners, blank lines or overlong ones."""
    if len(output) > _HEAD + _TAIL:
        output = output[:_HEAD] + "\n" + output[-_TAIL:]
    # Hooks that report through JSON leave their line ends escaped.
    text = printable(output).replace("\\n\\n", "\n")
    lines = re.sub(_LINE_LABEL, "", text).split("\n")
    return "\n".join(line[:_WIDTH].rstrip() for line in lines if line.strip())


def _matches(text: str) -> Iterator[tuple[int, Error]]:
    """Each line that a rule claims, with its place in the order of causes."""
    lower = text.lower()
    claimed: set[int] = set()
    for rule in dict.fromkeys([rule for cue, rule in _CUES if cue in lower]):
        for match in islice(re.finditer(rule.pattern, text, re.M), _MATCHES_PER_RULE):
            anchor = match.start("message") if match.groupdict().get("message") else match.start()
            start = text.rfind("\n", 0, anchor) + 1
            opening = text[start : start + 80] + "…" * (start + 80 < len(text))  # a cut is not the line's end
            if start in claimed or re.match(_NOT_AN_ERROR, opening):
                continue
            claimed.add(start)
            end = text.find("\n", match.end())
            line = text[start : end if end >= 0 else None]
            yield -start if line.startswith("Caused by") else start, _from_rule(rule, match, line, anchor - start)


def _from_rule(rule: Rule, match: re.Match[str], line: str, offset: int) -> Error:
    groups = {name: value for name, value in match.groupdict().items() if value}
    message = groups.get("message", match[0])
    particulars = tuple(value for name, value in groups.items() if name.startswith("any"))
    if "port" in groups:
        message = f"connection refused on port {groups['port']}"
    for value in particulars:
        message = "#".join(message.rsplit(value, 1))
    if "kind" in groups and len(message.split()) < _WORDS_THAT_STAND_ALONE:
        message = f"{groups['kind'].rpartition('.')[2]}: {message}"
    category = rule.category
    if (category == OTHER and re.search(_SETUP_WORDS, message)) or (
        category == CODE and rule.toolchain == "c" and re.search(_SETUP_WORDS, message)
    ):
        category = SETUP
    elif category == ASSERTION and "message" in groups and re.search(_SETUP_WORDS, message):
        category = OTHER
    if offset > LINE_LIMIT // 2 and len(line) > LINE_LIMIT:
        line = line[offset:]
    is_missing = "no such file" in message.lower()  # then it matters which
    error = _error(re.sub(r"^E\s+", "", line), category, message)
    return error._replace(particulars=particulars, wordy=error.wordy and rule.category == OTHER and not is_missing)


def _guess(text: str, summaries: set[str]) -> list[Error]:
    """For a tool that no rule knows: the first line near the end that sounds like trouble, or else the last line."""
    lines = [line for line in text.split("\n") if line and one_line(line, LINE_LIMIT) not in summaries]
    lines = [line for line in lines if not line.startswith(("{", "[{", "}"))]
    lines = [line for line in lines if not re.match(_NOT_AN_ERROR, line)][-40:]
    # A tool that gives up says little. In a long report such words are chance, and the last line is only its end.
    is_brief = len(lines) <= _BRIEF_LINES
    for number, line in enumerate(lines):
        near_end = is_brief or number >= len(lines) - 2
        if re.search(_TROUBLE_WORDS, line) or (near_end and re.search(_SETUP_WORDS, line)):
            whole = " ".join(lines[number : number + 2]) if line.endswith(":") else line
            advice = " ".join(lines[number : number + 3]) if is_brief else whole
            return [_error(whole, SETUP if re.search(_SETUP_WORDS, advice) else OTHER, whole)]
    if not lines or (summaries and not is_brief):
        return []
    is_progress = re.match(r"\W*[A-Z][a-z]+ing ", lines[-1])
    is_message = is_brief and not is_progress and len(re.findall(r"[^\W\d]{2,}", lines[-1])) >= 3
    if summaries and not is_message:
        return []
    return [_error(lines[-1], OTHER if is_message else ASSERTION, lines[-1])]


def _error(line: str, category: str, message: str) -> Error:
    keeps_file_names = " " not in message or bool(re.search(_ABOUT_A_FILE, re.sub(_PATH, "", f"{message} {line}")))
    text = re.sub(r"^\s*\S+?(?::\d+)+:? |\[[^\]\d]{0,4}\d[^\]]{4,30}\]", "", message)
    text = _without_particulars(text.replace("'\"", "'").replace("\"'", "'"), keeps_file_names)
    names = tuple(name.strip("`'\"‘’") for name in re.findall(_NAME, text))
    shape = _squeeze(re.sub(_NAME, "#", text))
    wordy = len(re.findall(r"[a-z]{2,}", shape)) >= _WORDS_THAT_OUTWEIGH_A_NAME
    key = _squeeze(text)
    if not re.search(r"[^\W\d]", key):  # nothing is left to know it by
        category, key = ASSERTION, "#"
    return Error(one_line(line, LINE_LIMIT), category, key, shape, names[:8], wordy=wordy)


def key_of(text: str, like: Error) -> str:
    """Any text, reduced in the way that this error's key was, so that the key can be looked for in it."""
    return _plain(_without_particulars(text, bool(re.search(_ABOUT_A_FILE, re.sub(_PATH, "", like.line)))))


def _without_particulars(text: str, keeps_file_names: bool) -> str:
    text = re.sub(_PATH, lambda path: _file_name(path[0]) if keeps_file_names else "#", text)
    return re.sub(_PARTICULARS, lambda found: re.sub(r"^.*:", "port ", found["keep"] or "#"), text)


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\."))[-1]


def _squeeze(text: str) -> str:
    return _plain(text).rstrip(". ")[:200]


def _plain(text: str) -> str:
    words = re.sub(r"[`'\"‘’]", "", text).lower().split()
    singular = re.sub(_COUNTED, r"\1", " ".join(words))
    return re.sub(r"#(?:[ ,:#-]*#)+", "#", singular)
