"""Claude Code's transcripts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from sapwood.hosts.claude import failure_event, notified_endings, task_start, tool_event, without_exit_line
from sapwood.hosts.fields import Json, array, dig, prose, string
from sapwood.hosts.prompts import prompt_event
from sapwood.hosts.tasks import OpenTasks, TaskUpdate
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
_PROGRESS = re.compile(rb'"type": ?"progress"')
_TASK_FILE = re.compile(r"/tasks/(\w+)\.output\b")
_REFUSED = "The user doesn't want to proceed with this tool use."
_BLOCKED = r"\w+ operation blocked by hook|Claude requested permissions"
_NOT_THE_USER = ("isMeta", "isSidechain", "isCompactSummary")


def recognises(record: Json) -> bool:
    return "sessionId" in record and ("message" in record or "parentUuid" in record)


def read(lines: Lines) -> Iterator[Event | None]:
    calls, tasks = OpenCalls(), OpenTasks()
    lines.is_skipped = _is_progress
    for record in lines:
        kind = string(record, "type")
        if record.get("forkedFrom"):  # a copy of a line of the session that this one was forked from
            continue
        if kind == "assistant":
            yield _assistant(record, calls)
        elif kind == "user":
            yield from _user(record, calls, tasks)
        elif string(record, "attachment", "type") == "queued_command":  # a message that came in the middle of a turn
            text = prose(record, "attachment", "prompt")
            yield from tasks.endings(notified_endings(_base(record), text))
            if _was_typed(record):
                yield prompt_event(_base(record), text)
        elif kind not in _BOOKKEEPING and not kind.startswith("api-request"):
            lines.unknown += 1


def _is_progress(line: bytes) -> bool:
    """Most of a transcript's lines, told by a type that comes before any nested object."""
    return bool(_PROGRESS.search(line, 0, line.find(b"{", 1, 1000) + 1))


def _base(record: Json) -> Event:
    branch = string(record, "gitBranch")
    session, cwd, agent = string(record, "sessionId"), string(record, "cwd"), string(record, "agentId")
    return Event("start", "claude", session, cwd, agent=agent, branch="" if branch == "HEAD" else branch)


def _was_typed(record: Json) -> bool:
    """Other agents' and channels' messages are queued too."""
    queued = dig(record, "attachment")
    is_from_user = string(queued, "origin", "kind") in ("", "human") and not dig(queued, "isMeta")
    is_prompt = string(queued, "commandMode") in ("", "prompt")
    return is_from_user and is_prompt and not any(map(record.get, _NOT_THE_USER))


def _refusal(base: Event, result: str) -> Event | None:
    """What the user typed when refusing a call. A command's own failure opens with its exit code."""
    reason = result.partition("the user said:\n")[2] if result.startswith(_REFUSED) else ""
    return prompt_event(base, reason.partition("\n\nNote: The user's next message")[0])


def _assistant(record: Json, calls: OpenCalls) -> Event | None:
    for block in array(record, "message", "content"):
        if string(block, "type") == "tool_use":
            calls.open(string(block, "id"), string(block, "name"), dig(block, "input"))
    reply = prose(record, "message", "content")
    from_host = record.get("isApiErrorMessage") or string(record, "message", "model") == "<synthetic>"
    return _base(record)._replace(type="stop", text=reply) if reply and not from_host else None


def _user(record: Json, calls: OpenCalls, tasks: OpenTasks) -> Iterator[Event | None]:
    base, response = _base(record), record.get("toolUseResult")
    results = [block for block in array(record, "message", "content") if string(block, "type") == "tool_result"]
    for block in results:
        call = string(block, "tool_use_id")
        tool, arguments = calls.close(call)
        yield (event := _result(base._replace(id=call), tool, arguments, block, record))
        if block.get("is_error") and not tool.startswith("mcp__"):  # a server can answer with any words
            yield _refusal(base, prose(block, "content"))
        yield from tasks.endings(task_start(event, response) or _task_output(base, arguments, response))
    if results:
        return
    text = prose(record, "message", "content")
    yield from tasks.endings(notified_endings(base, text))
    if not any(map(record.get, _NOT_THE_USER)):
        yield prompt_event(base, text)


def _task_output(base: Event, arguments: Any, response: Any) -> list[TaskUpdate]:
    """A task's file is temporary. Once it is gone, what the agent read of it is all that is left."""
    named = _TASK_FILE.search(string(arguments, "file_path") or string(arguments, "command"))
    output = string(response, "file", "content") or string(response, "stdout")
    return [TaskUpdate(base, named[1], "running", without_exit_line(output))] if named and output else []


def _result(base: Event, tool: str, arguments: Any, block: Json, record: Json) -> Event | None:
    text, response = prose(block, "content"), record.get("toolUseResult")
    if block.get("is_error"):
        # Unlike hooks, a transcript also has the calls that were blocked, and those have no exit code.
        if string(record, "version").startswith(("0.", "1.")):  # these never state one
            was_blocked = bool(re.match(_BLOCKED, text))
        else:
            was_blocked = not text.startswith("Exit code ")
        return failure_event(base, tool, arguments, text, interrupted=was_blocked)
    return tool_event(base, tool, arguments, response if isinstance(response, dict) else text)
