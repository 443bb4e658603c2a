"""Gemini CLI."""

from __future__ import annotations

from typing import Any

from sapwood.hosts.dialect import envelope, nested_reply
from sapwood.hosts.fields import Json, dig, exit_status, prose, string
from sapwood.hosts.prompts import prompt_event, without_tag
from sapwood.hosts.tools import command_event, edit_event, file_edit
from sapwood.model import Event

ANSWERED = frozenset({"SessionStart", "BeforeAgent", "AfterTool"})

# The lines that may follow a command's output, last first.
_TRAILER = ("Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ")


def parse(event_name: str, payload: Json) -> Event | None:
    base = envelope("gemini", payload)
    if not base.session:
        return None
    match event_name:
        case "SessionStart":
            return base._replace(text=string(payload, "source"))
        case "BeforeAgent":
            return prompt_event(base, string(payload, "prompt"))
        case "AfterTool":
            result, failed = prose(payload, "tool_response", "llmContent"), bool(dig(payload, "tool_response", "error"))
            return tool_event(base, string(payload, "tool_name"), payload.get("tool_input"), result, failed)
        case "AfterAgent":
            return base._replace(type="stop", text=string(payload, "prompt_response"))
    return None


def render(event_name: str, text: str, notice: str = "") -> str:
    return nested_reply(event_name, text, notice, ANSWERED)


def tool_event(base: Event, tool: str, arguments: Any, result: str, failed: bool) -> Event | None:
    """`failed` is the tool's own failure, which a command's non-zero exit is not."""
    if tool in ("write_file", "replace") and not failed:
        return edit_event(base, [file_edit(arguments, "file_path", "old_string", "new_string", "content")])
    if tool != "run_shell_command":
        return None
    output, exit_code = _outcome(result, failed)
    command, folder = string(arguments, "command"), string(arguments, "dir_path")
    return command_event(base, command, output, exit_code, interrupted=exit_code is None, folder=folder)


def _outcome(result: str, failed: bool) -> tuple[str, int | None]:
    """The output and exit code. A command that was cancelled, refused or left running gives a sentence instead."""
    text = without_tag(result, "hook_context").strip()
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if text.startswith("Output too large."):
        text = "Output: " + text.partition("\nOutput: ")[2]
    if not text.startswith("Output: "):
        return text, None
    trailer = {}
    for label in _TRAILER:
        rest, _, last = text.rpartition("\n")
        if last.startswith(label):
            text, trailer[label] = rest, exit_status(last.removeprefix(label))
    output = "" if text == "Output: (empty)" else text.removeprefix("Output: ")
    return output, trailer.get("Exit Code: ") or (None if failed or "Signal: " in trailer else 0)
