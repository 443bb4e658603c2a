"""The worker's socket: each request is read and answered on one thread.

An event loop would add a tenth of a Python start to every hook, and 7 MB.
"""

from __future__ import annotations

import os
import selectors
import signal
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from sapwood.errors import SapwoodError
from sapwood_worker import logs

MAX_REQUEST_BYTES = 2 << 20
TRANSFER_SECONDS = 5.0
MOST_THREADS = 128  # they start as needed, and most only wait
_BACKLOG = 256


class Listener:
    """Make it and run it on the main thread, which a signal then wakes."""

    def __init__(self, address: str, respond: Callable[[bytes], bytes]) -> None:
        self._respond = respond
        self._threads = ThreadPoolExecutor(MOST_THREADS, "request")
        self._open: set[socket.socket] = set()
        with suppress(FileNotFoundError):
            os.unlink(address)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(address)
        os.chmod(address, 0o600)
        self._socket.listen(_BACKLOG)
        self._woken, self._waker = socket.socketpair()
        for each in (self._socket, self._waker):
            each.setblocking(False)
        signal.set_wakeup_fd(self._waker.fileno())
        self._selector = selectors.DefaultSelector()
        for each in (self._socket, self._woken):
            self._selector.register(each, selectors.EVENT_READ)

    @property
    def is_busy(self) -> bool:
        return bool(self._open)

    def accept_for(self, seconds: float) -> None:
        """Returns early on a signal or after `wake`."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            for ready, _ in self._selector.select(left):
                if ready.fileobj is self._woken:
                    self._woken.recv(1 << 10)
                    return
                self._accept()

    def wake(self) -> None:
        self._waker.send(b"\0")

    def close(self) -> None:
        self._selector.close()
        self._socket.close()

    def _accept(self) -> None:
        try:
            connection, _ = self._socket.accept()
        except (BlockingIOError, ConnectionError):
            return
        except OSError as error:  # out of descriptors, until some requests have ended
            logs.failure("worker request", error)
            time.sleep(1)
            return
        self._open.add(connection)
        self._threads.submit(self._handle, connection)

    def _handle(self, connection: socket.socket) -> None:
        try:
            connection.settimeout(TRANSFER_SECONDS)
            connection.sendall(self._respond(_read(connection)))
        except (ConnectionError, TimeoutError):
            pass  # a hook that gave up has gone its own way
        except Exception as error:
            logs.failure("worker request", error)
        finally:
            connection.close()
            self._open.discard(connection)


def _read(connection: socket.socket) -> bytes:
    request = bytearray()
    while chunk := connection.recv(1 << 16):
        request += chunk
        if len(request) > MAX_REQUEST_BYTES:
            raise SapwoodError(f"A request was over the limit of {MAX_REQUEST_BYTES >> 20} MB.")
    return bytes(request)
