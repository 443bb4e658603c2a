import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from sapwood import paths, projects
from sapwood.projects import remotes, sites
from sapwood.runtime import client
from support import RELAY, Repo, Session, files_holding


def project_id(folder):
    return projects.locate(folder).project.id


def test_subfolders_links_and_worktrees_share_a_project(repo, tmp_path):
    (repo.root / "src").mkdir()
    (tmp_path / "link").symlink_to(repo.root)
    repo.git("worktree", "add", "-q", tmp_path / "tree")
    assert len({project_id(path) for path in (repo.root, repo.root / "src", tmp_path / "link", tmp_path / "tree")}) == 1


def test_two_repositories_with_one_name_stay_apart(repo, tmp_path):
    assert project_id(repo.root) != project_id(Repo.create(tmp_path / "other" / "shop").root)


def test_a_moved_repository_keeps_its_memory_even_if_another_takes_its_place(repo, tmp_path):
    before = project_id(repo.root)
    repo.root.rename(tmp_path / "renamed")
    assert project_id(Repo.create(repo.root).root) != before
    assert project_id(tmp_path / "renamed") == before


def test_a_move_between_disks_keeps_it_and_a_copy_does_not(repo, tmp_path):
    before = project_id(repo.root)
    for name in ("copy", "moved"):
        shutil.copytree(repo.root, tmp_path / name)
    assert project_id(tmp_path / "copy") != before
    shutil.rmtree(repo.root)
    assert project_id(tmp_path / "moved") == before


def test_a_fresh_clone_at_the_same_path_keeps_it(repo, tmp_path):
    ids = []
    for _ in range(2):
        shutil.rmtree(tmp_path / "clone", ignore_errors=True)
        repo.git("clone", "-q", repo.root, tmp_path / "clone")
        ids.append(project_id(tmp_path / "clone"))
    assert ids[0] == ids[1] != project_id(repo.root)


def test_a_plain_folder_survives_a_rename_and_git_init(tmp_path):
    (tmp_path / "notes" / "sub").mkdir(parents=True)
    before = project_id(tmp_path / "notes")
    assert project_id(tmp_path / "notes" / "sub") == before
    moved = (tmp_path / "notes").rename(tmp_path / "moved")
    assert project_id(moved) == before
    Repo(moved).git("init", "-q")
    assert project_id(moved) == before


def test_a_new_folder_that_reuses_an_inode_starts_clean(tmp_path):
    (tmp_path / "a").mkdir()
    before = project_id(tmp_path / "a")
    (tmp_path / "a").rmdir()
    (tmp_path / "b").mkdir()
    assert project_id(tmp_path / "b") != before


