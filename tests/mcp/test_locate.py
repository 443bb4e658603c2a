import subprocess
import sys
from pathlib import Path

import pytest

from sapwood.mcp.locate import find_folder
from sapwood.runtime import active_worktree


@pytest.fixture
def elsewhere(tmp_path):
    """Another project, in which a session was active last."""
    (tmp_path / "elsewhere").mkdir()
    active_worktree.note(tmp_path / "elsewhere")
    return tmp_path / "elsewhere"


def test_a_project_that_it_was_started_in_comes_first(repo, elsewhere, monkeypatch):
    repo.write({".claude-plugin/plugin.json": '{"name": "another-plugin"}'})
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(elsewhere))
    monkeypatch.chdir(repo.root)
    assert find_folder([elsewhere]) == repo.root


def test_started_at_home_it_takes_the_hosts_variable(repo, elsewhere, monkeypatch):
    monkeypatch.chdir(Path.home())
    assert find_folder([]) == elsewhere
    monkeypatch.setenv("GEMINI_PROJECT_DIR", str(repo.root))
    assert find_folder([]) == repo.root


def test_a_new_plain_folder_with_files_is_a_project(tmp_path, elsewhere, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_folder([]) == tmp_path.resolve()


def test_the_hosts_own_folder_beats_the_last_active_project(ws, elsewhere, monkeypatch):
    monkeypatch.chdir(ws.root)
    ask = [sys.executable, "-c", "from sapwood.mcp.locate import find_folder; print(find_folder([]))"]
    assert subprocess.check_output(ask, cwd="/", text=True).strip() == str(ws.root)
