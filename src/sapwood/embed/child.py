"""The embedder's process. Queries and bulk work come on separate channels, so a query never waits for a batch.

A request is JSON: a string on the query channel, a list of strings on the other. The answer is little-endian float32.
Each channel first gets one JSON message: the model's baseline once it has loaded, or else the reason why it has not.
"""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

from sapwood.embed.embedder import Embedder, usable_cores
from sapwood.embed.recipe import Recipe
from sapwood.errors import ModelUnavailable

_BULK_NICENESS = 10


def _serve(channel: Connection, baseline: float, answer: Callable[[Any], bytes]) -> None:
    """Any end of either channel ends the process; the kernel closes them even when the parent is killed."""
    try:
        channel.send_bytes(json.dumps(baseline).encode())
        while True:
            channel.send_bytes(answer(json.loads(channel.recv_bytes())))
    finally:
        os._exit(0)


def _bulk_pool() -> ThreadPoolExecutor:
    if sys.platform == "linux":  # where niceness belongs to the thread
        return ThreadPoolExecutor(usable_cores(), initializer=os.nice, initargs=(_BULK_NICENESS,))
    return ThreadPoolExecutor(max(usable_cores() - 1, 1))


def main() -> None:
    queries, batches = Connection(int(sys.argv[1])), Connection(int(sys.argv[2]))
    try:
        embedder = Embedder(Recipe(*json.loads(sys.argv[3])))
    except ModelUnavailable as error:
        for channel in (queries, batches):
            channel.send_bytes(json.dumps(str(error)).encode())
        return
    pool, baseline = _bulk_pool(), embedder.baseline()

    def embed_batch(texts: list[str]) -> bytes:
        # The longest go first, so that the cores finish together.
        jobs = {text: pool.submit(embedder.passage, text) for text in sorted(set(texts), key=len, reverse=True)}
        return b"".join(jobs[text].result().tobytes() for text in texts)

    threading.Thread(target=_serve, args=(batches, baseline, embed_batch), daemon=True).start()
    _serve(queries, baseline, lambda text: embedder.query(text).tobytes())


if __name__ == "__main__":
    main()
