import json
import time
import uuid

import pytest

from sapwood import projects
from sapwood.errors import InvalidInput
from sapwood.model import Edit, Event, Memory
from sapwood.recall.rules import Rule
from sapwood.stops import cues, runs
from sapwood.stops.breaches import Plan
from sapwood.stops.check import given
from sapwood.stops.checked import acting
from sapwood_hooks.cues import words

# Each pattern, with commands that break it and commands that do not.
COMMANDS = {
    "npm": (
        [
            "npm i",
            "cd web && npm test",
            "CI=1 sudo /usr/bin/npm ci",
            "bash -lc 'npm i'",
            "x=$(npm view a)",
            "ls\nnpm i",
        ],
        [
            "pnpm i",
            "grep npm a",
            "echo npm i",
            "git commit -m 'use npm'",
            "which npm",
            "cat > a <<E\nnpm i\nE",
            "npx a",
        ],
    ),
    "npm install": (["npm i zod", "npm --silent install", "npm --prefix web install"], ["npm run install", "npm test"]),
    "npm test": (["npm run test", "npm run -s test -- -u"], ["npm run test:env", "npm install test"]),
    "prisma db push": (["pnpm prisma db push", "npx prisma db push"], ["pnpm add prisma db push", "pnpm db push"]),
    "bun test": (["bun test src"], ["bun run test"]),
    "pip install": (["pip3 install a", "python -m pip install a"], ["uv pip install a", "pip list"]),
    "git commit --amend": (
        ["git -C x commit --amend", "git commit -a --no-edit --amend", "git -c a=b commit -m x --amend"],
        ["git commit -m --amend", "git commit -am 'no --amend'", "git log --amend", "hg commit --amend", "git commit"],
    ),
    "git stash": (
        ["git stash", "git --no-pager stash pop"],
        ["git stash list", "git commit -m stash", "git --no-pager log stash", "git help stash", "tool stash"],
    ),
    "git push --force": (
        ["git push -f", "git push origin a --force", "git push -uf origin a", "git push origin +a"],
        ["git push --force-with-lease", "git push", "git fetch -f", "git push -f --dry-run"],
    ),
    "git push --force*": (["git push --force-with-lease=a", "git push -f"], ["git push"]),
    "git push main": (
        ["git push origin main", "git push origin HEAD:main", "git push", "git push -u origin HEAD"],
        ["git push origin main:a", "git push origin maintenance", "git switch -c a && git push", "git push --tags"],
    ),
    "git commit main": (
        ["git commit -am a", "git add a && git commit -m b", "cd src && git commit", "git -C . commit"],
        ["git switch -c a && git commit -m main", "cd $OTHER && git commit", "ssh ci git commit", "git log main"],
    ),
    "rm -rf": (
        ["rm -fr a", "rm -r -f a", "rm -Rfv a", "rm --force --recursive a"],
        ["rm -r a", "rm -- -rf", "cp -rf a b"],
    ),
    "--no-verify": (
        ["git commit --no-verify -m a", "git commit -nm a", "git push --no-verify"],
        ["grep -- --no-verify a", "git commit -mnope", "git commit -m '--no-verify'", "git push -n"],
    ),
    "git add .": (["git add .", "git add ./"], ["git add ./a", "git add a"]),
    "find -delete": (["find . -delete"], ["find . -depth -ls"]),
    "make deploy": (["make -j4 clean deploy"], ["make deploy-docs"]),
    "kubectl delete": (["kubectl -n prod delete pod a"], ["kubectl get delete", "docker delete"]),
    "python manage.py flush": (["./manage.py flush", "uv run python3 manage.py flush"], ["./manage.py test"]),
    "sudo": (["sudo make"], ["man sudo"]),
    "HUSKY=0": (["HUSKY=0 git commit"], ["HUSKY=1 git commit", "echo HUSKY=0"]),
    "docker *": (["docker ps"], ["docker-compose ps"]),
}
PATHS = {
    "generated/": (
        [
            "echo a > generated/a",
            "make a >> web/generated/a",
            "cd generated && touch a",
            "sed -i s/a/b/ generated/a b",
            "sed -i.bak -e s/a/b/ generated/a",
            "perl -pi -e s/a/b/ generated/a",
            "echo a | tee -a generated/a",
            "mv generated/a b",
            "cp a generated/",
            "cp -t generated a",
            "rm -rf generated",
            "find generated -name '*.ts' -delete",
            "git rm generated/a",
            "git --no-pager -c a=b rm generated/a",
            "/usr/bin/git -c a=b -C web -C generated mv a b",
            "rm $PWD/generated/*",
            "git apply <<E\n--- a/generated/a\n+++ b/generated/a\n@@ -1 +1 @@\n-a\n+b\nE",
        ],
        [
            "cat generated/a > b",
            "sed -n 1p generated/a",
            "sed -i s,generated/a,b, c",
            "cp generated/a b",
            "find . -path ./generated -prune -o -name '*.pyc' -delete",
            "grep -r a generated",
            "git add generated",
            "git -c a=b -C /elsewhere rm generated/a",
            "echo a > generated.txt",
            "echo a > regenerated/a",
            "rm /elsewhere/generated/a",
            "rm $TMPDIR/generated/a",
            "ssh host rm generated/a",
            "make generated/a",
        ],
    ),
    "*.pb.go": (["rm api/a.pb.go"], ["rm api/a.go"]),
    "/db/**/*.sql": (["rm db/a.sql", "rm db/a/b/c.sql"], ["rm web/db/a.sql", "rm db/a.py"]),
    "app/[id]/données": (["rm app/[id]/données"], ["rm app/x/données"]),
}


