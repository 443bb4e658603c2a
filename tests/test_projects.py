import shutil

from sapwood import projects
from support import Repo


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
