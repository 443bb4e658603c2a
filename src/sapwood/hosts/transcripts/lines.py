"""Reading a transcript's records in bounded memory."""

from __future__ import annotations

import errno
import gzip
import io
import json
import zlib
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import orjson
import zstandard

from sapwood.hosts.fields import Json, array, parse_time, string

MAX_LINE_BYTES = 16 * 1024 * 1024
MAX_DOCUMENT_BYTES = 64 * 1024 * 1024
MAX_LINE_BRACKETS = 500_000
MAX_OPEN_CALLS = 200
_DECODER = json.JSONDecoder(strict=False)


class Lines:
    """A transcript's records. It counts the lines that cannot be read, and a reader adds those it does not know."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unknown = 0
        self.bytes_read = 0
        self.is_skipped: Callable[[bytes], bool] | None = None  # tells the lines that a reader has no use for
        self._at = 0.0
        self._stamps: deque[str] = deque(maxlen=50)  # not read yet, since most records give no event

    @property
    def at(self) -> float:
        """The time of the latest record that had a believable one."""
        self._at = next(filter(None, map(parse_time, reversed(self._stamps))), self._at)
        self._stamps.clear()
        return self._at

    def __iter__(self) -> Iterator[Json]:
        with self.path.open("rb", buffering=1 << 20) as file:
            is_document = self.path.suffix == ".json"
            for record in _document_records(file) if is_document else _line_records(file, self.is_skipped):
                self.bytes_read = file.tell()
                if record is None:
                    self.unknown += 1
                else:
                    if stamp := string(record, "timestamp") or string(record, "startTime"):
                        self._stamps.append(stamp)
                    yield record
            self.bytes_read = file.tell()


class OpenCalls(OrderedDict[str, tuple[str, Any]]):
    """The name and arguments of each tool call that awaits its result. One that never gets it is dropped in time."""

    def open(self, call: str, tool: str, arguments: Any) -> None:
        self[call] = (tool, arguments)
        if len(self) > MAX_OPEN_CALLS:
            self.popitem(last=False)

    def close(self, call: str) -> tuple[str, Any]:
        return self.pop(call, ("", None))


def _line_records(file: BinaryIO, is_skipped: Callable[[bytes], bool] | None = None) -> Iterator[Json | None]:
    """Codex can compress its older transcripts, and people gzip those that they keep."""
    if file.name.endswith(".zst"):
        file = io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file, closefd=False))
    elif file.name.endswith(".gz"):
        file = io.BufferedReader(gzip.GzipFile(fileobj=file))
    try:
        while line := file.readline(MAX_LINE_BYTES):
            _skip_rest(line, file)
            if not (line.isspace() or (is_skipped and is_skipped(line))):
                yield _parse(line) if len(line) < MAX_LINE_BYTES else None
    except (zstandard.ZstdError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise OSError(errno.EIO, f"cannot be decompressed ({error})") from error


def _document_records(file: BinaryIO) -> Iterator[Json | None]:
    """Gemini's older form: one object, with the header's fields and a list of the messages."""
    text = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(text) > MAX_DOCUMENT_BYTES:
        raise OSError(errno.EFBIG, f"is over the limit of {MAX_DOCUMENT_BYTES >> 20} MB for a .json transcript")
    document = _parse(text)
    if document is None:  # it may be JSON Lines under another name
        file.seek(0)
        yield from _line_records(file)
        return
    yield document
    yield from (message if isinstance(message, dict) else None for message in array(document, "messages"))


def _skip_rest(line: bytes, file: BinaryIO) -> None:
    while line and not line.endswith(b"\n"):
        line = file.readline(1024 * 1024)


def _parse(line: bytes) -> Json | None:
    if len(line) > MAX_LINE_BRACKETS and line.count(b"[") + line.count(b"{") > MAX_LINE_BRACKETS:
        return None
    try:
        record = orjson.loads(line)
    except ValueError:
        record = _parse_leniently(line)
    return record if isinstance(record, dict) else None


def _parse_leniently(line: bytes) -> object:
    """Hosts write lone surrogates where they cut a text, which the quick parser refuses."""
    try:
        return _DECODER.decode(line.decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