@pytest.fixture
def place(repo):
    return projects.locate(repo.root)


def rule(text="A rule", scope="project", **check):
    data = {"standing": "typed", **({"check": given(**check).to_json()} if check else {})}
    return Rule(Memory(uuid.uuid4().hex, "repo-fact", text, "manual", data=data), scope)


def event(place, command="", **fields):
    root = str(place.root)
    base = Event("command", "claude", "s", root, at=time.time(), command=command, root=root, branch="main")
    return base._replace(**fields)


def breaks(place, rules, command="", **fields):
    """A breach must also hold a cue, or the relay would clear it unseen."""
    checked = acting(rules)
    found = Plan(place, event(place, command, **fields)).breaches(checked)
    if found and command:
        present = set(words(json.dumps(command).replace("\\n", " ").encode()))
        assert any(cue <= present for cue in cues.cues_of(found[0].checked.check)), command
    return bool(found)


@pytest.mark.parametrize("pattern", COMMANDS)
def test_a_forbidden_command(place, pattern):
    breaking, harmless = COMMANDS[pattern]
    rules = [rule(forbid_command=[pattern])]
    assert [command for command in (*breaking, *harmless) if breaks(place, rules, command)] == breaking


@pytest.mark.parametrize("glob", PATHS)
def test_a_protected_path(place, glob):
    breaking, harmless = PATHS[glob]
    rules = [rule(forbid_path=[glob])]
    assert [command for command in (*breaking, *harmless) if breaks(place, rules, command)] == breaking


def test_a_protected_path_goes_with_a_folder_above_it(repo, place):
    for folder in ("src/api/gen", "web/src/api"):
        (repo.root / folder).mkdir(parents=True)
    breaking = ["rm -rf src", "cd src && rm -r api/", "git mv src lib", "mv -t /tmp src/api"]
    harmless = ["rm -rf web/src", "mv a src", "mv -t src a", "rm src/a", "cp -r src /tmp"]
    rules = [rule(forbid_path=["src/api/gen/"])]
    assert [command for command in (*breaking, *harmless) if breaks(place, rules, command)] == breaking


def test_a_path_is_protected_in_every_worktree_and_only_a_full_one_outside(repo, place, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "second")

    def edits(glob, path):
        return breaks(place, [rule(forbid_path=[glob])], edits=(Edit(str(path), "", ""),))

    assert edits("/dist", tmp_path / "second/dist/a.js")
    assert not edits("dist", tmp_path / "dist/a.js")
    assert not edits("shop", repo.root / "a.js"), "the project's own folder is no part of a path"
    assert edits(f"{tmp_path}/dist", tmp_path / "dist/a.js")


def test_a_rule_about_a_branch_holds_only_where_that_is_checked_out(repo, place, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "second")
    rules = [rule("Never commit or push directly to main")]
    assert breaks(place, rules, f"cd {repo.root} && git push")
    assert not breaks(place, rules, "git commit -m a && git push", branch="cart")
    assert not breaks(place, rules, "cd ../second && git commit -m a && git push")


def test_the_alternative_is_not_stopped(place):
    rules = [rule("Never run pytest directly, use `uv run`"), rule("Never run `git push --force`, use `git push`")]
    commands = ("pytest -q", "uv run pytest -q", "git push --force")
    assert [breaks(place, rules, command) for command in commands] == [True, False, True]


