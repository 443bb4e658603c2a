"""A search is answered by the worker, in the very words that the command line would print."""

import os
import pty
import subprocess
import sys

import pytest
import typer

from sapwood import paths, projects
from sapwood.cli import in_worker
from sapwood.cli.main import app
from sapwood.runtime import client
from support import SAPWOOD, Repo

WHOLE_COMMAND = [sys.executable, "-I", "-c", "from sapwood.cli.main import main; main()"]


@pytest.fixture
def shop(repo):
    repo.cli("remember", "Invoices are rounded in the ledger", "--file", "app.py")
    repo.cli("remember", "The ledger is closed on Fridays, même en été")
    repo.cli("remember", "--global", "My ledger is kept in euros")
    session = repo.session("the-session")
    session.prompt("Why is the ledger slow?")
    session.edit("app.py", "shop", "ledger")
    session.stop("The ledger had no index, so I added one.")
    repo.drain()
    return repo


def run(repo, *arguments, **environment):
    """What the command printed, and the modules that it imported."""
    command = [SAPWOOD[0], "-X", "importtime", *SAPWOOD[1:], *arguments]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, env=os.environ | environment)
    return done, {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_it_prints_the_same_without_loading_the_command_line(shop):
    for arguments in (
        ["search", "the", "ledger"],
        ["search", "--json", "ledger", "-n", "1"],
        ["search", "zeppelin"],
        ["history", "ledger index"],
        ["history", "ledger", "--json", "--limit", "3"],
        ["history", "zeppelin"],
        ["history"],
        ["search", "ledger", "--kind", "doc"],
        ["search", "--kind=doc", "--kind", "repo-fact", "--path", "app.py", "--", "--ledger"],
        ["search", "ledger", "--global"],
        ["search", "ledger", "--branch", "main", "--project", shop.root.name],
        ["history", "--since", "last week", "--all-projects", "--project", "."],
        ["history", "--file", "app.py"],
        ["history", "--session", "the-session"],
    ):
        done, loaded = run(shop, *arguments)
        assert done.stdout == subprocess.check_output([*WHOLE_COMMAND, *arguments], cwd=shop.root, text=True)
        assert done.returncode == 0 and not loaded & {"typer", "sapwood.cli", "sqlite3"}


@pytest.mark.parametrize("name", ["search", "history"])
def test_it_knows_the_options_of_the_command(name):
    command = typer.main.get_group(app).get_command(None, name)
    options = [option for option in command.params if option.param_type_name == "option"]
    assert {option.opts[-1] for option in options if option.is_flag} == set(in_worker.FLAGS[name])
    assert {option.opts[-1] for option in options if not option.is_flag} == set(in_worker.OPTIONS[name])


def test_a_path_is_taken_from_the_commands_folder(shop):
    (shop.root / "docs").mkdir()
    inside = Repo(shop.root / "docs")
    for arguments in (["search", "ledger", "--path", "../app.py"], ["history", "--file", "../app.py"]):
        done, loaded = run(inside, *arguments)
        assert "ledger" in done.stdout and "Nothing" not in done.stdout and "typer" not in loaded


def test_a_terminal_gets_colour(shop):
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    subprocess.run([*SAPWOOD, "search", "rounded"], cwd=shop.root, stdout=terminal, env=environment, check=True)
    assert b"\x1b[33mrounded" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


def test_whatever_is_not_plain_is_left_to_the_command_line(shop):
    for arguments in (["search"], ["search", " "], ["search", "ledger", "-n", "0"], ["history", "--nonsense"]):
        assert run(shop, *arguments)[0].returncode == 2
    for wrong in (["--kind", "nonsense"], ["--path"], ["--global", "--branch", "main"], ["--path", "/"]):
        assert run(shop, "search", "ledger", *wrong)[0].returncode == 2
    assert run(shop, "history", TZ="AAA-11")[0].stdout != run(shop, "history", TZ="BBB+11")[0].stdout
    (projects.locate(shop.root).project.folder / "notice").write_text("A notice")
    assert "A notice" in run(shop, "search", "ledger")[0].stderr
    paths.config_file().write_text("nonsense = 1")
    assert "is not a setting" in run(shop, "search", "ledger")[0].stderr


def test_it_needs_no_worker(shop):
    client.stop_worker()
    assert "rounded" in shop.cli("search", "ledger")
