"""Finding what differs between a failing and a passing call."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from sapwood.lessons.changes import (
    ADD,
    AS_A_MODULE,
    DROP,
    FOLDER,
    QUOTE,
    REPLACE,
    ROOT,
    SWAP,
    TARGETS,
    UNWRAP,
    WRAP,
    arguments_of,
    flag_name,
    has_glob,
    is_bare_pattern,
    is_cluster,
    is_named,
    is_of_the_launcher,
    is_selector,
    picked,
    rejected_letter,
    revisions_in,
    slot_of,
    value_of,
)
from sapwood.lessons.steps import Change
from sapwood.shell.calls import VARIABLE, Call, Wrapper
from sapwood.shell.programs import CHECKS, goal, invocation, sets_up
from sapwood.shell.signature import Error
from sapwood.shell.toolchains import USAGE
from sapwood.shell.wrappers import PLAIN

# They change what is printed or which tests run, and so never explain a pass.
_OUTPUT_FLAGS = (
    r"-[vqsx]+|-j\d*|-[rk]\w?|-run|-count|-t|-timeout|--(?:verbose|verbosity|quiet|silent|tb|(?:no-)?colou?r|reporter"
    r"|debug|trace|stacktrace|info|nocapture|no-header|maxfail|bail|fail-fast|disable-warnings|log-?level|seed|grep|testNamePattern"
    r"|pretty|no-pager|max-diagnostics)"
)
_OUTPUT_VARIABLES = r"(?:RUST_BACKTRACE|RUST_LOG|DEBUG|VERBOSE|NO_COLOR|FORCE_COLOR|PYTHONUNBUFFERED|\w*PAGER)="
_PICK_A_SCRIPT = (("bun", "run"), ("pnpm", "-r"))  # the project's own, or each package's
_NO_FILE = r"\.?[^\W_]+(?:,\.?\w+)*"  # `auto`, or `.ts,.tsx`
_MOST_CHANGES = 4  # with more, it is another call


def is_telling(flag: str) -> bool:
    return not re.fullmatch(_OUTPUT_FLAGS, flag_name(flag))


def between(failed: Call, passed: Call, error: Error) -> list[Change]:
    """The changes that may explain the pass. If the error names a word that was changed, that is the only one."""
    if error.category == USAGE and (whole := _past_an_alias(failed, passed) or _moved_up(failed, passed, error)):
        return whole
    words = list(_in_words(failed, passed, error))
    around = list(_around(failed, passed, error))
    if Change(FOLDER) in around:
        return [Change(FOLDER)]
    if error.is_about_expansion:  # any other pattern is another question
        return [change for change in words if change.action == QUOTE]
    named = [change for change in (*around, *words) if change.action == REPLACE or _undoes(change, error)]
    named += [change for change in words if any(change.after == each.new != "" for each in named)]  # a new flag's value
    moved = [change for change in around if change.action == FOLDER]
    if moved and not error.particulars and any(change.old in picked(failed) for change in named):
        return moved  # the path was wrong only for the folder that the shell was in
    if any(map(is_of_the_launcher, named)):  # `poetry run` went, so the `uv run` that came is part of the fix
        return [change for change in (*around, *words) if change in named or is_of_the_launcher(change)]
    if named or (error.category == USAGE and error.particulars):
        return named
    if goal(passed) in CHECKS and error.category != USAGE:
        words = [change for change in words if not is_selector(change.new)]
    settings = [*around, *(change for change in words if _is_setting(change))]
    return settings if len(settings) <= _MOST_CHANGES else []


def _past_an_alias(failed: Call, passed: Call) -> list[Change]:
    """`command find` and `/bin/ls` are the programs themselves, where the shell has put another in their place."""
    if failed.words[1:] != passed.words[1:] or failed.program != passed.program:
        return []
    if "command" in {each.name for each in passed.wrappers} - {each.name for each in failed.wrappers}:
        return [Change(WRAP, "command", "command")]
    return [Change(SWAP, failed.typed[0], passed.typed[0])] if failed.typed[0] != passed.typed[0] else []


def _moved_up(failed: Call, passed: Call, error: Error) -> list[Change]:
    """`git diff --stat a.py` for `git diff a.py --stat`."""
    if sorted(failed.words) != sorted(passed.words):
        return []
    moved = (at for at, word in enumerate(passed.words) if word.startswith("--") and failed.words.index(word) > at)
    flag = next((passed.words[at] for at in moved if is_named(error, passed.words[at])), "")
    after = invocation(passed).verb.rpartition(" ")[2] or passed.words[0]
    return [Change(DROP, flag, after=after), Change(ADD, new=flag, after=after)] if flag else []


def _undoes(change: Change, error: Error) -> bool:
    return change.action in (DROP, SWAP, UNWRAP) and is_named(error, change.old.partition(" ")[0])


def _is_setting(change: Change) -> bool:
    """A file or a message differs between any two calls. A flag, a flag's value or the program is a choice."""
    if not change.after or (change.after, change.new) in _PICK_A_SCRIPT:
        return True
    if change.action == SWAP and re.search(r"\s", change.old):
        old, new = change.old.lower(), change.new.lower().strip("'\"")
        gained_an_opening = new.endswith(old[-8:]) and len(new) > len(old)
        return gained_an_opening or ("=" in old[:12] and old[:8] == new[:8] and len(old) < 80)  # `name=iPhone 15`
    flag = next((word for word in (change.new, change.old, change.after) if word.startswith(("-", "+"))), "")
    return bool(flag) and is_telling(flag.split(" ")[0])


