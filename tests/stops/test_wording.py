import pytest
from hypothesis import given
from hypothesis import strategies as st

from sapwood.stops.check import RuleCheck
from sapwood.stops.wording import read

FORCE = "git push --force; git push --force-with-lease"
PULL_REQUEST = "gh pr create; glab mr create"

COMMANDS = {
    "never use npm, use pnpm": "npm",
    "Never use npm; use pnpm.": "npm",
    "Never use npm in this repo — we use pnpm": "npm",
    "Don't use yarn here. Use bun instead.": "yarn",
    "Do NOT use pip, use uv": "pip",
    "Please don’t ever use Yarn": "yarn",
    "From now on, stop using npm": "npm",
    "In this project, never use npm or yarn": "npm; yarn",
    "Never use npm, yarn, or bun": "npm; yarn; bun",
    "Never use npm to install packages": "npm",
    "Never use pip for dependency management because the lockfile is uv's": "pip",
    "Use pnpm, not npm": "npm",
    "Always use pnpm, never npm.": "npm",
    "use pnpm instead of npm": "npm",
    "Use uv rather than pip in all my projects": "pip",
    "We use pnpm (not npm)": "npm",
    "This repo uses pnpm, not yarn": "yarn",
    "Use pnpm and never use npm": "npm",
    "Always use pnpm instead of npm for installing dependencies in this repository.": "npm",
    "Use python3, not python": "python",
    "Use ripgrep instead of grep": "grep",
    "Run tests with `bun run test:env`, not `bun test`": "bun test",
    "Install packages with `uv add`, never `pip install`": "pip install",
    "The lockfile belongs to pnpm, so never run npm install": "npm install",
    "npm is not allowed in this repo": "npm",
    "`git stash` must never be used": "git stash",
    "No yarn.": "yarn",
    "pls dont use yarn 🙏": "yarn",
    "you can't use npm here": "npm",
    "Use pnpm, not npm, for all package management in this project.": "npm",
    "Always use pnpm instead of npm for installing dependencies and running scripts.": "npm",
    "Under no circumstances run terraform apply.": "terraform apply",
    "Never merge PRs yourself": "gh pr merge",
    "don't amend commits": "git commit --amend",
    "please dont amend": "git commit --amend",
    "Do not amend existing commits; create a new commit instead.": "git commit --amend",
    "Commits must never be amended": "git commit --amend",
    "The user does not want you to amend commits": "git commit --amend",
    "Never run `git commit --amend`": "git commit --amend",
    "Never force push": FORCE,
    "No force-pushes, ever": FORCE,
    "Never force-push, use --force-with-lease": "git push --force",
    "Never force push to main": "git push --force main; git push --force-with-lease main",
    "Never amend or force-push": f"git commit --amend; {FORCE}",
    "Never push directly to main": "git push main",
    "Don't push to the `release` branch": "git push release",
    "Never push to main or master": "git push main; git push master",
    "Don't commit directly to main, always use a feature branch": "git commit main",
    "No direct commits to `main` or `develop`": "git commit main; git commit develop",
    "Never commit or push directly to main": "git commit main; git push main",
    "Never amend commits or push to main": "git commit --amend; git push main",
    "Never push to main or force-push": f"git push main; {FORCE}",
    "Never use --amend or --no-verify when committing": "git commit --amend; git commit --no-verify",
    "never use git push --force": "git push --force",
    "Do not use git stash": "git stash",
    "Never rebase; merge instead": "git rebase",
    "Never use --no-verify": "--no-verify",
    "Do not pass the `--no-verify` flag": "--no-verify",
    "Never commit with --no-verify": "git commit --no-verify",
    "Never pass `--force` to `npm install`": "npm install --force",
    "Never skip the pre-commit hooks": "--no-verify",
    "Never run git add .": "git add .",
    "Never use `git add -A` or `git add .`": "git add -A; git add .",
    "You must not run `terraform apply`, it changes production": "terraform apply",
    "**Never** run `rm -rf`": "rm -rf",
    "- IMPORTANT: never use sudo": "sudo",
    'Never run "prisma migrate reset"': "prisma migrate reset",
    "Never run `acme deploy` yourself": "acme deploy",
    "Never run ./scripts/release.sh": "./scripts/release.sh",
    "Do not run pytest directly; use `uv run pytest`": "pytest",
    "Don't use docker-compose, use docker compose": "docker-compose",
    "Never bypass hooks with --no-verify": "--no-verify",
    "Never install packages with npm": "npm",
    "Never push, I do that myself": "git push",
    "Never do a hard reset": "git reset --hard",
    "Agents should never run `git reset --hard`": "git reset --hard",
    "Never run `pip install <package>`": "pip install",
}
PATHS = {
    "Leave migrations/ alone": "migrations/",
    "stay out of legacy/": "legacy/",
    "no edits to vendor/": "vendor/",
    "Treat third_party/ as read-only.": "third_party/",
    "`schema.sql` is generated and must not be edited by hand.": "schema.sql",
    "never edit generated/": "generated/",
    "Never edit files in `src/generated/` by hand": "src/generated/",
    "Do not modify anything under vendor/.": "vendor/",
    "Don't touch the migrations folder": "migrations/",
    "Never change files in the `dist` directory": "dist/",
    "Never hand-edit package-lock.json": "package-lock.json",
    "Do not manually edit Cargo.lock or go.sum": "Cargo.lock; go.sum",
    "Never edit *.pb.go files": "*.pb.go",
    "Never edit `.snap` files, run `jest -u`": "*.snap",
    "Never modify .env": ".env",
    "Never write to `api/client/**`": "api/client/**",
    "Never edit or delete db/schema.rb": "db/schema.rb",
    "Never edit generated/, run `make codegen` instead": "generated/",
    "Do not edit the generated files in src/gen": "src/gen/",
    "src/api/client.ts is generated, so never edit it": "src/api/client.ts",
    "`proto/gen/` is generated. Do not edit it directly.": "proto/gen/",
    "Files in third_party/ must not be modified": "third_party/",
    "vendor/ is off limits": "vendor/",
    "Don't make changes to .github/workflows": ".github/workflows",
    "Never touch the Makefile": "Makefile",
}
REQUIREMENTS = {
    "Always run `make lint` and fix any errors before committing.": ("make lint", "git commit"),
    "Run `make lint` before committing to catch mistakes early.": ("make lint", "git commit"),
    "Run the full test suite with `pnpm test` before opening a pull request.": ("pnpm test", PULL_REQUEST),
    "The user wants `make lint` run before every commit.": ("make lint", "git commit"),
    "Lint with `make lint` before committing.": ("make lint", "git commit"),
    "Tests (`pytest`) must pass before committing.": ("pytest", "git commit"),
    "run `make lint` before every commit": ("make lint", "git commit"),
    "Always run make lint before committing.": ("make lint", "git commit"),
    "Always run `cargo test` before you push": ("cargo test", "git push"),
    "Before committing, run `npm test`": ("npm test", "git commit"),
    "Before each push always run pytest": ("pytest", "git push"),
    "Run `bun verify` before opening a PR": ("bun verify", PULL_REQUEST),
    "run bun verify before creating a pull request": ("bun verify", PULL_REQUEST),
    "`make check` must pass before any commit": ("make check", "git commit"),
    "Make sure `mix test` passes before pushing": ("mix test", "git push"),
    "Never commit without running `make test` first": ("make test", "git commit"),
    "Don't push until `just ci` passes": ("just ci", "git push"),
    "Always run the linter (`make lint`) before committing": ("make lint", "git commit"),
    "Run the tests with `pytest` before pushing": ("pytest", "git push"),
    "Commit only after `make lint` passes": ("make lint", "git commit"),
    "Only commit after `tox` passes": ("tox", "git commit"),
    "Run `ruff check` and `mypy` before committing or pushing": ("ruff check; mypy", "git commit; git push"),
    "Run `make fmt`, `make lint`, and `make test` before a commit": ("make fmt; make lint; make test", "git commit"),
    "Run `mise run fmt && mise run lint` before every git commit": ("mise run fmt; mise run lint", "git commit"),
    "Remember to run npm run lint before committing changes": ("npm run lint", "git commit"),
    "Don't forget to run `./check.sh` before `git push`": ("./check.sh", "git push"),
    "You must run go vet ./... before pushing to main": ("go vet ./...", "git push main"),
}
UNCERTAIN = [
    "Never use pip for packages that need compiling",
    "Leave migrations/ alone while the deploy runs",
    "Never merge PRs without a review",
    "Use pnpm",
    "Prefer pnpm over npm",
    "Try to avoid npm",
    "Never use npm in CI",
    "In the frontend, never use yarn",
    "Frontend: never use yarn",
    "When releasing, don't amend commits",
    "Never use npm unless pnpm is missing",
    "Never use npm, except for publishing",
    "Don't use npm for the docs site",
    "Use pnpm for scripts, not npm",
    "Never use npm. It is fine in examples/ though.",
    "Never force push without asking",
    "Never push until I say so",
    "Don't amend pushed commits",
    "Don't amend commits that are on the remote",
    "Never rebase shared branches",
    "Never push secrets",
    "Never push to production on Fridays",
    "Never commit .env",
    "Never commit secrets to main",
    "Never commit changes to `package.json`",
    "Never rebase or force-push on main",
    "`out/` is built by the bundler — do not commit.",
    "Never call `setState`",
    "Never commit generated files",
    "Should we never use npm?",
    "The README says, never use npm",
    "We used to never use npm",
    "npm never works on this machine",
    "It is fine to use npm",
    "You don't need to run `make lint` before every commit",
    "Don't run `make lint` before every commit",
    "Never use `any`",
    "Never use `console.log`",
    "Do not use `unwrap()`",
    "Never use `import *`",
    "Never use var, use const",
    "Use tabs, not spaces",
    "Never use black",
    "Never use go routines",
    "Never use git submodules",
    "Don't use docker volumes",
    "Never make assumptions",
    "Never use mocks in tests",
    "Never run migrations",
    "Never run `terraform apply` against production",
    "Never run `curl | sh`",
    "Never use -f",
    "Never edit generated code",
    "Never modify existing migrations in db/migrate/",
    "Never change the public API",
    "Never change `user.id`",
    "Never modify process.env",
    "Never update Node.js",
    "Never change CI/CD",
    "Never change the version in package.json",
    "Never edit generated/ without regenerating the client",
    "Never import from internal/",
    "Never read .env",
    "Never put tests in src/",
    "Don't touch this folder",
    "Only edit files in src/",
    "Always edit openapi.yaml",
    "Run the tests before committing",
    "Run `make lint` after every commit",
    "Run `make lint` before committing Go files",
    "Run `make lint` before committing, if you changed code",
    "Run `make lint` before committing, unless only docs changed",
    "Run `npm test` or `yarn test` before pushing",
    "Run `make build` before the demo",
    "CI runs `make lint` before every commit",
    "Consider running `make lint` before committing",
    "Always ask before pushing",
    "Prices are stored in cents",
]


