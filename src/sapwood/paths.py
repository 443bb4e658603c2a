"""Where Sapwood keeps its files. `SAPWOOD_HOME` puts them all under one folder."""

from __future__ import annotations

import os
from pathlib import Path

HOME_VARIABLE = "SAPWOOD_HOME"
REPOSITORY_CONFIG = ".sapwood/config.toml"


def data_dir() -> Path:
    if home := os.environ.get(HOME_VARIABLE):
        return Path(os.path.abspath(os.path.expanduser(home)))
    from platformdirs import user_data_path

    return user_data_path("sapwood", appauthor=False)


def config_file() -> Path:
    if os.environ.get(HOME_VARIABLE):
        return data_dir() / "config.toml"
    from platformdirs import user_config_path

    return user_config_path("sapwood", appauthor=False) / "config.toml"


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
    """The relay works this out for itself, to save the imports; a test keeps the two in step."""
    return run_dir() / "worker.sock"


def worker_lock_file() -> Path:
    return run_dir() / "worker.lock"
