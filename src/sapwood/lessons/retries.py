"""Telling whether a call tries again what failed."""

import posixpath
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from sapwood.lessons import changes
from sapwood.lessons.changes import REPLACE, TARGETS, is_named, is_selector, operands, picked
from sapwood.lessons.comparing import between, in_several_words, prefix_length
from sapwood.lessons.steps import Change
from sapwood.shell.calls import Call
from sapwood.shell.programs import CHECKS, goal, inline_script, invocation, is_read_only, sets_up
from sapwood.shell.signature import Error
from sapwood.shell.toolchains import ASSERTION, CODE, SETUP, SYNTAX, USAGE
from sapwood.shell.words import mentions, words_of

_LOOKALIKES = "npm pnpm npx mvn mvnw gradle gradlew make gmake cmake rake cc gcc pip pipx uv uvx tox nox node nodejs"
_QUOTED_FILE = r"['\"]([\w./-]+\.\w+)['\"]"
_ABOUT_AN_ARGUMENT = r"(?i)flag|option|argument"
_ASKS_FOR_AN_ARGUMENT = r"(?i)\b(?:specify|usage|must (?:provide|give|name)|required argument|missing argument)"


class Retry(NamedTuple):
    failed: Call
    changes: tuple[Change, ...] = ()
    is_narrower: bool = False  # it may pass just because it leaves out what failed
    is_typo: bool = False
    is_doubtful: bool = False  # it may be for another goal

    @property
    def is_other_command(self) -> bool:
        return any(change.action == REPLACE for change in self.changes)


def same_command(failed: Call, call: Call, error: Error) -> Retry | None:
    """The same program and subcommand, perhaps with other flags, wrappers or one word mended."""
    only_looks = is_read_only(call) and not is_read_only(failed) and not prefix_length(failed, call)
    if only_looks or _places(failed) - _places(call) or not _is_same(failed, call, error):
        return None
    if inline_script(failed) and not _is_revision(inline_script(failed), inline_script(call), error):
        return None
    found = between(failed, call, error)
    if inline_script(failed):
        found = [change for change in found if change.after not in ("-c", "-e")]
    old, new = invocation(failed), invocation(call)
    if goal(call) == "install" and operands(call) and not set(new.targets) & set(old.targets):
        variants = [(a, b) for a in old.targets for b in new.targets if _package(a) == _package(b) or is_typo(a, b)]
        if not variants:
            return None
        found = [Change(changes.SWAP, a, call.typed[call.words.index(b)], new.verb) for a, b in variants]
    elif not found and not old.targets and new.targets and re.search(_ASKS_FOR_AN_ARGUMENT, error.line):
        return Retry(failed, (Change(changes.ADD, new=new.targets[0], after=failed.words[-1]),))
    is_mistyped = any(change.action == changes.SWAP and is_typo(change.old, change.new) for change in found)
    is_mistyped = is_mistyped and not re.search(r"(?i)replaced|renamed|deprecated", error.line)
    is_mended = error.category == USAGE or any(is_named(error, change.old) for change in found)
    return Retry(failed, tuple(found), not is_mended and _is_narrower(failed, call, error), is_mistyped)


def _places(call: Call) -> set[str]:
    """What passes on this machine says nothing of another."""
    return {wrapper.name for wrapper in call.wrappers if wrapper.is_remote}


def _is_same(failed: Call, call: Call, error: Error) -> bool:
    old, new = invocation(failed), invocation(call)
    if old.tool == new.tool and old.verb == new.verb:
        return not _has_another_subcommand(failed, call, error)
    if old.tool == new.tool and error.key == old.tool and call.wrappers != failed.wrappers:
        return True
    if prefix_length(failed, call) or prefix_length(call, failed) or in_several_words(failed, call, error):
        return True
    gone = [word for word in failed.words if word not in call.words]
    is_respelled = len(failed.words) == len(call.words) and len(gone) == 1 and is_named(error, gone[0])
    came = next((word for word in call.words if word not in failed.words), "")
    if error.category == SETUP and len(call.words) > 2 and failed.words[1:] == call.words[1:] and goal(failed):
        return True  # `sail artisan test` for `php artisan test`
    if is_respelled and gone[0] == failed.words[0]:
        return (len(call.words) > 1 and failed.wrappers == call.wrappers) or is_typo(gone[0], came)
    if not is_respelled:
        return False
    is_a_value = failed.words[failed.words.index(gone[0]) - 1].startswith("-")
    is_renamed = error.category == USAGE and gone[0][0] != "-" and not goal(failed) and not is_read_only(call)
    return is_a_value or is_renamed or is_typo(gone[0], came)


