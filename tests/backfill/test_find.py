"""The forms in which hosts keep their older transcripts."""

import gzip
import json
from pathlib import Path

import pytest
import zstandard

from hosts.samples import FIXTURES
from sapwood.backfill.find import find
from sapwood.hosts.transcripts.lines import Lines
from sapwood.hosts.transcripts.readers import events

CODEX = ".codex/sessions/2026/12/25/rollout-s.jsonl"
GEMINI = ".gemini/tmp/shop/chats/session-s.jsonl"


def keep(name, content):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def compressed(text):
    return CODEX + ".zst", zstandard.compress(text.encode())


def one_document(text):
    header, *records = map(json.loads, text.splitlines())
    messages = {record["id"]: record for record in records if "id" in record}
    return GEMINI.removesuffix("l"), json.dumps({**header, "messages": list(messages.values())}, indent=2).encode()


def summary(host, path):
    return [event._replace(at=0, id="") for event in events(host, Lines(path))]


@pytest.mark.parametrize(("host", "name", "older"), [("codex", CODEX, compressed), ("gemini", GEMINI, one_document)])
def test_an_older_form_is_found_and_reads_the_same(ws, host, name, older):
    text = (FIXTURES / "transcripts" / f"{host}.jsonl").read_text().replace("/home/dev/shop", str(ws.root))
    keep(".gemini/tmp/shop/.project_root", bytes(ws.root))
    path = keep(*older(text))

    for named in ([], [path], [path.parent]):
        assert [transcript.path for transcript in find(ws.place, named).transcripts] == [path]
    assert summary(host, path) == summary(host, keep(name, text.encode())) != []


def test_a_gzipped_transcript_is_read_when_named_and_a_damaged_one_is_explained(ws):
    text = (FIXTURES / "transcripts" / "claude.jsonl").read_bytes().replace(b"/home/dev/shop", bytes(ws.root))
    packed = gzip.compress(text)
    path = keep("old/whole.jsonl.gz", packed)
    for name, damaged in {"cut": packed[:40], "plain": text, "garbled": packed[:10] + b"\xff" * 40}.items():
        keep(f"old/{name}.jsonl.gz", damaged)

    found = find(ws.place, [path.parent])
    assert [transcript.path for transcript in found.transcripts] == [path]
    assert ["cannot be decompressed" in skipped for skipped in found.skipped] == [True] * 3
    assert summary("claude", path) == summary("claude", keep("plain.jsonl", text)) != []


def test_a_damaged_compressed_transcript_is_named_with_the_cause(ws):
    path = keep(CODEX + ".zst", b"not zstd at all")
    [skipped] = find(ws.place).skipped
    assert str(path) in skipped and "cannot be decompressed" in skipped
