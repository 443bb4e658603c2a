"""The usual commands, and the set-up of a fresh checkout."""

from sapwood.facts import evidence
from sapwood.model import WORKFLOW_SUCCESS
from support import Repo


def twice(project, steps):
    project.session().play(steps)
    project.session().play(steps)


def test_workflows_are_the_usual_form_and_reach_the_brief_when_seen_twice(project):
    project.session().play(["CI=1 pnpm test src/a.test.ts -t 'a cart' | tail", ("make", 2, "error: no"), "pnpm add x"])
    assert "Test with" not in project.brief()
    project.session().play(["CI=1 pnpm test src/b.test.ts", "cd api && go vet ./..."])
    assert "Test with `CI=1 pnpm test …`.”" in project.brief()
    project.session().play(["cd api && go vet ./...", "cd /tmp/other && make"])
    (workflow,) = project.ws.memories.all([WORKFLOW_SUCCESS])
    assert (workflow.hits, workflow.text) == (3, "Test with `CI=1 pnpm test …`. Lint with `cd api && go vet ./...`.")
    assert evidence.describe(workflow)[0].endswith("`cd api && go vet ./...` passed")


def test_a_command_keeps_its_environment_and_the_whole_suite_wins(project):
    ready = "source .venv/bin/activate && export TZ=UTC && "
    twice(project, [f"{ready}pytest t/a.py", f"{ready}timeout 90 python -m pytest -q 2>&1 | tail -3"])
    assert f"Test with `{ready}python -m pytest`." in project.brief()


def test_a_command_keeps_the_project_file_that_it_needs(project):
    twice(project, ["xcodebuild test -project Shop.xcodeproj", "npx tsc --noEmit -p web/tsconfig.json"])
    assert "`xcodebuild test -project Shop.xcodeproj`" in project.brief()
    assert "`npx tsc --noEmit -p web/tsconfig.json`" in project.brief()


def test_a_pass_that_was_filtered_or_hid_an_error_is_none(project):
    twice(
        project, ["make lint | grep cart", ("make test | tail", 0, "make: *** No rule to make target 'test'.  Stop.")]
    )
    assert project.ws.memories.all([WORKFLOW_SUCCESS]) == []


def test_a_command_that_no_longer_runs_is_dropped(project):
    twice(project, ["npm test"])
    twice(project, [("npm test", 1, 'npm error Missing script: "test"')])
    assert "Test with" not in project.brief()


def test_a_fresh_worktree_is_given_the_set_up_in_order(project, new_project, tmp_path):
    steps = ["cp .env.example .env", "npm ci", "npm install left-pad", "npx prisma generate", "npm test"]
    project.session().play(steps)
    assert "set up" not in project.brief()
    project.repo.git("worktree", "add", "-q", tmp_path / "fresh")
    fresh = new_project(Repo(tmp_path / "fresh"))
    assert "run `cp .env.example .env`, then `npm ci`, then `npx prisma generate`." in fresh.brief()
    fresh.session().play(["npm ci", "npm test"])
    assert "set up" not in fresh.brief()
