"""Reading a call that is about to run, and refusing it. Nothing here allows a call, which would skip the user's prompt.

Cursor and Antigravity have no such hook from us: on both, a reply that the host does not accept blocks the call.
"""

import json
from collections.abc import Iterator

from sapwood.hosts.fields import Json, decoded
from sapwood.hosts.registry import adapter
from sapwood.hosts.tools import edit_event
from sapwood.model import Edit, Event
from sapwood.shell.patches import UNQUOTED, moved_away

# Each host's events before and after a tool.
_EVENTS = {
    "claude": ("PreToolUse", "PostToolUse"),
    "codex": ("PreToolUse", "PostToolUse"),
    "gemini": ("BeforeTool", "AfterTool"),
    "copilot": ("preToolUse", "postToolUse"),
    "opencode": ("tool.execute.before", "tool.execute.after"),
}
_AS_IF_DONE = {"transcript_path": "", "toolResult": {"resultType": "success"}}


def is_before_tool(host: str, event_name: str) -> bool:
    return host in _EVENTS and event_name == _EVENTS[host][0]


def planned(host: str, payload: Json) -> Event | None:
    """The command or edit that the call would be."""
    event = adapter(host).parse(_EVENTS[host][1], {**payload, **_AS_IF_DONE})
    if event is None or not event.edits:
        return event
    moved = [Edit(name, UNQUOTED, "") for patch in _patches(payload) for name in moved_away(patch)]
    return edit_event(event, [*event.edits, *moved])


def _patches(value: object) -> Iterator[str]:
    """Each host has its own place for a patch. Its edits name a renamed file only as it will be called."""
    if isinstance(value, str) and value.lstrip().startswith("*** Begin Patch"):
        yield value
    for inner in decoded(value).values():
        yield from _patches(inner)


def no_objection(payload: Json) -> str:
    """Cursor runs Claude Code's plugins too, and wants JSON from a hook that could block."""
    return "{}" if "cursor_version" in payload else ""


def refusal(host: str, reason: str) -> str:
    denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    match host:
        case "gemini" | "opencode":
            return json.dumps({"decision": "deny", "reason": reason})
        case "copilot":
            return json.dumps(denial)
    return json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}})
