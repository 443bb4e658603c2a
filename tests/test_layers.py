"""Imports point one way, and the hook's own way stays light."""

import ast
import subprocess
from pathlib import Path

import sapwood
from support import RELAY, keep_worker_down, teach_lesson

LAYERS = [
    "errors model version text paths files config redact secret_files clean",
    "store index embed hosts git projects spool client launch trace told outage",
    "api archive backfill branches capture demo docs erase facts health install "
    "learn learning recall team upkeep workspace",
    "cli mcp web __main__ __init__",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
SOURCE = Path(sapwood.__file__).parent


def imports(file):
    """What the file imports when it runs, at any depth. Imports for the type checker do not count."""
    pending = [ast.parse(file.read_text(encoding="utf-8"))]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            pending.extend(ast.iter_child_nodes(node))


def test_imports_point_downwards():
    upwards = []
    for file in SOURCE.rglob("*.py"):
        level = LEVEL[file.relative_to(SOURCE).parts[0].removesuffix(".py")]
        for name in imports(file):
            package, *parts = name.split(".")
            if package == "sapwood_worker" or (package == "sapwood" and parts and LEVEL.get(parts[0], 0) > level):
                upwards.append(f"{file.relative_to(SOURCE)} imports {name}")
    assert upwards == []


def test_a_hook_without_a_worker_imports_nothing_heavy(repo):
    error, fix = teach_lesson(repo)
    keep_worker_down()
    session = repo.session()
    failure = {"tool_name": "Bash", "tool_input": {"command": "npm test"}, "error": f"Exit code 1\n{error}"}
    for event, fields in (("SessionStart", {"source": "startup"}), ("PostToolUseFailure", failure)):
        command = [RELAY[0], "-X", "importtime", *RELAY[1:], "claude", event]
        done = subprocess.run(command, input=session.payload(event, **fields), capture_output=True)
        loaded = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
        assert fix in done.stdout.decode() and "sapwood.capture" in loaded
        assert not loaded & {"numpy", "chromadb", "onnxruntime", "tree_sitter", "dataclasses", "subprocess", "logging"}