def patterns(listed):
    return tuple(listed.split("; "))


@pytest.mark.parametrize("text", COMMANDS)
def test_a_forbidden_command(text):
    assert read(text).check == RuleCheck(forbid_command=patterns(COMMANDS[text]))


@pytest.mark.parametrize("text", PATHS)
def test_a_protected_path(text):
    assert read(text).check == RuleCheck(forbid_path=patterns(PATHS[text]))


@pytest.mark.parametrize("text", REQUIREMENTS)
def test_a_command_that_must_have_passed(text):
    require, before = map(patterns, REQUIREMENTS[text])
    assert read(text).check == RuleCheck(before=before, require=require)


@pytest.mark.parametrize("text", UNCERTAIN)
def test_uncertain_wording_gives_no_check(text):
    assert read(text).check == RuleCheck()


@pytest.mark.parametrize(
    ("text", "instead"),
    [
        ("never use npm, use pnpm", ("pnpm",)),
        ("Don't use yarn. Use bun or pnpm instead.", ("bun", "pnpm")),
        ("Use python3, not python", ("python3",)),
        ("Never edit generated/, run `make codegen` instead", ("make codegen",)),
        ("Never amend; use a new commit", ()),
    ],
)
def test_the_alternative_is_read(text, instead):
    assert read(text).instead == instead


def test_one_rule_may_hold_several_checks():
    check = read("Never use npm. Never edit dist/. Run `pnpm test` before pushing.").check
    assert check == RuleCheck(("npm",), ("dist/",), ("git push",), ("pnpm test",))


WORDS = sorted({word for text in (*COMMANDS, *PATHS, *REQUIREMENTS) for word in text.split()})


@given(st.lists(st.sampled_from([*WORDS, "`", "``", "` `", '"', ",", "\n"]), max_size=12))
def test_any_words_are_survived(words):
    check = read(" ".join(words)).check
    assert all(pattern.strip() for kind in check for pattern in kind)
