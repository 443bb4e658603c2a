"""Imports point one way, and the hook's own way stays light."""

import ast
import re
import subprocess
from graphlib import TopologicalSorter
from pathlib import Path

import sapwood
from support import RELAY, keep_worker_down, teach_lesson

# Each imports only from those after it.
ORDER = """
    __main__ __init__ cli web mcp health manage team archive backfill erase capture stops history recall learn docs
    workspace api install branches index embed runtime projects facts redact store hosts lessons shell
    git config files text paths model errors version
""".split()  # noqa: SIM905
MOST_LOOSE_MODULES = 12
SOURCE = Path(sapwood.__file__).parent
MODULES = {".".join(file.relative_to(SOURCE).with_suffix("").parts): file for file in SOURCE.rglob("*.py")}


def imports(file):
    """What the file imports, at any depth, for the type checker too."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def own_imports(module):
    return {name.removeprefix("sapwood.") for name in imports(MODULES[module]) if name.startswith("sapwood.")}


def level(module):
    return ORDER.index(module.partition(".")[0])


def test_imports_point_downwards():
    assert [(module, name) for module in MODULES for name in own_imports(module) if level(name) < level(module)] == []
    assert [module for module, file in MODULES.items() if any("sapwood_worker" in name for name in imports(file))] == []


def test_no_files_import_each_other_in_a_circle():
    graph = {module: own_imports(module) & MODULES.keys() for module in MODULES}
    assert set(TopologicalSorter(graph).static_order()) == MODULES.keys()


def test_only_the_store_has_sql_on_its_own_tables():
    sql = re.compile(r"\b(?:FROM|JOIN|INTO|UPDATE(?: OR \w+)?) (?:main\.)?(?:versions|branches|contents)\b")
    root = Path(__file__).parents[1]
    files = [file for part in ("src", "worker", "hooks") for file in (root / part).rglob("*.py")]
    assert {file.parent.name for file in files if sql.search(file.read_text(encoding="utf-8"))} == {"store"}


def test_few_modules_stand_outside_a_package():
    assert len(list(SOURCE.glob("*.py"))) <= MOST_LOOSE_MODULES


def test_the_architecture_page_gives_the_same_order():
    page = (Path(__file__).parents[1] / "docs/architecture.md").read_text(encoding="utf-8")
    table = page.partition("## Packages")[2].partition("\n## ")[0]
    assert re.findall(r"(?m)^\| `(\w+)` \|", table) == ORDER[2:]


def test_a_hook_without_a_worker_imports_nothing_heavy(repo):
    error, fix = teach_lesson(repo)
    keep_worker_down()
    session = repo.session()
    failure = {"tool_name": "Bash", "tool_input": {"command": "npm test"}, "error": f"Exit code 1\n{error}"}
    for event, fields in (("SessionStart", {"source": "clear"}), ("PostToolUseFailure", failure)):
        command = [RELAY[0], "-X", "importtime", *RELAY[1:], "claude", event]
        done = subprocess.run(command, input=session.payload(event, **fields), capture_output=True)
        loaded = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
        assert fix in done.stdout.decode() and "sapwood.capture.hook" in loaded
        assert not loaded & {"numpy", "chromadb", "onnxruntime", "tree_sitter", "dataclasses", "subprocess", "logging"}
        assert not loaded & {"hashlib", "typer", "platformdirs"}


def test_an_idle_worker_holds_no_large_library():
    code = "import sys, sapwood_worker.server, sapwood.cli.in_worker; print(*sys.modules)"
    loaded = set(subprocess.check_output([RELAY[0], "-c", code], text=True).split())
    assert "sapwood.store.tables" in loaded and not loaded & {"pydantic", "rich", "typer", "chromadb", "onnxruntime"}