def _around(failed: Call, passed: Call, error: Error) -> Iterator[Change]:
    could_not_move = "cd:" in error.line and error.category == USAGE
    if could_not_move and passed.folder in ("", ROOT, failed.folder, f"{ROOT}/{failed.folder}"):
        yield Change(FOLDER)  # an earlier call had left the shell in another folder
    elif passed.folder not in (failed.folder, "", f"{ROOT}/{failed.folder}") and passed.folder[0] not in "/~$":
        yield Change(FOLDER, new=passed.folder)
    old, new = ({slot_of(each): each for each in call.wrappers} for call in (failed, passed))
    if any(slot not in old and not slot.endswith("=") and slot not in PLAIN for slot in new):
        old.pop(AS_A_MODULE, None)  # `uv run pytest` and `uv run python -m pytest` are one fix
    for before, after in zip(failed.wrappers, passed.wrappers, strict=False):
        if before.words[1:] == after.words[1:] != () and before != after and is_named(error, before.words[0]):
            yield Change(SWAP, before.words[0], after.words[0])  # `sh -c` for `bash -c`
            return
    for slot, wrapper in old.items():
        if slot not in new and (wrapper.name not in PLAIN or is_named(error, wrapper.words[0])):
            yield Change(UNWRAP, slot if wrapper.name == VARIABLE else wrapper.words[0])
    for slot, wrapper in new.items():
        is_idle = (wrapper.name in PLAIN and "-u" not in wrapper.words) or re.match(_OUTPUT_VARIABLES, wrapper.text)
        if not is_idle and (slot not in old or old[slot].words != wrapper.words):
            yield _respelled(old.get(slot, wrapper), wrapper) or Change(WRAP, slot, wrapper.text)


def _respelled(old: Wrapper, new: Wrapper) -> Change | None:
    """One word of a wrapper that went or changed, such as `-it` or a container's name."""
    gone, came = [word for word in old.words if word not in new.words], [w for w in new.words if w not in old.words]
    if old.name == VARIABLE or len(gone) != 1 or len(came) > 1:
        return None
    return Change(SWAP if came else DROP, gone[0], "".join(came), "" if gone[0] == old.words[0] else old.name)


