"""Downloading a model in a child process, which can be ended when the network stalls."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe

from sapwood import paths
from sapwood.embed.files import HubModel, hub_cache
from sapwood.files import private_dir, try_lock

STALL_SECONDS = 20.0


@contextmanager
def sole_downloader(progress: Callable[[int, int], None] | None) -> Iterator[None]:
    """Wait for any other process's download, showing its progress, which it writes into the lock file."""
    file = paths.run_dir() / "model.lock"
    while (lock := try_lock(file)) is None:
        with suppress(ValueError):
            done, total = map(int, file.read_text().split())
            if progress:
                progress(done, total)
        time.sleep(0.1)
    try:
        yield
    finally:
        os.ftruncate(lock, 0)
        os.close(lock)


def download(model: HubModel, progress: Callable[[int, int], None] | None) -> str:
    """Fetch the model into the hub's cache. Returns why it stopped, for a caller that then finds no model."""
    ours, theirs = Pipe()
    command = [sys.executable, "-m", "sapwood.embed.fetcher", str(theirs.fileno()), *model, str(hub_cache())]
    with ours, theirs:
        child = subprocess.Popen(
            command,
            # Plain HTTP reports progress steadily, which is how a stall is told from a slow line.
            env={**os.environ, "HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"},
            cwd=private_dir(paths.run_dir()),
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        theirs.close()
        try:
            return _follow(ours, progress)
        finally:
            child.kill()
            child.wait()


def _follow(child: Connection, progress: Callable[[int, int], None] | None) -> str:
    while child.poll(STALL_SECONDS):
        try:
            message = json.loads(child.recv_bytes())
        except EOFError:
            return "the download ended early"
        if isinstance(message, str):
            return message
        (paths.run_dir() / "model.lock").write_text(" ".join(map(str, message)))
        if progress:
            progress(*message)
    return f"nothing arrived for {STALL_SECONDS:.0f} seconds"