def _has_another_subcommand(failed: Call, call: Call, error: Error) -> bool:
    """As `wrangler d1 execute shop` and `wrangler d1 migrations apply shop` have."""
    old, new = (each.words[2] if each.words[3:] and each.words[2].isalpha() else "" for each in (failed, call))
    is_unknown = failed.words[1:2] == (invocation(failed).verb,) and not goal(failed) and failed.program != "git"
    return is_unknown and bool(old and new) and old != new and not is_named(error, old)


def _is_revision(old: str, new: str, error: Error) -> bool:
    if error.names and all(mentions(old, name) and mentions(new, name) for name in error.names):
        return True
    return SequenceMatcher(None, words_of(old)[:300], words_of(new)[:300], autojunk=False).quick_ratio() > 0.55


def _package(name: str) -> str:
    """`psycopg2-binary` and `numpy<2` are variants of `psycopg2` and `numpy`."""
    return re.split(r"(?<=.)[-=<>@~\[]", name)[0]


def _is_narrower(failed: Call, call: Call, error: Error) -> bool:
    old, new = ({path.partition("::")[0].strip("./") for path in picked(each)} for each in (failed, call))
    covers = not new or any(path.startswith(wide) or path.endswith(wide) for path in old for wide in new)
    holds_the_error = any(mentions(error.line, path) for path in new if re.search("[/.]", path))
    selects = any(is_selector(flag) and flag not in failed.words for flag in invocation(call).flags)
    if goal(call) in CHECKS:
        return not (covers or holds_the_error) or selects
    return goal(call) != "install" and bool(old) and old.isdisjoint({*new, *(word.strip("./") for word in call.words)})


def other_command(failed: Call, call: Call, error: Error, *, is_next: bool) -> Retry | None:
    """Another command for the same goal: `bin/test a.py` where `pytest a.py` is not installed."""
    if error.category in (SYNTAX, ASSERTION) or invocation(call).name == "git add":
        return None
    if inline_script(call):
        return _script_in_its_place(failed, call, error) if is_next else None
    if is_next and (retry := _other_route(failed, call, error)):
        return retry
    if (is_read_only(call) and not is_read_only(failed)) or (
        sets_up(call) and not sets_up(failed) and goal(call) != "build"
    ):
        return None
    old, new = invocation(failed), invocation(call)
    shares_files = bool(
        _names([*picked(failed), *re.findall(_QUOTED_FILE, inline_script(failed))]) & _names([*picked(call), new.path])
    )
    if error.category == USAGE and (error.particulars or re.search(_ABOUT_AN_ARGUMENT, error.line)):
        is_in_its_place = is_next and shares_files and not error.particulars and goal(call) in (goal(failed), "format")
        return Retry(failed, (Change(REPLACE, old.name, template(call)),)) if is_in_its_place else None
    shared = [word for word in operands(call) if word in failed.words]
    if is_next and error.key == old.tool and shared and is_read_only(failed) and is_read_only(call):
        return Retry(failed, (Change(REPLACE, old.name, template(call, operands(call))),))  # `grep` for `rg`
    names_it = any(is_named(error, word) for word in (old.tool, *old.verb.split())) or changes.points_to(error, call)
    is_rejected = error.category == USAGE or (names_it and error.is_specific and error.category != CODE)
    same_goal = goal(failed) == goal(call) != ""
    same_words = bool(set(old.verb.split()) & set(call.words) - {"run"})
    if is_rejected:
        is_sibling = (
            error.category == USAGE and old.tool == new.tool and goal(failed) in CHECKS and goal(call) in CHECKS
        )
        fits = same_goal or shares_files or is_sibling or same_words
    else:
        is_variant = old.tool == new.tool and bool(old.verb) and new.verb.startswith(f"{old.verb}:")
        is_peer = (old.tool == new.tool and goal(call) in CHECKS) or goal(failed) == goal(call) == "test"
        on_the_same = shares_files and (is_peer or (bool(inline_script(failed)) and error.category == SETUP))
        is_other_installer = same_goal and old.verb == new.verb == "install"
        runs_what_was_missing = error.key == new.tool  # `npx vitest` where `npm test` could not find it
        is_as_a_module = f"/{old.file}".endswith(f"/{new.tool.replace('.', '/')}.py")  # `python -m shop.cli`
        fits = on_the_same or is_other_installer or runs_what_was_missing or is_as_a_module
        fits = fits or (is_variant and error.category != CODE)
    if not fits or (goal(call) == "install" and (old.tool == new.tool or set(operands(call)) - set(failed.words))):
        return None
    is_loose = is_rejected and not (same_goal or shares_files or same_words)
    replacement = template(call, shared if goal(call) == "install" else ())
    return Retry(failed, (Change(REPLACE, old.name, replacement, goal(failed)),), is_doubtful=is_loose)


