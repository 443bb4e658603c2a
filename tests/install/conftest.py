import shutil

import pytest


@pytest.fixture
def bare_path(tmp_path, monkeypatch):
    """A PATH with git and no agent host. Returns its folder."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder
