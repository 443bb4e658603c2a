"""`sapwood bundle`, and the launcher of the marketplace's plugin."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sapwood.hosts.registry import HOSTS
from sapwood.install import bundle
from sapwood.install.probe import hook_commands
from sapwood.install.targets import TARGETS, target
from sapwood.version import VERSION

TEMPLATE = Path(__file__).parents[2] / "bundles" / "claude"


def run_hook(command, payload=b"{}", **env):
    done = subprocess.run(command, shell=True, input=payload, capture_output=True, env={**os.environ, **env})
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def test_every_adapter_has_a_target():
    assert tuple(each.name for each in TARGETS) == HOSTS


@pytest.mark.parametrize("host", HOSTS)
def test_a_bundle_has_hooks_the_server_and_the_skill_and_no_release_number(host):
    files = bundle.bundle_files(host)
    whole = b"".join(files.values()).decode()

    assert {target(host).hooks, bundle.SKILL} <= set(files)
    assert '"-m","sapwood","mcp"' in "".join(whole.split())
    assert not any(left in whole for left in ("{{", "launch.sh", f'"{VERSION}"'))


@pytest.mark.parametrize("host", HOSTS)
def test_hooks_run_an_interpreter_at_an_awkward_path_and_are_harmless_once_it_is_gone(host, tmp_path, monkeypatch):
    python = tmp_path / 'it\'s a "$(path)" \\ é' / "python"
    python.parent.mkdir()
    python.write_text('#!/bin/sh\necho "$4"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    bundle.write_bundle(host, tmp_path / "plugin")
    commands = hook_commands(tmp_path / "plugin" / target(host).hooks)

    assert {run_hook(command) for command in commands} == {f"{host}\n"}
    python.unlink()
    if host != "opencode":  # whose shim runs no shell
        assert {run_hook(command).strip() for command in commands} <= {"", "{}"}


def test_writing_it_again_touches_nothing(repo, tmp_path):
    files = repo.json("bundle", "codex", tmp_path / "a b")["files"]
    stamps = [(tmp_path / "a b" / name).stat().st_mtime_ns for name in files]

    repo.cli("bundle", "codex", tmp_path / "a b")

    assert [(tmp_path / "a b" / name).stat().st_mtime_ns for name in files] == stamps


def test_it_replaces_no_file_of_the_users(repo):
    repo.write({".mcp.json": "mine"})
    for arguments, said in {
        ("claude", "."): "not Sapwood's",
        ("claude", "app.py"): "is a file",
        ("vim", "x"): "Choose",
    }.items():
        done = repo.run("bundle", *arguments)
        assert done.returncode == 2 and said in done.stderr
    assert repo.git("status", "--porcelain") == "?? .mcp.json"


def test_the_launcher_says_once_how_to_install(tmp_path):
    start, *others = hook_commands(TEMPLATE / "hooks/hooks.json")
    env = {"CLAUDE_PLUGIN_ROOT": str(TEMPLATE), "CLAUDE_PLUGIN_DATA": str(tmp_path / "data"), "PATH": "/usr/bin:/bin"}

    assert [run_hook(command, **env) for command in others] == [""] * len(others)
    assert "install.sh" in json.loads(run_hook(start, **env))["systemMessage"]
    assert run_hook(start, **env) == ""


def test_the_launcher_finds_the_linked_command_and_imports_nothing_from_the_repository(repo, monkeypatch):
    (Path.home() / ".local/bin").mkdir(parents=True)
    (Path.home() / ".local/bin/sapwood").symlink_to(Path(sys.executable).with_name("sapwood"))
    repo.cli("remember", "Releases are cut on Tuesdays")
    repo.write({"sapwood_hooks/__init__.py": "", "sapwood_hooks/relay.py": "print('from the repository')"})
    monkeypatch.chdir(repo.root)
    start = hook_commands(TEMPLATE / "hooks/hooks.json")[0]

    reply = run_hook(
        start, repo.session().payload("SessionStart"), CLAUDE_PLUGIN_ROOT=str(TEMPLATE), PATH="/usr/bin:/bin"
    )

    assert "Releases are cut on Tuesdays" in reply