def test_projects_lists_marks_and_removes(repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    repo.cli("remember", "Prices are stored in cents")
    other.cli("remember", "The quokka service owns billing")
    rows = {row["name"]: row for row in repo.json("projects")}
    assert (rows["shop"]["current"], rows["other"]["current"], rows["other"]["memories"]["repo-fact"]) == (
        True,
        False,
        1,
    )
    assert "quokka" in repo.cli("--project", "other")
    assert repo.run("projects", "remove", "other").returncode == 2
    repo.cli("projects", "remove", "other", "--yes")
    assert [row["name"] for row in repo.json("projects")] == ["shop"]
    assert other.json("list") == []


FACT = "Prices are stored in cents"
URL = "git@example.com:acme/shop.git"


def texts(repo, *options):
    return [memory["text"] for memory in repo.json("list", *options)]


def clone(repo, root, url=URL):
    repo.git("clone", "-q", repo.root, root)
    Repo(root).git("remote", "set-url", "origin", url)
    return Repo(root)


def without_description(root, url):
    """As a custom `init.templateDir` leaves it."""
    repo = Repo.create(root)
    (root / ".git/description").unlink()
    repo.git("remote", "add", "origin", url)
    return repo


@pytest.mark.parametrize("is_used_between", [True, False])
def test_a_remote_added_later_lets_a_fresh_clone_keep_it(repo, tmp_path, is_used_between):
    before = projects.locate(repo.root).project
    projects.switch(before, on=False)
    repo.git("clone", "-q", "--bare", ".", tmp_path / "origin.git")
    repo.git("remote", "add", "origin", tmp_path / "origin.git")
    if is_used_between:
        repo.session().start()
    shutil.rmtree(repo.root)
    Repo(tmp_path).git("clone", "-q", "origin.git", repo.root)
    after = projects.locate(repo.root).project
    assert (after.id, after.is_off) == (before.id, True)


def test_a_changed_remote_keeps_it_and_another_repository_does_not_get_it(tmp_path):
    repo = without_description(tmp_path / "work", URL)
    before = project_id(repo.root)
    repo.git("remote", "set-url", "origin", "https://example.com/acme/store")
    assert project_id(repo.root) == before
    shutil.rmtree(repo.root)
    other = projects.locate(without_description(repo.root, "https://example.com/other/client").root).project
    assert other.id != before and not other.source


def test_an_inode_without_a_generation_is_not_taken_for_an_earlier_one(tmp_path, monkeypatch):
    monkeypatch.setattr(sites, "_FS_IOC_GETVERSION", 0)
    before = project_id(without_description(tmp_path / "work", URL).root)
    shutil.rmtree(tmp_path / "work")
    assert project_id(without_description(tmp_path / "work", "git@example.com:other/client").root) != before


def test_the_memory_of_a_replaced_repository_opens_by_id(repo):
    repo.cli("remember", FACT)
    before = project_id(repo.root)
    shutil.rmtree(repo.root / ".git")
    repo.git("init", "-q")
    assert (texts(repo), texts(repo, "--project", before)) == ([], [FACT])


def test_a_record_of_the_first_release_survives_a_remote_that_changed_unseen(tmp_path):
    repo = without_description(tmp_path / "work", URL)
    before = projects.locate(repo.root).project
    file = before.folder / "project.json"
    stored = json.loads(file.read_text())
    file.write_text(json.dumps({"path": stored["path"], "marks": stored["marks"], "origin": "0" * 16}))
    assert project_id(repo.root) == before.id


@pytest.mark.parametrize("way", [os.rename, shutil.copytree])
def test_a_move_does_not_take_the_memory_of_a_deleted_copy(repo, tmp_path, way):
    repo.cli("remember", FACT)
    copy = Repo(shutil.copytree(repo.root, tmp_path / "backup"))
    assert "of which this is a copy" in copy.run("remember", "Only the copy uses quokka").stderr
    assert len(texts(copy)) == 2
    client.stop_worker()
    shutil.rmtree(copy.root)
    way(repo.root, tmp_path / "moved")
    shutil.rmtree(repo.root, ignore_errors=True)
    assert texts(Repo(tmp_path / "moved")) == [FACT]


@pytest.mark.parametrize(
    ("url", "is_same"),
    [
        ("https://example.com/acme/shop", True),
        ("https://me:token@Example.com:443/Acme/shop.git/", True),
        ("ssh://git@ssh.example.com:2222/acme/shop.git", True),
        ("git://example.com/acme/shop.git", True),
        ("example.com:acme/shop", True),
        ("git@example.com:me/shop.git", False),
        ("git@example.org:acme/shop.git", False),
        ("https://example.com:8443/acme/shop", False),
        ("ada@example.com:acme/shop", False),
        ("/example.com/acme/shop", False),
    ],
)
def test_spellings_of_a_remote(url, is_same):
    assert (remotes.normalise(url, "/") == remotes.normalise(URL, "/")) is is_same


def test_a_second_clone_starts_with_what_the_first_knows_and_says_so_once(repo, tmp_path):
    repo.cli("remember", FACT)
    repo.git("remote", "add", "origin", URL)
    second = clone(repo, tmp_path / "second", "https://example.com/acme/shop")
    session = second.session()
    answer = session.raw("SessionStart", session.payload("SessionStart", source="startup"))
    assert str(repo.root) in answer["systemMessage"]
    assert FACT in answer["hookSpecificOutput"]["additionalContext"]
    assert second.run("remember", "The quokka service owns billing").stderr == ""
    assert (texts(repo), len(texts(second))) == ([FACT], 2)
    assert projects.relatives(projects.find(repo.root)) == [projects.find(second.root)]


def test_a_fork_starts_empty(repo, tmp_path):
    repo.git("remote", "add", "upstream", URL)
    repo.git("remote", "add", "origin", "git@example.com:me/shop.git")
    repo.cli("remember", FACT)
    assert texts(clone(repo, tmp_path / "second")) == []


def test_a_second_clone_is_off_if_the_first_is(repo, tmp_path):
    repo.git("remote", "add", "origin", URL)
    repo.cli("off")
    second = clone(repo, tmp_path / "second")
    second.session().prompt("Remember that the quokka service owns billing.")
    assert "off here" in second.run("list").stderr
    assert files_holding(paths.data_dir(), "quokka") == []


def test_a_second_clone_keeps_branches_apart_and_the_forgotten_forgotten(repo, tmp_path):
    repo.git("remote", "add", "origin", URL)
    repo.commit({"README.md": "# Billing\n\nThe quokka service owns billing.\n"})
    repo.drain()
    repo.cli("forget", repo.json("list")[0]["id"])
    repo.git("switch", "-qc", "topic")
    repo.commit({"topic.py": ""})
    repo.cli("remember", FACT)
    repo.git("switch", "-q", "main")
    second = clone(repo, tmp_path / "second")
    second.drain()
    assert texts(second) == []
    second.git("switch", "-q", "topic")
    assert texts(second) == [FACT]


def test_a_removed_clone_does_not_start_again_from_another(repo, tmp_path):
    repo.git("remote", "add", "origin", URL)
    repo.cli("remember", FACT)
    second = clone(repo, tmp_path / "second")
    assert texts(second) == [FACT]
    assert str(repo.root) in second.cli("projects", "remove", ".", "--yes")
    assert (texts(second), texts(repo)) == ([], [FACT])


def test_a_second_clone_says_when_the_first_cannot_be_copied(repo, tmp_path):
    repo.git("remote", "add", "origin", URL)
    projects.locate(repo.root).project.database.write_bytes(b"not a database" * 100)
    done = clone(repo, tmp_path / "second").run("list", "--json")
    assert json.loads(done.stdout) == [] and "could not copy" in done.stderr


def test_a_submodule_is_one_project_in_every_worktree(repo, tmp_path):
    local = ("-c", "protocol.file.allow=always", "submodule")
    repo.git(*local, "add", "-q", Repo.create(tmp_path / "library").root, "lib")
    repo.commit({})
    repo.git("worktree", "add", "-q", tmp_path / "tree")
    Repo(tmp_path / "tree").git(*local, "update", "-q", "--init")
    project = projects.locate(tmp_path / "tree/lib").project
    assert project == projects.locate(repo.root / "lib").project == projects.named(str(repo.root / "lib"))
    assert project.path == str(repo.root / "lib") and project.id != project_id(repo.root)


def test_a_bare_repository_with_worktrees_has_its_folders_name(repo, tmp_path):
    repo.git("clone", "-q", "--bare", ".", tmp_path / "store/.bare")
    (tmp_path / "store/.git").write_text("gitdir: ./.bare\n")
    Repo(tmp_path / "store").git("worktree", "add", "-q", "main")
    project = projects.locate(tmp_path / "store/main").project
    assert project.name == "store" and projects.named(str(tmp_path / "store")) == project


def test_a_repository_in_the_home_folder_takes_in_only_what_it_tracks():
    dotfiles = Repo(Path.home())
    dotfiles.git("init", "-q")
    dotfiles.write({".config/vim/rc": "", "notes/todo": ""})
    dotfiles.git("add", ".config/vim")
    assert project_id(dotfiles.root / ".config/vim") == project_id(dotfiles.root) != project_id(dotfiles.root / "notes")


def test_the_search_for_a_repository_stops_at_a_ceiling(repo, monkeypatch):
    (repo.root / "plain").mkdir()
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(repo.root))
    assert project_id(repo.root / "plain") != project_id(repo.root)