def _in_words(failed: Call, passed: Call, error: Error) -> Iterator[Change]:
    if patterns := [word for at, word in enumerate(failed.words) if is_bare_pattern(failed, at, error)]:
        in_quotes = (word for word, typed in zip(passed.words, passed.typed, strict=True) if word != typed)
        if any(has_glob(word) and word[:12] == patterns[0][:12] for word in in_quotes):
            yield Change(QUOTE)
        return
    if letter := rejected_letter(error):
        yield from _for_a_letter(failed, passed, letter)
        return
    if change := in_several_words(failed, passed, error):
        yield change
        return
    if length := prefix_length(failed, passed):
        yield Change(UNWRAP, " ".join(failed.words[:length]))
        failed = failed._replace(words=failed.words[length:], typed=failed.typed[length:])
    elif length := prefix_length(passed, failed):
        yield Change(ADD, new=" ".join(passed.typed[:length]))
        passed = passed._replace(words=passed.words[length:], typed=passed.typed[length:])
    switches, valued = _switches(failed, passed), _gone_with_a_value(failed, passed, error)
    old, new = arguments_of(failed, switches), arguments_of(passed, switches)
    matcher = SequenceMatcher(None, [each[0] for each in old], [each[0] for each in new], autojunk=False)
    for action, start, end, new_start, new_end in matcher.get_opcodes():
        if action == "equal":
            continue
        after = old[start - 1][0].split(" ")[0] if start else ""
        gone = [each for each in old[start:end] if each not in new]
        came = [each for each in new[new_start:new_end] if each not in old]
        yield from _paired(gone, came, after, error, valued)


def _for_a_letter(failed: Call, passed: Call, letter: str) -> Iterator[Change]:
    """What took the place of a flag that the program does not have."""
    before, after = ("".join(word[1:] for word in call.words if is_cluster(word)) for call in (failed, passed))
    if letter not in before or letter in after:
        return
    added = "".join(each for each in after if each not in before)
    if not added and not set(invocation(passed).flags) <= {*failed.words, *filter(is_cluster, passed.words)}:
        yield Change(REPLACE, invocation(failed).name, passed.text)  # `date -v-1d` for `date -d yesterday`
        return
    old, new = _value_after(letter, failed), _value_after(added, passed)
    flag = f"-{letter}=" if old and not new and old[0] not in passed.words else f"-{letter}"
    yield Change(SWAP if added else DROP, flag, added and f"-{added}", failed.words[0])
    if old and new and old[0] != new[0]:  # `stat -f %z` for `stat -c %s`
        yield Change(SWAP, old[0], new[1], f"-{added}")


def _value_after(letters: str, call: Call) -> tuple[str, str] | None:
    """The number or format that follows the flag, also as it was typed. Any other word may be an operand."""
    for flag, word, typed in zip(call.words, call.words[1:], call.typed[1:], strict=False):
        if letters and flag == f"-{letters}" and re.match(r"\d+$|%", word):
            return word, typed
    return None


def _switches(failed: Call, passed: Call) -> set[str]:
    """The flags that the pair shows to take no value: `--rebase origin` beside `--rebase --autostash origin`."""
    pairs = [pair for call in (failed, passed) for pair in pairwise((*call.words, "-"))]
    alone = {flag for flag, following in pairs if following.startswith("-")}
    before, after = Counter(failed.words), Counter(passed.words)
    if before <= after:
        added = after - before
        alone.update(flag for flag, following in pairs if flag not in failed.words and following not in added)
    return alone


def _gone_with_a_value(failed: Call, passed: Call, error: Error) -> set[str]:
    """`--timeout=30`, and `-n auto` if nothing has come for `auto`."""
    is_only_shorter = set(passed.words) <= set(failed.words)

    def is_a_value(word: str) -> bool:
        is_refused = not word.startswith("-") and is_named(error, word)
        return word not in passed.words and is_only_shorter and (is_refused or bool(re.fullmatch(_NO_FILE, word)))

    return {
        flag_name(word) for word, following in pairwise((*failed.words, "-")) if "=" in word or is_a_value(following)
    }


