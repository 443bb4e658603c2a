"""The download process. It sends `[bytes so far, bytes in all]` as it goes, and a message if it fails."""

from __future__ import annotations

import io
import json
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from huggingface_hub import HfApi, constants, hf_hub_download
from huggingface_hub.utils.tqdm import tqdm

from sapwood.embed.files import DEFAULT_NAME, SETTINGS_FILES, TOKENIZER, HubModel, choose_weights
from sapwood.text import one_line

_DEFAULT_FILES = ("config.json", "tokenizer_config.json", TOKENIZER, "onnx/model_quantized.onnx")


def fetch(model: HubModel, cache: str, send: Callable[[Any], None]) -> None:
    class Reporter(tqdm):
        def __init__(self, **options: Any) -> None:
            self.done, self.size = options.get("initial") or 0, options.get("total") or 0
            super().__init__(file=io.StringIO(), disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.done += int(n or 0)
            send([self.done, self.size])

    constants.DOWNLOAD_CHUNK_SIZE = 64 * 1024  # by default, progress comes only every 10 MB
    for file in _wanted(model):
        hf_hub_download(model.name, file, revision=model.revision, cache_dir=cache, tqdm_class=Reporter)


def _wanted(model: HubModel) -> list[str]:
    """The weights come last, so that a model whose weights are there is complete."""
    if model.name == DEFAULT_NAME:
        return list(_DEFAULT_FILES)
    offered = [file.rfilename for file in HfApi().model_info(model.name, revision=model.revision).siblings or []]
    weights = choose_weights(offered)
    if weights is None or TOKENIZER not in offered:
        raise ValueError(f"it has no .onnx file with a {TOKENIZER}; set `model.name` to an ONNX export of it")
    external_data = [name for name in offered if name.startswith(weights) and name != weights]
    return [*(name for name in SETTINGS_FILES if name in offered), TOKENIZER, *external_data, weights]


def _exit_with_parent(parent: Connection) -> None:
    with suppress(EOFError, OSError):
        parent.recv_bytes()
    os._exit(1)


def main() -> None:
    descriptor, name, revision, cache = sys.argv[1:]
    parent = Connection(int(descriptor))
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()

    def send(message: Any) -> None:
        parent.send_bytes(json.dumps(message).encode())

    class GiveUp(logging.Handler):
        """The library retries a dead network for half a minute, which a waiting command cannot afford."""

        def emit(self, record: logging.LogRecord) -> None:
            if "thrown while requesting" in record.getMessage():
                send(one_line(record.getMessage(), 200))

    logging.getLogger("huggingface_hub").addHandler(GiveUp())
    try:
        fetch(HubModel(name, revision), cache, send)
    except Exception as error:  # the process's boundary: whatever went wrong is the parent's to report
        send(one_line(str(error) or type(error).__name__, 200).rstrip("."))


if __name__ == "__main__":
    main()