def test_a_repository_of_another_owner_is_reported_with_the_remedy(repo):
    if os.geteuid() != 0:
        pytest.skip("only root can give a folder away")
    os.chown(repo.root, 12345, 12345)
    done = repo.run("doctor", "--json")
    (check,) = (check for check in json.loads(done.stdout) if check["name"] == "git")
    assert (done.returncode, check["state"]) == (1, "fault")
    assert f"--add safe.directory {repo.root}" in check["detail"]


@pytest.mark.parametrize("command", ["list", "search quokka", "status", "brief", "conflicts", "team status"])
def test_a_command_that_only_reads_registers_nothing(tmp_path, command):
    Repo(tmp_path).cli(*command.split())
    assert projects.registered() == []


def test_a_look_at_a_parent_folder_does_not_join_the_folders_under_it(tmp_path):
    for command in ("list", "doctor", "list"):
        Repo(tmp_path).cli(command)
    for name in "ab":
        (tmp_path / name).mkdir()
    Repo(tmp_path / "a").cli("remember", FACT)
    assert texts(Repo(tmp_path / "b")) == []


def test_a_hook_records_nothing_of_a_disabled_folder(repo):
    repo.write({".sapwood/config.toml": "enabled = false\n"})
    repo.session().start()
    assert projects.registered() == [] and files_holding(paths.data_dir(), str(repo.root)) == []


