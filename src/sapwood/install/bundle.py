"""Filling in a host's plugin folder with the paths of this installation."""

from __future__ import annotations

import json
import shlex
import sys
from pathlib import Path
from typing import Any

import sapwood_hooks
from sapwood.errors import InvalidInput
from sapwood.files import write_atomic
from sapwood.hosts.registry import known

SKILL = "skills/sapwood/SKILL.md"

_LAUNCHER = "launch.sh"
# Claude Code's template is also the marketplace's plugin, so it has a working launcher in place of the placeholder.
_RELAY_PLACEHOLDERS = ("{{relay}}", f'sh "${{CLAUDE_PLUGIN_ROOT}}/{_LAUNCHER}"')


def relay_command() -> list[str]:
    """How a hook starts: isolated from the repository and the environment, and without the cost of `site`."""
    return [sys.executable, "-I", "-S", str(Path(sapwood_hooks.__file__).with_name("relay.py"))]


def mcp_command() -> list[str]:
    return [sys.executable, "-I", "-m", "sapwood", "mcp"]


def bundle_files(host: str) -> dict[str, bytes]:
    """The plugin's files by relative path. They hold no release number, so an upgrade need not change them."""
    templates = _templates()
    folder = templates / known(host)
    files = {
        path.relative_to(folder).as_posix(): _fill(path).encode("utf-8", "surrogateescape")
        for path in sorted(folder.rglob("*"))
        if path.suffix in (".json", ".js")
    }
    # The skill marks a folder as ours, so it is written first.
    return {SKILL: (templates / "claude" / SKILL).read_bytes(), **files}


def changed_files(files: dict[str, bytes], folder: Path) -> list[str]:
    return [name for name in files if not (folder / name).is_file() or (folder / name).read_bytes() != files[name]]


def write_files(files: dict[str, bytes], folder: Path) -> None:
    """Write those that differ and leave the rest untouched."""
    for name in changed_files(files, folder):
        write_atomic(folder / name, files[name])


def write_bundle(host: str, folder: Path) -> list[str]:
    """Write a ready plugin, without replacing any file that is not ours. Returns its files."""
    files = bundle_files(host)
    if folder.exists() and not folder.is_dir():
        raise InvalidInput(f"{folder} is a file. Name a folder for the plugin.")
    if folder.resolve().is_relative_to(_templates().resolve()):
        raise InvalidInput(f"{folder} holds Sapwood's own templates. Name another folder.")
    taken = [name for name in changed_files(files, folder) if (folder / name).exists()]
    if taken and not (folder / SKILL).exists():
        raise InvalidInput(f"{folder / taken[0]} exists and is not Sapwood's. Name a new or empty folder.")
    write_files(files, folder)
    return sorted(files)


def _templates() -> Path:
    packages = Path(__file__).parents[2]
    in_wheel = packages / "sapwood_bundles"
    return in_wheel if in_wheel.is_dir() else packages.parent / "bundles"


def _fill(template: Path) -> str:
    text = template.read_text(encoding="utf-8")
    if template.suffix == ".js":
        return text.replace('["{{relay}}"]', json.dumps(relay_command())).replace(
            '["{{mcp}}"]', json.dumps(mcp_command())
        )
    return json.dumps(json.loads(text, object_hook=_fill_object), indent=2, ensure_ascii=False) + "\n"


def _fill_object(fields: dict[str, Any]) -> dict[str, Any]:
    if fields.get("args", [""])[-1] == "mcp":
        program, *arguments = mcp_command()
        return {**fields, "command": program, "args": arguments}
    for key, value in fields.items():
        for placeholder in _RELAY_PLACEHOLDERS:
            if isinstance(value, str) and value.startswith(placeholder):
                fields[key] = shlex.join(relay_command()) + value.removeprefix(placeholder)
    return fields
