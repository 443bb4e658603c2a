"""The lines that an edit brought, as steps of a fix."""

from __future__ import annotations

import re

from sapwood.lessons.steps import ADD, CHANGE, LIFT, REMOVE, UNSAFE, How, Step
from sapwood.model import Edit
from sapwood.shell.safety import is_unsafe_edit
from sapwood.shell.words import words_of
from sapwood.text import one_line

_LONGEST_LINE = 160
_MAX_LINES, _MAX_STEPS = 400, 24
# Comments, debugging output and bare structure.
_SAYS_NOTHING = (
    r"#(?!include|define|!|\[)|//(?!go:)|/\*|\* |print(?:f|ln)?\b|console\.|puts |echo |IO\.(?:puts|inspect)|fmt\.Print"
    r"|(?:try|else|finally):|\W*$|end$"
)
_KEYWORDS = (
    " import from as def class return if else elif for in is not and or with try except finally pass self none"
    " true false const let var function new this async await export default require use fn pub mut func package"
    " nil null do end public private static void int str string to of the "
)
_CONFIG = (
    r"(?i)(?:^|/)(?:\.[^/]*|[^/]*(?:config|settings|setup|conftest|helper|makefile|dockerfile|gemfile|requirements)[^/]*"
    r"|config/.*|CMakeLists\.txt|go\.(?:mod|work)|mix\.exs|pom\.xml|build\.\w+(?:\.kts)?"
    r"|[^/]*\.(?:toml|ya?ml|json|ini|cfg|conf|env|properties|gradle|mk|cmake|\w\wproj|props|lock))$"
)


def is_config(path: str) -> bool:
    return bool(re.search(_CONFIG, path))


def is_prose(path: str) -> bool:
    return path.endswith((".md", ".rst", ".adoc"))


def unknown_edit(path: str) -> Step:
    return Step(CHANGE, "", path, (f"file {path}",) if is_config(path) else ())


def steps_of(edit: Edit) -> list[Step]:
    """A step for each line that is new, that moved up, or that went."""
    if is_unsafe_edit("\n".join(line for line in edit.new.split("\n") if line not in edit.old)[:8000]):
        return [Step(UNSAFE, "", edit.path)]
    old, new = _lines(edit.old), _lines(edit.new)
    known_lines, known_words = set(old), {word for line in old for word in words_of(line)}
    added = [line for line in dict.fromkeys(new) if line not in known_lines]
    removed = [line for line in old if line not in new]
    steps = [_step(ADD, line, edit.path, known_words) for line in added[:_MAX_STEPS]]
    steps += [_step(LIFT, line, edit.path, set()) for line in _lifted(old, new)]
    steps += [_step(REMOVE, line, edit.path, set()) for line in removed[:4]]
    # A script on the command line has no path, and is seen whole.
    return steps[:_MAX_STEPS] or ([unknown_edit(edit.path)] if edit.path else [])


def _lines(text: str) -> list[str]:
    lines = (line.strip() for line in text.split("\n")[:_MAX_LINES])
    return [line for line in lines if not re.match(_SAYS_NOTHING, line)]


def _lifted(old: list[str], new: list[str]) -> list[str]:
    """The first few lines that now come before a line that they used to follow, as set-up must before an import."""
    places = {line: place for place, line in enumerate(old) if old.count(line) == 1 and new.count(line) == 1}
    kept = [line for line in new if line in places]
    lifted, lowest = [], len(old)
    for line in reversed(kept):
        if places[line] > lowest:
            lifted.append(line)
        lowest = min(lowest, places[line])
    return lifted[::-1][:4]


def _step(how: How, line: str, path: str, known_words: set[str]) -> Step:
    text = one_line(line, _LONGEST_LINE)
    words = [word for word in words_of(text) if word not in known_words and f" {word.lower()} " not in _KEYWORDS]
    kind = "without" if how == REMOVE else "word"
    marks = [f"{kind} {word}" for word in dict.fromkeys(words) if len(word) > 2][:6]
    return Step(how, text, path, tuple(marks or [f"{how} {text}"]))
