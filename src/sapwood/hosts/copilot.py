"""GitHub Copilot CLI. Its payloads are camelCase, or snake_case when the hook has Claude Code's name for the event."""

from __future__ import annotations

import json
from typing import Any

from sapwood.hosts.dialect import SUBAGENT
from sapwood.hosts.fields import Json, decoded, exit_status, string
from sapwood.hosts.prompts import prompt_event
from sapwood.hosts.tail import last_record
from sapwood.hosts.tools import command_event, edit_event, file_edit, patch_edits
from sapwood.model import Event

ANSWERED = frozenset({"sessionStart", "subagentStart", "userPromptSubmitted", "postToolUse"})


def parse(event_name: str, payload: Json) -> Event | None:
    session = string(payload, "sessionId") or string(payload, "session_id")
    base = Event("start", "copilot", session, string(payload, "cwd"))
    if not session:
        return None
    match event_name:
        case "sessionStart":
            return base._replace(text="resume" if payload.get("source") == "resume" else "startup")
        case "subagentStart":
            return base._replace(
                text=SUBAGENT, agent=string(payload, "agentId") or string(payload, "agentName") or SUBAGENT
            )
        case "userPromptSubmitted":
            return prompt_event(base, string(payload, "prompt"))
        case "postToolUse":
            return _tool_payload(base, payload)
        case "agentStop":
            reply = last_record(string(payload, "transcriptPath"), "assistant.message", _is_reply)
            return base._replace(type="stop", text=string(reply, "data", "content"))
    return None


def render(event_name: str, text: str, notice: str = "") -> str:
    """Copilot has no field for a notice to the user."""
    return json.dumps({"additionalContext": text}) if text and event_name in ANSWERED else ""


def tool_event(base: Event, tool: str, arguments: Any, result: str, succeeded: bool) -> Event | None:
    """`succeeded` is the tool's own success, which a command's non-zero exit also is."""
    match tool.lower():
        case "bash" | "powershell":
            output, exit_code = _outcome(result)
            command = string(decoded(arguments), "command")
            return command_event(base, command, output, exit_code, interrupted=exit_code is None)
        case "create" | "edit" if succeeded:
            return edit_event(base, [file_edit(decoded(arguments), "path", "old_str", "new_str", "file_text")])
        case "apply_patch" if succeeded:
            return edit_event(base, patch_edits(string(decoded(arguments), "input") or string(arguments)))
    return None


def _tool_payload(base: Event, payload: Json) -> Event | None:
    tool = string(payload, "toolName") or string(payload, "tool_name")
    result = string(payload, "toolResult", "textResultForLlm") or string(payload, "tool_result", "text_result_for_llm")
    outcome = string(payload, "toolResult", "resultType") or string(payload, "tool_result", "result_type")
    return tool_event(base, tool, payload.get("toolArgs", payload.get("tool_input")), result, outcome == "success")


def _outcome(result: str) -> tuple[str, int | None]:
    """Split at the closing `<shellId: 1 completed with exit code 2>`. A transcript has injected text after it."""
    before, marker, after = result.rpartition(" with exit code ")
    exit_code = exit_status(after.partition(">")[0]) if marker else None
    output, bracket, label = before.rpartition("<")
    if exit_code is None or not bracket or not label.startswith(("shellId: ", "exited")):
        return result, None
    return output.removesuffix("\n"), exit_code


def _is_reply(record: Json) -> bool:
    return record.get("type") == "assistant.message"
