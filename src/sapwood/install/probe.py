"""Sending a harmless event through an installed hook command, and watching for it in the store."""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from sapwood import projects
from sapwood.model import PROBE_SESSION
from sapwood.store.database import connect, get_meta

HOOK_SECONDS = 10
ARRIVAL_SECONDS = 10

_SHELL_TOOLS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command", "cursor": "Shell"}


def hook_commands(hooks_file: Path) -> list[str]:
    """The shell commands in a host's hooks file. OpenCode's shim has one command for all its events."""
    text = hooks_file.read_text(encoding="utf-8")
    if hooks_file.suffix == ".js":
        relays = re.findall(r"^const RELAY = (.+)$", text, re.MULTILINE)
        return [shlex.join([*json.loads(relay), "opencode", "session.created"]) for relay in relays]
    commands: list[str] = []
    json.loads(
        text, object_hook=lambda fields: commands.extend(fields[key] for key in ("command", "bash") if key in fields)
    )
    return commands


def reaches_store(host: str, command: str, folder: Path) -> bool:
    """Run the command as the host would. The worker notes a probe's arrival and learns nothing from it."""
    session = PROBE_SESSION + os.urandom(8).hex()
    payload = json.dumps(_payload(host, session, str(folder))).encode()
    try:
        subprocess.run(command, shell=True, cwd=folder, input=payload, capture_output=True, timeout=HOOK_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    deadline = time.monotonic() + ARRIVAL_SECONDS
    with closing(connect(projects.locate(folder).project.database)) as db:
        while get_meta(db, "probe") != session:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
    return True


def _payload(host: str, session: str, cwd: str) -> dict[str, Any]:
    """One payload with the fields of every event of that host."""
    run = {"command": "true"}
    match host:
        case "copilot":
            return {"sessionId": session, "cwd": cwd, "prompt": "probe", "toolName": "bash", "toolArgs": run}
        case "opencode":
            return {"properties": {"sessionID": session}, "cwd": cwd}
        case "antigravity":
            call = {"name": "run_command", "args": {"CommandLine": "true"}}
            return {"conversationId": session, "workspacePaths": [cwd], "lastUserInput": "probe", "toolCall": call}
    return {
        "session_id": session,
        "cwd": cwd,
        "agent_id": "probe",
        "prompt": "probe",
        "tool_name": _SHELL_TOOLS[host],
        "tool_input": run,
        "file_path": "probe",
        "edits": [{}],
    }
