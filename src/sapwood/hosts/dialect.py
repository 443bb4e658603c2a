"""What several hosts have in common. Claude Code, Codex and Gemini CLI share an envelope and a reply."""

from __future__ import annotations

import json
from typing import Any

from sapwood.hosts.fields import Json, string
from sapwood.model import Event

SUBAGENT = "subagent"  # the source of a subagent's start


def envelope(host: str, payload: Json) -> Event:
    """What every payload says, as a start event for the adapter to refine."""
    return Event(
        type="start",
        host=host,
        session=string(payload, "session_id"),
        cwd=string(payload, "cwd"),
        id=string(payload, "tool_use_id"),
        agent=string(payload, "agent_id"),
    )


def nested_reply(event_name: str, text: str, notice: str, answered: frozenset[str]) -> str:
    """Only keys that all three know, as Codex rejects any other. A reply to a stop would restart the agent."""
    if event_name not in answered:
        return ""
    reply: dict[str, Any] = {"systemMessage": notice} if notice else {}
    if text:
        reply["hookSpecificOutput"] = {"hookEventName": event_name, "additionalContext": text}
    return json.dumps(reply) if reply else ""


def with_notice(text: str, notice: str) -> str:
    """For a host whose hooks cannot address the user: the model is asked to pass the notice on."""
    return f"{text}\n\nPlease tell the user: {notice}".lstrip() if notice else text