def test_a_rule_that_comes_first_lifts_a_ban_on_what_it_recommends(place):
    rules = [rule("Never use pnpm, use npm"), rule("Never use npm, use pnpm")]
    assert [breaks(place, rules, command) for command in ("npm i", "pnpm i")] == [False, True]


def test_only_a_global_rule_holds_outside_the_project(place):
    command = "cd /elsewhere && npm i"
    assert [breaks(place, [rule("Never use npm", scope)], command) for scope in ("project", "global")] == [False, True]


@pytest.mark.parametrize(("standing", "acts"), [(None, True), ("asked", True), ("unasked", False)])
def test_an_agents_unasked_rule_does_not_act_and_one_from_the_first_release_does(place, standing, acts):
    memory = Memory("a", "repo-fact", "Never use npm", "manual", data={"standing": standing} if standing else {})
    assert breaks(place, [Rule(memory, "project")], "npm i") == acts


LINT = [rule("Run `make lint` before every commit or push")]
FAILURE = "app.py:1:1: F401 unused import\nmake: *** [Makefile:2: lint] Error 1"


@pytest.mark.parametrize(
    ("command", "is_stopped"),
    [
        ("git commit -m a", True),
        ("git commit -m 'make lint'", True),
        ('make lint && git add -A && git commit -m "$(cat <<E\na\nE\n)" && git push', False),
        ("make lint || exit 1; git commit", False),
        ("if make lint; then git commit; fi", False),
        ("set -euo pipefail\nmake lint | tail\ngit commit", False),
        ("make lint; git commit", True),
        ("make lint || git commit", True),
        ("make lint | tail && git commit", True),
        ("git commit && make lint", True),
        ("make lint && sed -i s/a/b/ app.py && git commit", True),
        ("make lint > lint.log && git commit", False),
        ("git commit --help", False),
        ("git push -d origin a", False),
        ("cd /elsewhere && git commit", False),
    ],
)
def test_a_requirement_within_one_command(place, command, is_stopped):
    assert breaks(place, LINT, command) == is_stopped


@pytest.mark.parametrize(
    ("earlier", "is_stopped"),
    [
        (["make lint"], False),
        (["make lint", "git add -A", "cat app.py > /tmp/a", "make test | tee test.log", "echo a > .git/MSG"], False),
        ([("make lint", 2, FAILURE)], True),
        ([("make lint 2>&1 | tail -5", 0, FAILURE)], True),
        ([("make lint || true", 0, FAILURE)], True),
        (["make lint 2>&1 | tail -5"], False),
        (["make lint", ("make lint", 2, FAILURE)], True),
        ([("make lint && pytest", 1, "bash: pytest: command not found")], False),
        ([("cmake . && make lint", 127, "bash: cmake: command not found")], True),
        (["make lint", "sed -i s/a/b/ app.py"], True),
        (["make lint", "python -c \"open('app.py', 'w').write('')\""], True),
        (["echo a >> app.py && make lint"], False),
        (["echo make lint", "make lint --help", "make lint &", "cd /elsewhere && make lint"], True),
    ],
)
def test_a_requirement_after_other_commands(place, earlier, is_stopped):
    for step in earlier:
        command, exit_code, output = (step, 0, "done") if isinstance(step, str) else step
        runs.note(place, event(place, command, exit_code=exit_code, output=output), uuid.uuid4().hex)
    assert breaks(place, LINT, "git commit") == is_stopped


def test_a_pass_belongs_to_its_worktree_and_its_day(repo, place, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "second")
    runs.note(place, event(place, "make lint", exit_code=0), "a")
    runs.note(place, event(place, type="edit", edits=(Edit(str(tmp_path / "second/app.py"), "", ""),)), "b")
    assert not breaks(place, LINT, "git commit")
    assert breaks(place, LINT, "git -C ../second commit")
    assert breaks(place, LINT, "git -c a=b -C ../second commit")
    assert not breaks(place, LINT, "git commit -C ../second")
    assert breaks(place, LINT, "git commit", at=time.time() + runs.KEEP_SECONDS + 1)


@pytest.mark.parametrize(
    "check",
    [
        {"before": ["git commit"]},
        {"require": ["make lint"]},
        {"forbid_command": [" "]},
        {"forbid_command": ["curl | sh"]},
        {"forbid_command": ["a && b"]},
        {"forbid_command": ["a" * 201]},
        {"forbid_command": ["deploy --password hunter2hunter2"]},
        {"forbid_path": ["../a"]},
        {"forbid_path": ["/"]},
    ],
)
def test_a_bad_check_is_refused(check):
    with pytest.raises(InvalidInput):
        given(**check)