def _script_in_its_place(failed: Call, call: Call, error: Error) -> Retry | None:
    """`python3 -c` on the same file, where `sqlite3` is missing."""
    old, script = invocation(failed), inline_script(call)
    if error.key != old.tool or inline_script(failed) or not any(each in script for each in picked(failed)):
        return None
    opening = [typed for word, typed in zip(call.words, call.typed, strict=True) if word != script]
    return Retry(failed, (Change(REPLACE, old.name, call._replace(typed=(*opening, f"'{TARGETS}'")).text),))


def _other_route(failed: Call, call: Call, error: Error) -> Retry | None:
    """`gh api …/issues/7` does what `gh issue view 7` could not, and so does a query for the field that it refused."""
    old, new = invocation(failed), invocation(call)
    number = next((word for word in failed.words if word.isdigit()), "")
    if old.tool != new.tool or old.verb == new.verb or not mentions(call.text, number):
        return None
    is_refused = error.category == USAGE and re.search(_ABOUT_AN_ARGUMENT, error.line)
    is_the_object = not is_refused and any(word.endswith(f"/{number}") for word in new.targets)
    if not is_the_object and not (error.category == USAGE and any(mentions(call.text, each) for each in error.names)):
        return None
    return Retry(failed, (Change(REPLACE, old.name, re.sub(rf"(?<=[/:= ]){number}\b", TARGETS, call.text)),))


def other_stage(failed: Call, call: Call, error: Error) -> Retry | None:
    """Another program in the same place of a pipe: `| od -c` where `| cat -A` is rejected."""
    old, new = invocation(failed), invocation(call)
    if old.tool == new.tool or not (error.category == USAGE or is_named(error, old.tool)):
        return None
    return Retry(failed, (Change(REPLACE, old.name, call.text),))


def template(call: Call, besides: Sequence[str] = ()) -> str:
    """The call without the files and tests that one task picked."""
    files = (*picked(call), *besides)
    words = [TARGETS if word in files else typed for word, typed in zip(call.words, call.typed, strict=True)]
    return re.sub(f"{TARGETS}(?: {TARGETS})+", TARGETS, call._replace(typed=tuple(words)).text)


def _names(paths: list[str]) -> set[str]:
    return {posixpath.basename(path.partition("::")[0].rstrip("/.")) for path in paths} - {""}


def is_typo(before: str, after: str) -> bool:
    """Whether one word is the other with a slip of the finger, and not another version or a tool of its own."""
    before, after = before.removeprefix("./"), after.removeprefix("./")
    old, new = (re.sub(r"[-_:]|[\d.]+$", "", word) for word in (before, after))  # as `typecheck` and `type-check` are
    if old == new or before in _LOOKALIKES.split():
        return False
    if "/bin/" in before or after == f"g{before}":  # another environment, or GNU's program on macOS
        return False
    if not 2 < len(before) < 200 or len(after) > 200 or " " in after:
        return False
    common = sum(block.size for block in SequenceMatcher(None, before, after).get_matching_blocks())
    return sorted(before) == sorted(after) or max(len(before), len(after)) - common <= 1