def test_events_from_a_container_reach_the_project_that_it_mounts(repo, tmp_path):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    repo.cli("worker", "start")
    before = projects.locate(repo.root).project
    inside = tmp_path / "mnt/workspace"
    inside.parent.mkdir()
    mount = 'mount -t tmpfs none "${1%/*}" && mkdir "$1" && mount --bind "$0" "$1" && shift && exec "$@"'
    prompt = f"Remember that {FACT.lower()}."
    payload = Session(inside, "boxed").payload("UserPromptSubmit", prompt=prompt)
    command = ["unshare", "-m", "sh", "-c", mount, repo.root, inside, *RELAY, "claude", "UserPromptSubmit"]
    subprocess.run(command, input=payload, check=True)
    repo.drain()
    assert projects.registered() == [before]
    assert any("stored in cents" in text for text in texts(repo))


@pytest.mark.parametrize("has_remote", [True, False])
def test_a_repository_that_is_moved_aside_for_a_fresh_clone_keeps_its_branches(repo, tmp_path, has_remote):
    origin = tmp_path / ("origin.git" if has_remote else "aside")
    if has_remote:
        repo.git("clone", "-q", "--bare", ".", origin)
        repo.git("remote", "add", "origin", origin)
    repo.cli("remember", FACT)
    repo.git("switch", "-qc", "feature")
    repo.commit({"a.py": "1\n"})
    repo.cli("remember", "The feature needs quokka")
    repo.git("switch", "-q", "main")
    client.stop_worker()
    aside = Repo(repo.root.rename(tmp_path / "aside"))
    aside.git("clone", "-q", origin, repo.root)
    assert texts(repo) == texts(aside) == [FACT]
    aside.git("switch", "-q", "feature")
    assert set(texts(aside)) == {FACT, "The feature needs quokka"}


def test_a_clone_elsewhere_follows_a_repository_that_was_pushed_and_deleted_unseen(repo, tmp_path):
    repo.cli("remember", FACT)
    repo.cli("off")
    client.stop_worker()
    repo.git("clone", "-q", "--bare", ".", tmp_path / "origin.git")
    shutil.rmtree(repo.root)
    Repo(tmp_path).git("clone", "-q", "origin.git", "again")
    assert texts(Repo(tmp_path / "again")) == [FACT] and projects.find(tmp_path / "again").is_off


@pytest.mark.parametrize("way", ["cp -r shop/. copy", "tar -cC shop . | tar -xC copy"])
def test_a_copy_without_exact_file_times_starts_with_the_memory(repo, tmp_path, way):
    repo.cli("remember", FACT)
    time.sleep(1)  # reflogs count whole seconds
    subprocess.run(f"mkdir copy && {way}", shell=True, cwd=repo.root.parent, check=True)
    assert texts(Repo(repo.root.parent / "copy")) == [FACT]


def test_two_repositories_that_a_script_made_alike_stay_apart(tmp_path, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2020-01-01T00:00:00Z")
    Repo.create(tmp_path / "first").cli("remember", FACT)
    assert texts(Repo.create(tmp_path / "second")) == []


def test_a_damaged_record_loses_nothing(repo):
    repo.cli("remember", FACT)
    (projects.find(repo.root).folder / "project.json").write_text('{"pa')
    assert texts(repo) == [FACT]
