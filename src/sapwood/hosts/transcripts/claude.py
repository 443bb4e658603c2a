"""Claude Code's transcripts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from sapwood.hosts.claude import failure_event, tool_event
from sapwood.hosts.fields import Json, array, dig, prose, string
from sapwood.hosts.prompts import prompt_event
from sapwood.hosts.transcripts.lines import Lines, OpenCalls
from sapwood.model import Event

PATTERNS: tuple[str, ...] = ("projects/*/*.jsonl", "projects/*/*/subagents/**/*.jsonl")

# What hooks injected is in `attachment` lines, so it is never learned again.
_BOOKKEEPING = frozenset(
    {
        "agent-name",
        "ai-title",
        "atis-latch",
        "attachment",
        "call-started",
        "cost-state",
        "custom-title",
        "file-history-snapshot",
        "last-prompt",
        "mode",
        "permission-mode",
        "pr-link",
        "progress",
        "queue-operation",
        "summary",
        "system",
        "tag",
        "tools-used",
    }
)
_NOT_THE_USER = ("isMeta", "isSidechain", "isCompactSummary")


def recognises(record: Json) -> bool:
    return "sessionId" in record and ("message" in record or "parentUuid" in record)


def read(lines: Lines) -> Iterator[Event | None]:
    calls = OpenCalls()
    for record in lines:
        kind = string(record, "type")
        if record.get("forkedFrom"):  # a copy of a line of the session that this one was forked from
            continue
        if kind == "assistant":
            yield _assistant(record, calls)
        elif kind == "user":
            yield from _user(record, calls)
        elif kind not in _BOOKKEEPING and not kind.startswith("api-request"):
            lines.unknown += 1


def _base(record: Json) -> Event:
    branch = string(record, "gitBranch")
    base = Event("start", "claude", string(record, "sessionId"), string(record, "cwd"), agent=string(record, "agentId"))
    return base._replace(branch="" if branch == "HEAD" else branch)


def _assistant(record: Json, calls: OpenCalls) -> Event | None:
    for block in array(record, "message", "content"):
        if string(block, "type") == "tool_use":
            calls.open(string(block, "id"), string(block, "name"), dig(block, "input"))
    reply = prose(record, "message", "content")
    from_host = record.get("isApiErrorMessage") or string(record, "message", "model") == "<synthetic>"
    return _base(record)._replace(type="stop", text=reply) if reply and not from_host else None


def _user(record: Json, calls: OpenCalls) -> Iterator[Event | None]:
    base = _base(record)
    results = [block for block in array(record, "message", "content") if string(block, "type") == "tool_result"]
    for block in results:
        call = string(block, "tool_use_id")
        yield _result(base._replace(id=call), *calls.close(call), block, record.get("toolUseResult"))
    if not results and not any(map(record.get, _NOT_THE_USER)):
        yield prompt_event(base, prose(record, "message", "content"))


def _result(base: Event, tool: str, arguments: Any, block: Json, response: Any) -> Event | None:
    text = prose(block, "content")
    if block.get("is_error"):
        # Unlike hooks, a transcript also has the calls that were blocked, and those have no exit code.
        return failure_event(base, tool, arguments, text, interrupted=not text.startswith("Exit code "))
    return tool_event(base, tool, arguments, response if isinstance(response, dict) else text)
