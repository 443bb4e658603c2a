"""Which errors with another name in them a lesson also holds for."""

import pytest

from learn.steps import check_carried

# Each is (the first session, the later failing call, a pattern for the fix that it is told).
# fmt: off
KINDS = {
    "a full install, for another program of a script": (
        [("npm run build", 127, "> shop@1.0.0 build\n> tsc -b && vite build\n\nsh: tsc: command not found"), "npm ci",
         ("npm run build", 0, "built")],
        ("npm test", 127, "> shop@1.0.0 test\n> vitest run\n\nsh: vitest: command not found"), r"npm ci"),
    "a full install, for another package": (
        [("bun test src/a.test.ts", 1, "error: Cannot find package 'zod' from '/srv/shop/src/a.ts'\n 0 pass\n 1 fail"),
         "bun install", ("bun test src/a.test.ts", 0, "3 pass\n0 fail")],
        ("bun run src/cli.ts", 1, "error: Cannot find package 'commander' from '/srv/shop/src/cli.ts'"),
         r"bun install"),
    "no install for another program that the agent chose": (
        [("uv run ruff check . 2>&1 | tail -20", 0,
         "error: Failed to spawn: `ruff`\n  Caused by: No such file or directory (os error 2)"),
         ("cat pyproject.toml", 0, "[project]"), ("uv sync --all-extras 2>&1 | tail -20", 0, "Installed 9 packages"),
         ("uv run ruff check . 2>&1 | tail -20", 0, "All checks passed!")],
        ("uv run pytest -q 2>&1 | tail -20", 0,
         "error: Failed to spawn: `pytest`\n  Caused by: No such file or directory (os error 2)"), None),
    "a full install, for another program of a package manager": (
        [("pnpm exec vitest run 2>&1 | tail -20", 0,
         'undefined\n ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command "vitest" not found'), ("ls node_modules | head -1", 0,
         "ls: node_modules: No such file or directory"), ("pnpm install 2>&1 | tail -20", 0, "Done"),
         ("pnpm exec vitest run 2>&1 | tail -20", 0, "Tests 3 passed")],
        ("pnpm exec tsc --noEmit", 254, 'undefined\n ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command "tsc" not found'),
         r"pnpm install"),
    "a full install, for another program of an environment": (
        [(".venv/bin/python -m pytest -q", 127, "(eval):1: no such file or directory: .venv/bin/python"),
         ("uv sync --extra dev 2>&1 | tail -20", 0, "Installed"), (".venv/bin/python -m pytest -q", 0, "9 passed")],
        (".venv/bin/ruff check .", 127, "(eval):1: no such file or directory: .venv/bin/ruff"), r"uv sync"),
    "no install for a module of the project": (
        [("uv run pytest -q", 2, "E   ModuleNotFoundError: No module named 'httpx'\n1 error in 0.1s"), "uv sync",
         ("uv run pytest -q", 0, "3 passed")],
        ("uv run pytest tests/test_tax.py", 2, "E   ModuleNotFoundError: No module named 'shop.tax'\n1 error in 0.1s"),
         None),
    "no install for a file of the project": (
        [("npx vitest run", 1, "Error: Cannot find package 'zod' imported from '/srv/shop/a.ts'"), "npm install",
         ("npx vitest run", 0, "3 passed")],
        ("npx vitest run", 1, "Error: Cannot find module './tax' imported from '/srv/shop/tax.test.ts'"), None),
    "no package for another module": (
        [('python3 -c \'import yaml; yaml.safe_load(open("ci.yml"))\' && echo ok', 1,
         'Traceback (most recent call last):\n  File "<string>", line 1, in <module>\n'
         "ModuleNotFoundError: No module named 'yaml'"),
         ('uv run --with pyyaml python3 -c \'import yaml; yaml.safe_load(open("ci.yml"))\' && echo ok', 0, "ok")],
        ("python3 -c 'import PIL'", 1, 'Traceback (most recent call last):\n  File "<string>", line 1, in <module>\n'
         "ModuleNotFoundError: No module named 'PIL'"), None),
    "a generator that both errors name": (
        [("npx tsc --noEmit 2>&1 | tail -20", 0,
         "src/a.ts(4,10): error TS2339: Property 'coupon' does not exist on type "
         "'PrismaClient<PrismaClientOptions, never, DefaultArgs>'."), ("npx prisma generate", 0, "Generated"),
         "npx tsc --noEmit 2>&1 | tail -20"],
        ("npx tsc --noEmit 2>&1 | tail -20", 0,
         "src/b.ts(9,10): error TS2339: Property 'refund' does not exist on type "
         "'PrismaClient<PrismaClientOptions, never, DefaultArgs>'."), r"prisma generate"),
    "no generator for any error of its code": (
        [("pnpm typecheck 2>&1 | tail -20", 0,
         'src/routes/a.tsx(3,38): error TS2345: Argument of type \'"/a"\' is not assignable to '
         "parameter of type 'keyof FileRoutesByPath | undefined'."), "npx tsr generate",
         "pnpm typecheck 2>&1 | tail -20"],
        ("pnpm typecheck", 2,
         "src/b.ts(3,38): error TS2345: Argument of type 'string' is not assignable to parameter of "
         "type 'number'."), None),
    "a folder that both errors name": (
        [("npx tsc --noEmit 2>&1 | tail -20", 0,
         ".next/types/validator.ts(89,39): error TS2307: Cannot find module '../../app/old/page.js' "
         "or its corresponding type declarations."), "rm -rf .next && npx tsc --noEmit 2>&1 | tail -20"],
        ("pnpm typecheck", 2, ".next/types/validator.ts(12,39): error TS2307: Cannot find module "
         "'../../app/gone/route.js' or its corresponding type declarations."), r"rm -rf \.next"),
    "a package that both errors name": (
        [("pnpm --filter api typecheck 2>&1 | tail -20", 0,
         'src/a.ts(2,10): error TS2305: Module \'"@shop/core"\' has no exported member \'Coupon\'.\n '
         "ELIFECYCLE  Command failed with exit code 2."), ("grep -n Coupon packages/core/src/index.ts", 0,
         "3: export type Coupon"),
         ("pnpm --filter @shop/core build 2>&1 | tail -3 && pnpm --filter api typecheck 2>&1 | tail -20", 0, "built")],
        ("pnpm --filter web typecheck 2>&1 | tail -20", 0,
         'src/b.ts(1,10): error TS2305: Module \'"@shop/core"\' has no exported member \'Refund\'.\n '
         "ELIFECYCLE  Command failed with exit code 2."), r"@shop/core build"),
    "a feature that both errors name": (
        [("cargo test --test e2e 2>&1 | tail -20", 0,
         "error: target `e2e` in package `shop` requires the features: `testing`\nConsider enabling "
         'them by passing, e.g., `--features="testing"`'),
         ("cargo test --test e2e --features testing 2>&1 | tail -20", 0, "test result: ok")],
        ("cargo test --test api", 101,
         "error: target `api` in package `shop` requires the features: `testing`\nConsider enabling "
         'them by passing, e.g., `--features="testing"`'), r"--features testing"),
    "another package to build": (
        [("npx vitest run apps/api 2>&1 | tail -20", 0,
         ' FAIL  apps/api/a.test.ts\nError: Failed to resolve entry for package "@shop/core". The '
         "package may have incorrect main/module/exports specified in its package.json.\n Test Files "
         " 1 failed (1)"), "pnpm -r build", ("npx vitest run apps/api 2>&1 | tail -20", 0, "Tests 3 passed")],
        ("pnpm test", 1, ' FAIL  apps/web/b.test.ts\nError: Failed to resolve entry for package "@shop/ui". The '
         "package may have incorrect main/module/exports specified in its package.json.\n Test Files "
         " 1 failed (1)"), r"pnpm -r build"),
    "another value without its prefix": (
        [("cargo test -p core 2>&1 | tail -20", 0,
         "error: package ID specification `core` did not match any packages\n\nhelp: a package with a "
         "similar name exists: `shop-core`"), ("cargo test -p shop-core 2>&1 | tail -20", 0, "test result: ok")],
        ("cargo check -p cli", 101, "error: package ID specification `cli` did not match any packages"), r"shop-cli"),
    "another value behind a pipe": (
        [("pnpm turbo build --filter=web 2>&1 | tail -20", 0,
         "turbo 2.5.0\n\n  x No package found with name 'web' in workspace"),
         ("pnpm turbo build --filter=@shop/web 2>&1 | tail -20", 0, "Tasks: 3 successful")],
        ("pnpm turbo test --filter=api", 1, "  x No package found with name 'api' in workspace"), r"@shop/api"),
    "another value of a flag to drop": (
        [("gh issue create --title 'a b' --label tech-debt --body 'c d'", 1,
         "could not add label: 'tech-debt' not found"), ("gh issue create --title 'a b' --body 'c d'", 0, "url")],
        ("gh issue create --title 'e f' --body 'g h' --label refactor", 1, "could not add label: 'refactor' not found"),
         r"^(?!.*refactor`).*drop `--label`"),
    "another count": (
        [("deno fmt --check", 1,
         "from /srv/shop/a.ts:\n3 | -const a=1\n3 | +const a = 1;\n\nerror: Found 1 not formatted file "
         "in 20 files"), "deno fmt", ("deno fmt --check", 0, "Checked 20 files")],
        ("deno task check", 1, "from /srv/shop/b.ts:\n3 | -x\n\nerror: Found 3 not formatted files in 21 files"),
         r"deno fmt"),
    "other rules that a linter can mend": (
        [("npm run lint 2>&1 | tail -20", 0, "/srv/shop/src/a.ts\n  1:1  error  Run autofix to sort these imports!  "
         "simple-import-sort/imports\n\n✖ 1 problem (1 error, 0 warnings)\n  1 error and 0 warnings "
         "potentially fixable with the `--fix` option."), "npx eslint --fix src/a.ts",
         ("npm run lint 2>&1 | tail -20", 0, "> eslint .")],
        ("npx eslint src/b.ts", 1,
         "/srv/shop/src/b.ts\n  4:1  error  There should be no empty line within import group  "
         "import/order\n  9:2  error  Missing semicolon  semi\n\n✖ 2 problems (2 errors, 0 warnings)\n  "
         "2 errors and 0 warnings potentially fixable with the `--fix` option."), r"--fix"),
    "no rule that it cannot mend": (
        [("npm run lint 2>&1 | tail -20", 0,
         "/srv/shop/src/a.ts\n  1:1  error  Missing semicolon  semi\n\n✖ 1 problem (1 error, 0 "
         "warnings)\n  1 error and 0 warnings potentially fixable with the `--fix` option."),
         "npx eslint --fix src/a.ts", ("npm run lint 2>&1 | tail -20", 0, "> eslint .")],
        ("npx eslint src/b.ts", 1,
         "/srv/shop/src/b.ts\n  4:1  error  'a' is defined but never used  no-unused-vars\n\n✖ 1 "
         "problem (1 error, 0 warnings)"), None),
    "no other value for a name that is taken": (
        [("git checkout -b cart", 128, "fatal: a branch named 'cart' already exists"), "git checkout -b cart-2"],
        ("git checkout -b tax", 128, "fatal: a branch named 'tax' already exists"), None),
    "another wording of one formatter": (
        [("dotnet format --verify-no-changes", 2,
         "/srv/shop/A.cs(3,5): error WHITESPACE: Fix whitespace formatting. Delete 2 characters. "
         "[/srv/shop/A.csproj]"), "dotnet format", "dotnet format --verify-no-changes"],
        ("dotnet format --verify-no-changes 2>&1 | tail -20", 0,
         "/srv/shop/B.cs(9,1): error WHITESPACE: Fix whitespace formatting. Insert '\\s'. "
         "[/srv/shop/A.csproj]"), r"`dotnet format`"),
}
# fmt: on


@pytest.mark.parametrize("kind", KINDS)
def test_the_lesson_reaches_only_errors_that_its_fix_mends(project, kind):
    (project.ws.root / ".gitignore").write_text(".next")
    check_carried(project, *KINDS[kind])


def test_a_full_install_is_no_fix_for_another_package_where_it_has_been_made(project):
    first, later, _ = KINDS["a full install, for another package"]
    (project.ws.root / "node_modules").mkdir()
    check_carried(project, first, later, None)
