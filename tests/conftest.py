"""Every test gets a throwaway user: its own HOME, data folder and git identity."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from lock_guard import no_git_under_the_write_lock  # noqa: F401
from sapwood import paths
from sapwood.runtime import client
from sapwood.workspace import open_workspace
from support import Repo

# The model is downloaded once, to the real user's hub cache.
os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))

# Every run draws the same examples, and none fails for being slow on a busy machine.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a worker or a host."""
    return (yield) + 1


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """The data folder. Search is by keyword unless a test asks for `with_model`. A worker left running is stopped."""
    user = tmp_path_factory.mktemp("user").resolve()
    data = user / "sapwood"
    for name in [
        name
        for name in os.environ
        if name.startswith(("XDG_", "GIT_", "CLAUDE", "CODEX", "GEMINI", "COPILOT", "OPENCODE"))
    ]:
        if name != "GIT_SSL_CAINFO":
            monkeypatch.delenv(name)
    monkeypatch.setenv("COLUMNS", "")  # readline exports it behind the back of os.environ
    monkeypatch.delenv("COLUMNS")
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("SAPWOOD_HOME", str(data))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (user / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
    data.mkdir(mode=0o700)
    paths.config_file().write_text("[model]\nenabled = false\n")
    paths.config_file().chmod(0o600)
    yield data
    monkeypatch.setenv("SAPWOOD_HOME", str(data))
    client.stop_worker()


@pytest.fixture
def with_model(home):
    """Use the real embedding model and Chroma."""
    paths.config_file().write_text("")


@pytest.fixture
def repo(tmp_path):
    """A real repository on `main`, with one commit."""
    return Repo.create(tmp_path / "shop")


@pytest.fixture
def ws(repo):
    with open_workspace(repo.root) as workspace:
        yield workspace
