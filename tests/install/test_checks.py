"""What `doctor` says about installed hooks."""

import sys

import pytest

from sapwood.install import probe
from sapwood.install.checks import check_hosts
from sapwood.install.targets import target

pytestmark = pytest.mark.usefixtures("bare_path")


def test_a_probe_goes_through_every_hook_and_leaves_no_memory(repo, ws):
    hosts = ["gemini", "opencode", "cursor", "antigravity"]
    repo.cli("install", *hosts)

    assert [(check.name, check.state) for check in check_hosts(repo.root)] == [(host, "ok") for host in hosts]
    assert repo.json("list") == [] and ws.db.execute("SELECT * FROM sessions").fetchall() == []


def test_no_host_is_no_fault(repo):
    assert [check.state for check in check_hosts(repo.root)] == ["note"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (sys.executable, "/gone/python", "/gone/python, which is gone"),
        ("gemini AfterAgent", "gemini Renamed", "did not reach the store"),
        ("{", "", "Cannot read"),
    ],
)
def test_one_broken_hook_is_a_fault_that_its_remedy_mends(repo, monkeypatch, old, new, said):
    repo.cli("install", "gemini")
    hooks = target("gemini").folder / "hooks/hooks.json"
    hooks.write_text(hooks.read_text().replace(old, new))
    monkeypatch.setattr(probe, "ARRIVAL_SECONDS", 3)

    [check] = check_hosts(repo.root)
    assert check.state == "fault" and said in check.detail and "sapwood install gemini" in check.remedy

    repo.cli("install", "gemini")
    assert repo.run("doctor").returncode == 0
