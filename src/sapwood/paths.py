"""Where Sapwood keeps its files. `SAPWOOD_HOME` puts them all under one folder."""

from __future__ import annotations

import os
from pathlib import Path

HOME_VARIABLE = "SAPWOOD_HOME"
REPOSITORY_CONFIG = ".sapwood/config.toml"

# A hook fills these in, since importing platformdirs takes as long as starting Python. A test keeps the two in step.
known_folders: dict[str, str] = {}


def data_dir() -> Path:
    if home := os.environ.get(HOME_VARIABLE):
        return Path(os.path.abspath(os.path.expanduser(home)))
    return _platform_folder("user_data_dir")


def config_file() -> Path:
    if os.environ.get(HOME_VARIABLE):
        return data_dir() / "config.toml"
    return _platform_folder("user_config_dir") / "config.toml"


def projects_dir() -> Path:
    return data_dir() / "projects"


def queue_dir() -> Path:
    return data_dir() / "queue"


def set_aside_dir() -> Path:
    return data_dir() / "set-aside"


def run_dir() -> Path:
    return data_dir() / "run"


def logs_dir() -> Path:
    return data_dir() / "logs"


def socket_file() -> Path:
    return run_dir() / "worker.sock"


def worker_lock_file() -> Path:
    return run_dir() / "worker.lock"


def _platform_folder(which: str) -> Path:
    if which in known_folders:
        return Path(known_folders[which])
    import platformdirs

    return Path(getattr(platformdirs, which)("sapwood", appauthor=False))
