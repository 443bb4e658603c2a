"""One suite over every transcript reader, on the transcripts recorded from its host."""

import json
import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hosts.samples import FIXTURES, mutated, well_formed
from sapwood.hosts.transcripts.lines import MAX_LINE_BYTES, Lines
from sapwood.hosts.transcripts.readers import events, host_of

TRANSCRIPTS = sorted((FIXTURES / "transcripts").iterdir())
every_transcript = pytest.mark.parametrize("path", TRANSCRIPTS, ids=lambda path: path.stem)
one_file_reused = settings(max_examples=200, suppress_health_check=list(HealthCheck))


def read(path, host=None):
    return list(events(host or host_of(path), Lines(path)))


def written(folder, records):
    (folder / "t.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder / "t.jsonl"


def records_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@every_transcript
def test_the_same_session_reads_the_same_from_every_host(path):
    lines = Lines(path)
    found = [
        event for event in events(host_of(path), lines) if event.type != "start" and event.command != "cat cart.py"
    ]
    prompt, passed, failed, created, changed, stop = found

    assert (host_of(path), lines.unknown) == (path.stem.partition("-")[0], 0)
    assert (prompt.text, stop.text) == ("Fix the failing test", "The total was off by one; I fixed it in cart.py.")
    assert (passed.command, passed.exit_code, failed.exit_code) == ("echo ok; echo note >&2", 0, 1)
    assert sorted(failed.output.splitlines()) == ["AssertionError: total is 3, expected 4", "collected 1 item"]
    assert created.edits[0].new.strip() == "TOTAL = 3"
    assert changed.edits == (("/home/dev/shop/cart.py", "TOTAL = 3", "TOTAL = 4"),)
    assert 1798177950 < prompt.at < failed.at < stop.at < 1798177970
    assert prompt.branch == ("master" if path.stem in ("claude", "copilot") else "")


@every_transcript
def test_lines_that_cannot_be_read_are_counted_and_the_rest_is_kept(path, tmp_path):
    first, rest = path.read_bytes().split(b"\n", 1)
    junk = [b"\xff\xfe", b"[1]", b'{"type": "novelty"}', b'{"half', b"[" * 200_000, b"[" + b"[]," * 600_000 + b"0]"]
    damaged = b"\xef\xbb\xbf" + b"\r\n".join([first, *junk, b"", rest])
    (tmp_path / "t.jsonl").write_bytes(damaged)
    lines = Lines(tmp_path / "t.jsonl")

    assert list(events(host_of(path), lines)) == read(path)
    assert (lines.unknown, lines.bytes_read) == (len(junk), len(damaged))


def test_a_line_over_the_limit_is_skipped_without_being_held(tmp_path):
    with open(tmp_path / "t.jsonl", "wb") as file:
        file.seek(8 * MAX_LINE_BYTES)
        file.write(b'\n{"next": 1}\n')
    lines = Lines(tmp_path / "t.jsonl")
    tracemalloc.start()
    records, peak = list(lines), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert (records, lines.unknown) == ([{"next": 1}], 1)
    assert peak < 3 * MAX_LINE_BYTES


def test_older_codex_transcripts_give_each_command_once(tmp_path):
    def line(kind, **payload):
        return {"timestamp": "2026-05-11T08:00:00Z", "type": kind, "payload": payload}

    def call(name, tool, arguments, output, *between):
        opening = line("response_item", type="function_call", call_id=name, name=tool, arguments=json.dumps(arguments))
        return [opening, *between, line("response_item", type="function_call_output", call_id=name, output=output)]

    def end(name, command):
        return line("event_msg", type="exec_command_end", call_id=name, command=["zsh", "-lc", command], exit_code=4)

    records = [
        line("session_meta", id="s", cwd="/shop", git={"branch": "topic"}),
        *call("a", "shell", {"command": ["ls", "a b"]}, json.dumps({"output": "no", "metadata": {"exit_code": 2}})),
        *call("b", "exec_command", {"cmd": "make", "workdir": "/shop/web"}, "Process exited with code 3\nOutput:\nno"),
        *call("c", "exec_command", {"cmd": "both"}, "Process exited with code 4\nOutput:\n", end("c", "both")),
        *call("d", "exec_command", {"cmd": "slow"}, "Process running with session ID 7\nOutput:\n"),
        end("d", "slow"),
    ]

    commands = [(event.command, event.exit_code, event.branch) for event in read(written(tmp_path, records))[1:]]

    assert commands == [
        ("ls 'a b'", 2, "topic"),
        ("cd web && make", 3, "topic"),
        ("both", 4, "topic"),
        ("slow", 4, "topic"),
    ]


def test_claude_calls_that_were_blocked_and_lines_copied_by_a_fork_teach_nothing(tmp_path):
    original = FIXTURES / "transcripts" / "claude.jsonl"
    (tmp_path / "blocked.jsonl").write_text(original.read_text().replace("Exit code 1", "A hook blocked this"))
    forked = [{**record, "forkedFrom": {"sessionId": "earlier"}} for record in records_of(original)]

    assert [event.interrupted for event in read(tmp_path / "blocked.jsonl") if event.command] == [False, True]
    assert read(written(tmp_path, forked)) == []


@pytest.mark.parametrize(
    "said, is_failure",
    [("make: *** No targets", True), ("Bash operation blocked by hook:", False), ("Permission to use Bash", False)],
)
def test_claude_before_version_2_states_no_exit_code(tmp_path, said, is_failure):
    text = (FIXTURES / "transcripts" / "claude.jsonl").read_text().replace("Exit code 1", said)
    records = [{**json.loads(line), "version": "1.0.83"} for line in text.splitlines()]

    failed = [event for event in read(written(tmp_path, records)) if event.command][-1]
    assert (failed.interrupted, failed.exit_code) == ((False, 1) if is_failure else (True, None))


@one_file_reused
@given(path=st.sampled_from(TRANSCRIPTS), data=st.data())
def test_a_damaged_transcript_gives_well_formed_events_in_order(path, data, tmp_path):
    found = read(written(tmp_path, data.draw(mutated(records_of(path)))), host_of(path))
    times = [event.at for event in found]

    assert all(well_formed(event) and event.id for event in found)
    assert times == sorted(set(times))


@one_file_reused
@given(path=st.sampled_from(TRANSCRIPTS), share=st.floats(0, 1))
def test_a_transcript_that_is_still_being_written_gives_the_start_of_the_whole(path, share, tmp_path):
    content = path.read_bytes()
    (tmp_path / "t.jsonl").write_bytes(content[: int(len(content) * share)])
    found = read(tmp_path / "t.jsonl", host_of(path))

    assert found == read(path)[: len(found)]
