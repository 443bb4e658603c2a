"""Making a change that once helped to another call."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import takewhile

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
    is_of_a_variable,
    operands,
    picked,
    rejected_letter,
    revisions_in,
    slot_of,
    value_of,
)
from sapwood.lessons.steps import Change
from sapwood.shell.calls import VARIABLE, Call, parse, quoted
from sapwood.shell.programs import goal, invocation, is_read_only
from sapwood.shell.signature import Error
from sapwood.shell.toolchains import USAGE
from sapwood.shell.wrappers import OUTERMOST, PLAIN


def applied(changes: Sequence[Change], call: Call, error: Error) -> Call | None:
    """The call with all of the changes made, or None if one does not apply or is made already."""
    for change in changes:
        changed = _ACTIONS[change.action](change, call, error)
        if changed is None or (changed.text, changed.folder) == (call.text, call.folder):
            return None
        call = changed
    return call


def _retyped(call: Call, typed: Sequence[str]) -> Call | None:
    found = parse(" ".join(typed))
    if not found:
        return None
    return call._replace(words=found[-1].words, typed=found[-1].typed, wrappers=call.wrappers + found[-1].wrappers)


def _folder(change: Change, call: Call, error: Error) -> Call | None:
    if change.new:
        return _moved_to(change.new, call)
    return call._replace(folder=f"{ROOT}/{call.folder}") if call.folder[:1].isalnum() else None


def _moved_to(folder: str, call: Call) -> Call:
    """Its paths are then given from there."""
    inside = rf"^(['\"]?(?:\./)?){re.escape(folder.removeprefix(f'{ROOT}/'))}/(?=.)"
    words, typed = (tuple(re.sub(inside, r"\1", word) for word in each) for each in (call.words, call.typed))
    return call._replace(folder=folder, words=words, typed=typed)


def _wrap(change: Change, call: Call, error: Error) -> Call | None:
    added = parse(f"{change.new} true")[-1].wrappers
    kept = tuple(each for each in call.wrappers if slot_of(each) != change.old)
    if any(
        each.is_remote and each.name == change.old and each.words[-1] != added[0].words[-1] for each in call.wrappers
    ):
        return None  # it is about another host or container
    if any(each.is_remote for each in added):
        return call._replace(wrappers=(*added, *kept))
    is_outermost = change.old in OUTERMOST or is_of_a_variable(change)
    if not is_outermost and change.old != AS_A_MODULE and _has_a_launcher(call, besides=change.old):
        return None
    local = max((at + 1 for at, each in enumerate(kept) if each.is_remote or each.name == "cd"), default=0)
    at = local if is_outermost else len(kept)
    at -= at > local and kept[at - 1].name == AS_A_MODULE
    if change.old not in ("sudo", "env") and not is_of_a_variable(change):  # it would take `CI=1` for a program
        at += len(list(takewhile(lambda each: each.name == VARIABLE, kept[at:])))
    return call._replace(wrappers=(*kept[:at], *added, *kept[at:]))


def _has_a_launcher(call: Call, besides: str) -> bool:
    """Whether the call already says where its program is, as `.venv/bin/pytest` and `poetry run pytest` do."""
    others = (*PLAIN, *OUTERMOST, VARIABLE, "cd")
    own = [each for each in call.wrappers if each.name not in others and not each.is_remote]
    first = own[0].words[0] if own else call.words[0]
    return (
        "/bin/" in first or call.program == besides.split()[0] or any(e.name not in (AS_A_MODULE, besides) for e in own)
    )


def _unwrap(change: Change, call: Call, error: Error) -> Call | None:
    kept = tuple(each for each in call.wrappers if change.old not in (slot_of(each), each.words[0]))
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(change.old.split(), call.words, strict=False))))
    if kept == call.wrappers and shared:
        return _retyped(call, call.typed[shared:])
    return call._replace(wrappers=kept)


def _swap_with_value(change: Change, call: Call) -> Call | None:
    flag, typed = change.old.removesuffix("="), []
    for before, word, text in zip(("", *call.words), call.words, call.typed, strict=False):
        if flag_name(word) == flag:
            typed.append(change.new)
        elif before != flag:
            typed.append(text)
    return _retyped(call, typed)


def _swap(change: Change, call: Call, error: Error) -> Call | None:
    if change.old.startswith("-") and change.old.endswith("="):
        return _swap_with_value(change, call)
    for at, wrapper in enumerate(call.wrappers):
        if change.old in (wrapper.words if change.after == wrapper.name else wrapper.words[: not change.after]):
            words = (change.new if word == change.old else word for word in wrapper.text.split(" "))
            respelled = wrapper._replace(text=" ".join(filter(None, words)))
            return call._replace(wrappers=(*call.wrappers[:at], respelled, *call.wrappers[at + 1 :]))
    if not change.after and "/" in change.new:  # a path is no module
        call = call._replace(wrappers=tuple(each for each in call.wrappers if each.name != AS_A_MODULE))
    arguments = arguments_of(call)
    typed = [each for _, each in arguments]
    # Of a flag that is given twice, the one meant is that whose value the error names.
    is_meant = [is_named(error, value_of(word).partition("=")[0]) for word, _ in arguments]
    for at, (word, text) in sorted(enumerate(arguments), key=lambda each: not is_meant[each[0]]):
        flag, _, value = word.partition(" ") if word.startswith("-") else ("", "", word)
        if change.old == flag and value and re.fullmatch(r"--?[\w-]+", change.new):
            is_a_letter = len(change.new) == 2  # whose value cannot follow `=`
            typed[at] = f"{change.new} {value_of(text)}" if is_a_letter else text.replace(flag, change.new, 1)
        elif change.old == (flag or value):
            # What follows a rejected flag may be no value of it.
            is_rejected = is_named(error, flag) or (not change.new and is_named(error, value))
            rest = [value_of(text)] if flag and value and "=" not in text and is_rejected else []
            typed[at : at + 1] = [change.new, *([] if at == 1 and not change.new and len(arguments) > 2 else rest)]
        elif change.old == f"-{rejected_letter(error)}" and is_cluster(flag) and change.old[1] in flag:
            typed[at] = text.replace(change.old[1], change.new[1:], 1)
        elif flag and flag == change.after and (new := _by_analogy(change, value)):
            typed[at] = text[: len(flag) + 1] + new
        elif change.new and is_named(error, word) and change.old in (parts := revisions_in(text)):
            typed[at] = "".join(change.new if part == change.old else part for part in parts)
        else:
            continue
        return _retyped(call, typed)
    is_the_new_flag = change.old.startswith("--") and change.new.startswith("--") and error.category != USAGE
    return _add(change, call, error) if is_the_new_flag and not is_named(error, change.old) else None


def _by_analogy(change: Change, value: str) -> str:
    """If `shop-web` or `web` became `@shop/web`, then `shop-api` or `api` becomes `@shop/api`."""
    if value == change.old:
        return change.new
    endings = zip(reversed(change.old), reversed(change.new), strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], endings)))
    old, new = change.old[: len(change.old) - shared], change.new[: len(change.new) - shared]
    is_alike = value.startswith(old) if len(old) > 1 else not old and new[-1:] in "/-_:" and not value.startswith(new)
    return new + value.removeprefix(old) if shared > 1 and is_alike else ""


def _add(change: Change, call: Call, error: Error) -> Call | None:
    arguments = arguments_of(call)
    flags = [word.split(" ")[0] for word, _ in arguments]
    if _is_added(change, call, flags) or (change.new == "''" and (change.after not in flags or "" in call.words)):
        return None
    typed, at = [each for _, each in arguments], _place_for(change, call, flags, error)
    typed.insert(at, change.new)
    if change.new.startswith("--no-"):
        typed = [word for word in typed if word != change.new.replace("--no-", "--", 1)]
    return _retyped(call, typed)


def _place_for(change: Change, call: Call, flags: list[str], error: Error) -> int:
    if not change.after:
        return 0
    refused = [flag for flag in flags if flag.startswith("--") and (is_named(error, flag) or is_named(error, flag[2:]))]
    if change.new == "--" and (
        passed_on := [*refused, *filter(partial(is_named, error), picked(call)), *operands(call)]
    ):
        return flags.index(passed_on[0])
    if refused and is_cluster(change.new):  # `rg -e --force`
        return flags.index(refused[0])
    if change.after in flags:
        return flags.index(change.after) + 1
    # It followed another subcommand. Some programs, such as Go's, read no flag after a path.
    ends = ["--", *picked(call)] if change.after.isalpha() and change.new.startswith("-") else ["--"]
    return next((at for at, word in enumerate(flags) if word in ends), len(flags))


def _is_added(change: Change, call: Call, flags: Sequence[str]) -> bool:
    if setting := re.match(r"-\w \S+=", change.new):  # such a flag may repeat: `-c user.name=A -c user.email=B`
        return setting[0] in call.text
    return re.split("[ =]", change.new)[0] in flags if change.after else change.new in call.text


def _quote(change: Change, call: Call, error: Error) -> Call | None:
    if not any(is_bare_pattern(call, at, error) for at in range(len(call.words))):
        return None
    pairs = zip(call.words, call.typed, strict=True)
    return call._replace(typed=tuple(quoted(w) if has_glob(w) and t[:1] not in "'\"$" else t for w, t in pairs))


def _replace(change: Change, call: Call, error: Error) -> Call | None:
    is_alike = (
        error.category == USAGE and change.old.startswith(f"{invocation(call).tool} ") and goal(call) == change.after
    )
    if invocation(call).name != change.old and not (is_alike and change.after):
        return None
    aimed_at = operands(call) if is_read_only(call) or change.after == "install" else picked(call)
    files = [typed for word, typed in zip(call.words, call.typed, strict=True) if word in aimed_at]
    number = next((word for word in call.words if word.isdigit()), TARGETS)
    words = (
        " ".join(files) if word == TARGETS else re.sub(f"(?<=[/:]){TARGETS}", number, word)
        for word in change.new.split(" ")
    )
    return _retyped(call._replace(wrappers=()), list(words))


_ACTIONS = {
    FOLDER: _folder,
    WRAP: _wrap,
    UNWRAP: _unwrap,
    DROP: _swap,
    SWAP: _swap,
    ADD: _add,
    QUOTE: _quote,
    REPLACE: _replace,
}
