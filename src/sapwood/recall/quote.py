"""Presents a memory to an agent as data: on one line, in quotation marks, with its origin and age."""

from __future__ import annotations

import re
from functools import lru_cache

from sapwood.facts.identity import noted_by
from sapwood.model import Memory
from sapwood.redact.markdown import redact_prose
from sapwood.text import age, one_line, plural, unforged

SHORT_ID = 8

# Hosts name their wrappers after a role, or with several words from these lists.
_ROLES = frozenset(("system", "assistant", "human", "developer", "instructions"))
_ROLES_OR_TYPES = frozenset(("user", "task", "hook", "tool", "context", "invoke", "thinking"))  # as in `List<User>`
_FIRST_WORDS = frozenset(("system", "hook", "tool", "function", "command", "bash", "local", "ide", "turn", "subagent"))
_LAST_WORDS = frozenset(
    ("reminder", "context", "instructions", "notification", "hook", "prompt", "query", "request", "message", "result",
     "results", "output", "response", "rules", "info", "metadata")
)  # fmt: skip
_TAG = r"<(?= {0,8}(?P<closing>/?) {0,8}(?:\w{1,16}:)?(?P<name>\|?[A-Za-z][\w-]{0,80})(?P<after>.?))"


def quote(memory: Memory, now: float, limit: int, caveat: str = "") -> str:
    """A list item, whose quotation has at most `limit` characters."""
    label = [memory.kind, origin(memory), age(memory.last_seen, now), caveat]
    return f"- [{memory.id[:SHORT_ID]}: {escape(', '.join(filter(None, label)), 200)}] “{escape(_text(memory), limit)}”"


def _text(memory: Memory) -> str:
    """A correction may give only the fix, which means nothing away from its error."""
    error = memory.data.get("error", "").replace("`", "'") if memory.data.get("corrected_by") else ""
    if not error or error in memory.text:
        return memory.text
    return f"{memory.text} (For the error `{unforged(error)}`.)"


def origin(memory: Memory) -> str:
    if memory.source == "team":
        author = re.sub(r"<.*|[^\w .'-]", "", one_line(memory.data.get("author", ""), 40)).strip()
        return f"from teammate {author}".rstrip() + ", not the user"
    if hosts := noted_by(memory):
        return f"from {hosts[0]}'s own notes, not the user"
    if corrector := memory.data.get("corrected_by"):
        return "corrected by the user" if corrector == "user" else "corrected by an agent"
    if memory.source == "prompt":
        return "imported" if memory.data.get("standing") == "imported" else "said by the user"
    if memory.source == "auto":
        return f"seen in {plural(memory.hits, 'session')}"
    if memory.data.get("standing") in ("asked", "unasked"):
        return "saved by an agent"
    return "saved" if memory.source == "manual" else "imported"


@lru_cache(maxsize=512)  # each brief has the same rules, and redacting them is half its work
def escape(text: str, limit: int) -> str:
    """Text that cannot end its line, its quotation or the host's tag around it.

    It is redacted again, because an earlier version may have stored it, and knew fewer secrets.
    """
    line = one_line(redact_prose(text[: 4 * limit]), limit).replace("“", '"').replace("”", '"')
    return re.sub(_TAG, lambda tag: "‹" if _is_host_tag(tag) else "<", line) if "<" in line else line


def _is_host_tag(tag: re.Match[str]) -> bool:
    """Code such as `</div>` and `</Suspense>`, a `<path>` in a command and a shell's `< user.sql` are not."""
    name = tag["name"]
    if name.startswith("|"):  # a model's own markers, such as `<|im_start|>`
        return tag["after"] == "|"
    if tag["after"] not in ("", " ", ">", "/", "…"):
        return False
    words = re.split(r"[-_]", name.lower())
    if len(words) == 1:
        return words[0] in _ROLES or (words[0] in _ROLES_OR_TYPES and not name.istitle())
    return words[0] in _FIRST_WORDS or words[-1] in _LAST_WORDS or bool(tag["closing"] and "_" in name)