def in_several_words(failed: Call, passed: Call, error: Error) -> Change | None:
    """`docker compose` for `docker-compose`, `bash check.sh` for `./check.sh`, or `comments add` for `comment`."""
    program, opening = failed.words[0].removeprefix("./"), [word.removeprefix("./") for word in passed.words[:2]]
    if len(opening) == 2 and (program == "-".join(opening) or ("." in program and program == opening[1])):
        return Change(SWAP, failed.words[0], " ".join(passed.typed[:2]))
    at = int(failed.words[0] == passed.words[0])
    end = at + 1 + len(passed.words) - len(failed.words)
    if end < at + 2 or not failed.words[at + 1 :] or failed.words[at + 1 :] != passed.words[end:]:
        return None
    word, new = failed.words[at], " ".join(passed.typed[at:end])
    # `node cli.js` does for a missing `shop`, and `chmod +x` merely takes the same file.
    is_missing = error.key == word and not (at or goal(failed) or sets_up(passed) or passed.program == "git")
    is_akin = (word in new or is_missing) and word not in passed.words and word[:1].isalpha()
    return Change(SWAP, word, new, failed.words[0] if at else "") if is_akin and is_named(error, word) else None


def prefix_length(longer: Call, shorter: Call) -> int:
    """How many words stand before the shorter call, if it is behind a program that we do not know as a wrapper."""
    starts = (start for start in reversed([*shorter.starts()]) if start[0] not in PLAIN or start == shorter.words)
    opening = next(starts)[:2]
    is_there = (at for at in (1, 2, 3) if longer.words[at : at + 2] == opening != longer.words[:2])
    return next(is_there, 0) if len(opening) > 1 else 0


def _paired(
    gone: list[tuple[str, str]], came: list[tuple[str, str]], after: str, error: Error, valued: set[str]
) -> Iterator[Change]:
    """A word that went is swapped for one of its own sort that came: the same flag, or another flag or plain word."""
    for word, _ in gone:
        flag, _, value = word.partition(" ") if word.startswith("-") else ("", "", word)
        alike = [each for each in came if each[0].startswith("-") == bool(flag)]
        if f"{value}/".startswith(tuple(f"{each}/" for each in error.particulars)) and "/" in value:
            alike = []  # a refused path is left out, and the others were to come anyway
        alike.sort(key=lambda each: (" " in each[0]) != (" " in word))  # a switch stands in for a switch
        same = [each for each in alike if flag and each[0].partition(" ")[0] == flag]
        if same and value:
            came.remove(same[0])
            yield Change(SWAP, value, value_of(same[0][1]), flag)
        elif alike and (len(gone) == len(came) or is_named(error, flag or value)):
            came.remove(alike[0])
            new_flag, _, new_value = alike[0][0].partition(" ")
            if flag and not new_value and (kept := [each for each in came if each[0] == value]):
                came.remove(kept[0])
                new_value = value
            if flag and value and new_value.strip("'") in (value, TARGETS):
                yield Change(SWAP, flag, new_flag, after)
            else:
                yield Change(SWAP, *_narrowed(f"{flag}=" if flag in valued else flag or value, alike[0][1]), after)
        else:
            yield Change(DROP, f"{flag}=" if flag in valued else flag or value, after=after)
    if came and not after:
        yield Change(ADD, new=" ".join(typed for _, typed in came))
    else:
        yield from (Change(ADD, new=typed, after=after) for typed in _by_flag(came))


def _narrowed(old: str, new: str) -> tuple[str, str]:
    """Where `main...HEAD` became `master...HEAD`, the change is to `main`."""
    before, after = revisions_in(old), revisions_in(new)
    differing = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
    return differing[0] if ".." in old and len(before) == len(after) and len(differing) == 1 else (old, new)


def _by_flag(came: list[tuple[str, str]]) -> list[str]:
    """A plain word stays with the new flag before it (`-u origin cart`), and so does that flag again (`-f a -f b`)."""
    groups: list[str] = []
    for word, typed in came:
        flag = re.split("[ =]", groups[-1])[0] if groups else ""
        if flag.startswith("-") and (word.startswith(f"{flag} ") or re.fullmatch(r"\w[\w/-]*|(?:\*|\w+=).*", word)):
            groups[-1] += f" {typed}"
        else:
            groups.append(typed)
    return groups
