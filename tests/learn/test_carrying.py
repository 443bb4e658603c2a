"""A fix that one session found is shown made to another session's call, which is like the first but not the same."""

import pytest

from learn.steps import check_carried
from sapwood.model import Edit


def missing(module):
    return f"Traceback (most recent call last):\nModuleNotFoundError: No module named '{module}'"


def modified_by(hook):
    return f"{hook}{'.' * 40}Failed\n- hook id: {hook}\n- files were modified by this hook\nmypy{'.' * 40}Passed"


NO_PYTHON = "bash: line 1: python: command not found"
NO_PCRE = "grep: invalid option -- P\nusage: grep [-abcdDEFGHhIiJLlMmnOopqRSsUVvwXxZz] [-A num] [-B num]"
NO_SHOW_ALL = "cat: illegal option -- A\nusage: cat [-belnstuv] [file ...]"
CLASSIC = (
    "GraphQL: Projects (classic) is being deprecated in favor of the new Projects experience, see: "
    "https://github.blog/changelog/. (repository.issue.projectCards)"
)
IGNORED = (
    "The following paths are ignored by one of your .gitignore files:\n{}\nhint: Use -f if you really want to add them."
)
NO_DAEMON = "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?"
MANAGED = (
    "error: externally-managed-environment\n\n× This environment is externally managed\n╰─> To install Python packages"
)

# Each is (the first session, the later failing call, a pattern for the fix that it is told).
# fmt: off
KINDS = {
    "a launcher for a module": (
        [("python -m pytest tests/a.py -q", 127, NO_PYTHON), "uv run pytest tests/a.py -q"],
        ("python -c 'print(1)'", 127, NO_PYTHON), r"`uv run python -c 'print\(1\)'`"),
    "another interpreter": (
        [("python -c 'import shop'", 127, NO_PYTHON), ".venv/bin/python -c 'import shop'"],
        ("python -m pytest -q | tail", 0, NO_PYTHON), r"`\.venv/bin/python -m pytest -q`"),
    "an interpreter that only got further": (
        [("python -m pytest", 127, NO_PYTHON), ("python3 -m pytest", 1, "/usr/bin/python3: No module named pytest"),
         "poetry run pytest"],
        ("python -m pytest -x", 127, NO_PYTHON), r"`poetry run python -m pytest -x`"),
    "one launcher for another": (
        [("poetry run pytest", 127, "zsh: command not found: poetry"), "uv run pytest"],
        ("poetry run mypy src", 127, "zsh: command not found: poetry"), r"`uv run mypy src`"),
    "the interpreter that has the packages": (
        [("python3 -c 'import stripe; print(stripe)'", 1, missing("stripe")),
         "uv run python3 -c 'import stripe; print(stripe.VERSION)'"],
        ("python3 -c 'import boto3'", 1, missing("boto3")), r"`uv run python3 -c 'import boto3'`"),
    "an environment to activate": (
        [("python3 manage.py check", 1, missing("django")), "source venv/bin/activate && python3 manage.py check"],
        ("python3 manage.py test", 1, missing("django")), r"source venv/bin/activate"),
    "a long script": (
        [("python -c 'import shop'", 127, NO_PYTHON), "uv run python -c 'import shop'"],
        ("python -c '\nimport shop\nprint(shop)\n'", 127, NO_PYTHON), r"start it with `uv run python`"),
    "a prefix of two words": (
        [("trace all gh issue view 7", 127, "bash: trace: command not found"), "gh issue view 7"],
        ("trace all make test", 127, "bash: trace: command not found"), r"drop `trace all`, and run `make test`"),
    "another stage of a pipe": (
        [("sed -n 3p a.py | cat -A", 1, NO_SHOW_ALL), "sed -n 3p a.py | od -c | head"],
        ("head -2 b.py | cat -A", 1, NO_SHOW_ALL), r"`od -c`"),
    "another viewer": (
        [("cat -A a.py | head", 0, NO_SHOW_ALL), "xxd a.py | head"],
        ("cat -A src/b.py", 1, NO_SHOW_ALL), r"`xxd src/b\.py`"),
    "a viewer after one that was rejected too": (
        [("cat -A a.py", 1, "error: unexpected argument '-A' found"),
         ("/bin/cat -A a.py | head", 0, "/bin/" + NO_SHOW_ALL), "cat -v a.py"],
        ("cat -A b.py", 1, "error: unexpected argument '-A' found"), r"`cat -v b\.py`"),
    "one letter of several flags": (
        [("grep -oP 'id=[0-9]+' a.log", 2, NO_PCRE), "grep -oE 'id=[0-9]+' a.log"],
        ("grep -rnP 'TODO|FIXME' src", 2, NO_PCRE), r"`grep -rnE 'TODO\|FIXME' src`"),
    "the dialect of sed": (
        [("sed -i 's/a/b/' src/a.py", 1, 'sed: 1: "src/a.py": unterminated substitute pattern'),
         "sed -i '' 's/a/b/' src/a.py"],
        ("sed -i 's/c/d/g' cart.py", 1, 'sed: 1: "cart.py": command c expects \\ followed by text'),
        r"sed -i '' 's/c/d/g' cart\.py"),
    "a check that mends": (
        [("git commit -m a", 1, modified_by("black")), "git add -u && git commit -m a"],
        ("pre-commit run --all-files | tail", 0, modified_by("black")), r"run it again"),
    "a tool that only looks, and is refused": (
        [("gh issue view 12", 1, CLASSIC), "gh issue view 12 --json title,body"],
        ("gh issue view 40", 1, CLASSIC), r"`gh issue view 40 --json title,body`"),
    "another route to the same thing": (
        [("gh issue view 512", 1, CLASSIC), "gh api repos/shop/shop/issues/512 --jq .body"],
        ("gh issue view 530 --comments", 1, CLASSIC), r"`gh api repos/shop/shop/issues/530 --jq .body`"),
    "a service for a tool that only looks": (
        [("docker ps", 1, NO_DAEMON), "colima start", "docker ps"],
        ("docker compose up -d", 1, NO_DAEMON), r"`colima start`"),
    "a path that git ignores": (
        [("git add src/a.ts dist/out.css && git commit -m a", 1, IGNORED.format("dist")),
         "git add src/a.ts && git commit -m a"],
        ("git add src/b.ts dist/out.css", 1, IGNORED.format("dist")), r"`git add src/b\.ts`"),
    "a path that is added all the same": (
        [("git add docs/plans/a.md && git commit -m a", 1, IGNORED.format("docs/plans")),
         "git add -f docs/plans/a.md && git commit -m a"],
        ("git add docs/plans/b.md", 1, IGNORED.format("docs/plans")), r"`git add -f docs/plans/b\.md`"),
    "no other ignored path is added": (
        [("git add docs/plans/a.md", 1, IGNORED.format("docs/plans")), "git add -f docs/plans/a.md"],
        ("git add exports/users.csv", 1, IGNORED.format("exports")), None),
    "another installer": (
        [("pip install httpx", 1, MANAGED), "uv pip install httpx"],
        ("pip install rich", 1, MANAGED), r"`uv pip install rich`"),
    "a plugin in place of a program": (
        [("docker-compose up -d db", 127, "bash: docker-compose: command not found"), "docker compose up -d db"],
        ("docker-compose logs web", 127, "bash: docker-compose: command not found"), r"`docker compose logs web`"),
    "a program that is not on the path": (
        [("cargo test", 127, "bash: cargo: command not found"), "which cargo", "~/.cargo/bin/cargo test"],
        ("cargo build --release", 127, "bash: cargo: command not found"), r"`~/\.cargo/bin/cargo build --release`"),
    "a path that is exported": (
        [("go test ./...", 127, "bash: go: command not found"), "export PATH=$PATH:/usr/local/go/bin && go test ./..."],
        ("go vet ./api", 127, "bash: go: command not found"), r"export PATH=\$PATH:/usr/local/go/bin"),
    "a tool of the project's packages": (
        [("tsc --noEmit", 127, "zsh: command not found: tsc"), "npx tsc --noEmit"],
        ("tsc -p web", 127, "zsh: command not found: tsc"), r"`npx tsc -p web`"),
    "a missing program on another machine": (
        [("ssh web 'docker ps'", 127, "bash: line 1: docker: command not found"), "ssh web '/opt/bin/docker ps'"],
        ("ssh web 'docker logs api'", 127, "bash: line 1: docker: command not found"), r"/opt/bin/docker logs api"),
    "no terminal in a container": (
        [("docker exec -it db psql -c 'select 1'", 1, "the input device is not a TTY"),
         "docker exec db psql -c 'select 1'"],
        ("docker exec -it web pytest", 1, "the input device is not a TTY"), r"`docker exec web pytest`"),
    "another user in a container": (
        [("docker exec db psql -U postgres -c 'select 1'", 2, 'psql: error: FATAL:  role "postgres" does not exist'),
         "docker exec db psql -U shop -c 'select 1'"],
        ("docker exec db psql -U postgres -c '\\dt'", 2, 'psql: error: FATAL:  role "postgres" does not exist'),
        r"psql -U shop"),
    "a container with another name": (
        [("docker exec web ls", 1, "Error response from daemon: No such container: web"), "docker ps",
         "docker exec shop-web-1 ls"],
        ("docker exec web pytest", 1, "Error response from daemon: No such container: web"),
        r"`docker exec shop-web-1 pytest`"),
    "a field with another name": (
        [("gh pr checks 7 --json name,status", 1, 'Unknown JSON field: "status"\nAvailable fields:\n  name\n  state'),
         "gh pr checks 7 --json name,state"],
        ("gh pr checks 9 --json link,status", 1, 'Unknown JSON field: "status"\nAvailable fields:\n  name\n  state'),
        r"--json \w+,state"),
    "a default branch with another name": (
        [("git diff main...HEAD", 128, "fatal: ambiguous argument 'main...HEAD': unknown revision or path not in the "
          "working tree."), "git branch -a", "git diff master...HEAD"],
        ("git diff main...HEAD --stat", 128, "fatal: ambiguous argument 'main...HEAD': unknown revision or path not in "
         "the working tree."), r"git diff master\.\.\.HEAD --stat"),
    "a variable for a tool": (
        [("gh pr create --fill", 1, "GraphQL: Resource not accessible by personal access token (createPullRequest)"),
         "GH_TOKEN= gh pr create --fill"],
        ("gh pr create --title a", 1, "GraphQL: Resource not accessible by personal access token (createPullRequest)"),
        r"`GH_TOKEN= gh pr create --title a`"),
    "a variable that must be unset": (
        [("gh pr create --fill", 1, "GraphQL: Resource not accessible by personal access token (createPullRequest)"),
         "env -u GH_TOKEN gh pr create --fill"],
        ("gh pr create --title a", 1, "GraphQL: Resource not accessible by personal access token (createPullRequest)"),
        r"`env -u GH_TOKEN gh pr create --title a`"),
    "a cache that cannot be written": (
        [("uv run pytest", 2, "error: failed to open file `/home/a/.cache/uv/.git`: Operation not permitted"),
         "UV_CACHE_DIR=/tmp/uv uv run pytest"],
        ("uv run ruff check", 2, "error: failed to open file `/home/a/.cache/uv/.git`: Operation not permitted"),
        r"`UV_CACHE_DIR=/tmp/uv uv run ruff check`"),
    "a manifest in a subfolder": (
        [("cargo test", 101, "error: could not find `Cargo.toml` in `/srv/shop` or any parent directory"),
         "cd engine && cargo test"],
        ("cargo clippy", 101, "error: could not find `Cargo.toml` in `/srv/shop` or any parent directory"),
        r"cd \S*engine && cargo clippy"),
    "a name that the shell keeps": (
        [("status=$(git status -s); echo $status", 1, "zsh:1: read-only variable: status"),
         "st=$(git status -s); echo $st"],
        ("make; status=$?", 1, "zsh:1: read-only variable: status"), None),
    "a pattern in a flag": (
        [("grep -rn cart --include=*.ts src", 1, "zsh:1: no matches found: --include=*.ts"),
         "grep -rn cart --include='*.ts' src"],
        ("grep -r total --include=*.go .", 1, "zsh:1: no matches found: --include=*.go"), r"'(--include=)?\*\.go'"),
    "a pattern in a long command": (
        [("git add app/[id]/a.ts", 1, "zsh: no matches found: app/[id]/a.ts"), "git add 'app/[id]/a.ts'"],
        ("git add app/[id]/b.ts" + " lib/cart.ts" * 30, 1, "zsh: no matches found: app/[id]/b.ts"),
        r"quote the argument, as in `'app/\[id\]/b\.ts'`"),
    "a script that is not executable": (
        [("./scripts/check.sh", 126, "bash: ./scripts/check.sh: Permission denied"), "bash scripts/check.sh"],
        ("./scripts/check.sh web", 126, "bash: ./scripts/check.sh: Permission denied"),
        r"bash \S*scripts/check\.sh web"),
    "a subcommand that has moved": (
        [("npx styler --write src/a.ts", 1, "error: unknown option '--write'"), "npx styler --help",
         "npx styler fix src/a.ts"],
        ("npx styler --write src/b.ts", 1, "error: unknown option '--write'"), r"`npx styler fix src/b\.ts`"),
    "one test name at a time": (
        [("cargo test cart total", 1, "error: unexpected argument 'total' found\n\nUsage: cargo test [OPTIONS]"),
         "cargo test -- cart total"],
        ("cargo test tax fees", 1, "error: unexpected argument 'fees' found\n\nUsage: cargo test [OPTIONS]"),
        r"cargo test -- "),
    "a package with no library": (
        [("cargo test --lib cart", 101, "error: no library targets found in package `shop`"), "cargo test cart"],
        ("cargo test --lib tax", 101, "error: no library targets found in package `shop`"), r"`cargo test tax`"),
    "a linter's rule": (
        [("golangci-lint run", 1, "a.go:3:2: os/exec.Command must not be called (noctx)"),
         Edit("a.go", 'exec.Command("git")', 'exec.CommandContext(ctx, "git")'), "golangci-lint run"],
        ("golangci-lint run", 1, "b.go:9:2: os/exec.Command must not be called (noctx)"), None),
    "a backend to set up": (
        [("terraform plan 2>&1 | tail", 0, '│ Error: Backend initialization required, please run "terraform init"'),
         "terraform init", "terraform plan 2>&1 | tail"],
        ("terraform validate", 1, '│ Error: Backend initialization required, please run "terraform init"'),
        r"`terraform init`"),
    "a profile for a cloud tool that only looks": (
        [("aws s3 ls", 253, 'Unable to locate credentials. You can configure credentials by running "aws configure".'),
         "aws s3 ls --profile shop"],
        ("aws s3 ls s3://cart", 253, "Unable to locate credentials. You can configure credentials by running "
         '"aws configure".'), r"--profile shop"),
    "a java for the build": (
        [("./gradlew test", 1, "The operation couldn't be completed. Unable to locate a Java Runtime."),
         "JAVA_HOME=/opt/jdk21 ./gradlew test"],
        ("./gradlew assemble", 1, "The operation couldn't be completed. Unable to locate a Java Runtime."),
        r"`JAVA_HOME=/opt/jdk21 \./gradlew assemble`"),
    "a simulator with another name": (
        [("xcodebuild test -scheme Shop -destination 'name=iPhone 15' | tail", 0,
          "xcodebuild: error: Unable to find a device matching the provided destination specifier:"),
         "xcodebuild test -scheme Shop -destination 'name=iPhone 17' | tail"],
        ("xcodebuild build -scheme Shop -destination 'name=iPhone 15'", 70,
         "xcodebuild: error: Unable to find a device matching the provided destination specifier:"), r"iPhone 17"),
    "a column with another name": (
        [("sqlite3 shop.db 'select title from orders'", 1, "Error: in prepare, no such column: title"),
         "sqlite3 shop.db .schema", "sqlite3 shop.db 'select name from orders'"],
        ("sqlite3 shop.db 'select size from carts'", 1, "Error: in prepare, no such column: size"), None),
    "a launcher that the call has already": (
        [("python3 -c 'import stripe'", 1, missing("stripe")), "uv run python3 -c 'import stripe'"],
        (".venv/bin/python -c 'import boto3'", 1, missing("boto3")), None),
    "a word that the shell took for a program": (
        [("golangci-lint run", 127, "zsh: command not found: golangci-lint"), "mise exec -- golangci-lint run"],
        ('gh pr comment 7 --body "see `cartTotal`"', 0, "zsh: command not found: cartTotal"), None),
    "a file that one commit lacks": (
        [("git show main:a.py", 128, "fatal: path 'a.py' does not exist in 'main'"), "git show main:src/a.py"],
        ("git show main:b.py", 128, "fatal: path 'b.py' does not exist in 'main'"), None),
    "a look between the failure and the fix": (
        [("cd api && pytest -q 2>&1 | tail -5", 0, "zsh: command not found: pytest"), "ls api", "cat api/Makefile",
         "which python3", "cd api && ls -a", "cd api && .venv/bin/pytest -q 2>&1 | tail -5"],
        ("cd api && pytest tests/a.py", 127, "zsh: command not found: pytest"), r"\.venv/bin/pytest tests/a\.py"),
    "a launcher, and other tests": (
        [("pytest tests/a.py", 127, "zsh: command not found: pytest"), "uv run pytest tests/b.py -k cart"],
        ("pytest", 127, "zsh: command not found: pytest"), r"`uv run pytest`"),
    "a module in place of a program": (
        [("pip install httpx", 127, "zsh: command not found: pip"), "python3 -m pip install httpx"],
        ("pip list", 127, "zsh: command not found: pip"), r"`python3 -m pip list`"),
    "another package manager": (
        [("npm run build", 127, "zsh: command not found: npm"), "bun run build"],
        ("npm run lint", 127, "zsh: command not found: npm"), r"`bun run lint`"),
    "another searcher": (
        [("rg -n cart src", 127, "bash: line 1: rg: command not found"), "grep -rn cart src"],
        ("rg total lib", 127, "bash: line 1: rg: command not found"), r"`grep -rn total lib`"),
    "another reader of JSON": (
        [("cat a.json | jq .name", 127, "bash: line 1: jq: command not found"),
         "cat a.json | python3 -m json.tool"],
        ("curl -s localhost | jq .", 127, "bash: line 1: jq: command not found"), r"json\.tool"),
    "a version manager to load": (
        [("node a.js", 127, "bash: node: command not found"), "source ~/.nvm/nvm.sh && nvm use 20 && node a.js"],
        ("node b.js", 127, "bash: node: command not found"), r"source ~/\.nvm/nvm\.sh.*nvm use 20"),
    "a shell of the project": (
        [("mix test", 127, "bash: mix: command not found"), "nix develop -c mix test"],
        ("mix compile", 127, "bash: mix: command not found"), r"`nix develop -c mix compile`"),
    "a container in place of the machine": (
        [("php artisan test", 127, "zsh: command not found: php"), "docker compose exec app php artisan test"],
        ("php artisan route:list", 127, "zsh: command not found: php"), r"docker compose exec app php artisan route"),
    "a database client in a container": (
        [("psql -c 'select 1'", 127, "zsh: command not found: psql"), "docker ps",
         "docker exec shop-db psql -U shop -c 'select 1'"],
        ("psql -c '\\dt'", 127, "zsh: command not found: psql"), r"docker exec shop-db psql"),
    "a login shell on another machine": (
        [("ssh web 'cd app && pnpm build'", 127, "bash: line 1: pnpm: command not found"),
         "ssh web 'export PATH=$HOME/.local/bin:$PATH && cd app && pnpm build'"],
        ("ssh web 'cd app && pnpm test'", 127, "bash: line 1: pnpm: command not found"), r"PATH=\$HOME/\.local/bin"),
    "another user on another machine": (
        [("ssh web uptime", 255, "dev@web: Permission denied (publickey)."), "ssh deploy@web uptime"],
        ("ssh web 'df -h'", 255, "dev@web: Permission denied (publickey)."), r"ssh deploy@web"),
    "a key for another machine": (
        [("ssh web uptime", 255, "dev@web: Permission denied (publickey)."), "ssh -i ~/.ssh/shop web uptime"],
        ("ssh web 'df -h'", 255, "dev@web: Permission denied (publickey)."), r"ssh -i ~/\.ssh/shop web"),
    "a path for imports": (
        [("pytest tests/a.py", 2, missing("shop")), "PYTHONPATH=src pytest tests/a.py"],
        ("python scripts/seed.py", 1, missing("shop")), r"`PYTHONPATH=src python scripts/seed\.py`"),
    "an extra for the launcher": (
        [("uv run pytest", 2, "error: Failed to spawn: `pytest`\n  Caused by: No such file or directory (os error 2)"),
         "uv run --extra dev pytest"],
        ("uv run pytest -x a.py", 2, "error: Failed to spawn: `pytest`\n  Caused by: No such file or directory"),
        r"`uv run --extra dev pytest -x a\.py`"),
    "a flag of a plugin that is missing": (
        [("pytest --timeout=30 -q", 4, "pytest: error: unrecognized arguments: --timeout=30"),
         "pytest -q"],
        ("pytest a.py --timeout=60", 4, "pytest: error: unrecognized arguments: --timeout=60"),
        r"`pytest a\.py`"),
    "a flag that was renamed": (
        [("npx jest --testPathPattern=cart", 1, 'Option "testPathPattern" was replaced by "--testPathPatterns".'),
         "npx jest --testPathPatterns=cart"],
        ("npx jest --testPathPattern=tax", 1, 'Option "testPathPattern" was replaced by "--testPathPatterns".'),
        r"`npx jest --testPathPatterns=tax`"),
    "a date in another dialect": (
        [("date -d yesterday +%F", 1, "date: illegal option -- d\nusage: date [-jnRu]"), "date -v-1d +%F"],
        ("date -d '2 days ago'", 1, "date: illegal option -- d\nusage: date [-jnRu]"), r"date -v-1d"),
    "a branch with no upstream": (
        [("git push", 128, "fatal: The current branch cart has no upstream branch."), "git push -u origin cart"],
        ("git push", 128, "fatal: The current branch tax has no upstream branch."), r"`git push -u origin tax`"),
    "branches that have diverged": (
        [("git pull", 128, "fatal: Need to specify how to reconcile divergent branches."), "git pull --rebase"],
        ("git pull origin main", 128, "fatal: Need to specify how to reconcile divergent branches."),
        r"git pull --rebase origin main"),
    "an editor that cannot open": (
        [("git rebase --continue", 1, "error: Terminal is dumb, but EDITOR unset"),
         "GIT_EDITOR=true git rebase --continue"],
        ("git rebase --continue", 1, "error: Terminal is dumb, but EDITOR unset"), r"GIT_EDITOR=true git rebase"),
    "a repository that must be named": (
        [("gh pr create --fill", 1, "create failed: GraphQL: Head sha can't be blank (createPullRequest)"),
         "git remote -v", "gh pr create --fill --repo shop/shop"],
        ("gh pr create --title a", 1, "create failed: GraphQL: Head sha can't be blank (createPullRequest)"),
        r"--repo shop/shop"),
    "a label that does not exist": (
        [("gh issue create --title a --label chore", 1, "could not add label: 'chore' not found"), "gh label list",
         "gh issue create --title a --label task"],
        ("gh issue create --title b --label chore", 1, "could not add label: 'chore' not found"), r"--label task"),
    "a path that is taken from the wrong folder": (
        [("git add web/a.ts", 128, "fatal: pathspec 'web/a.ts' did not match any files"), "pwd",
         "cd \"$(git rev-parse --show-toplevel)\" && git add web/a.ts"],
        ("git add web/b.ts", 128, "fatal: pathspec 'web/b.ts' did not match any files"), r"project root"),
    "a formatter's difference": (
        [("cargo fmt --check", 1, "Diff in /srv/shop/src/a.rs:3:\n-fn a(){}\n+fn a() {}"), "cargo fmt",
         "cargo fmt --check"],
        ("cargo fmt --all -- --check", 1, "Diff in /srv/shop/src/b.rs:9:\n-x\n+y"), r"`cargo fmt`"),
    "imports to sort": (
        [("ruff check .", 1, "I001 [*] Import block is un-sorted or un-formatted\n --> a.py:1:1\nFound 1 error.\n"
          "[*] 1 fixable with the `--fix` option."), "ruff check --fix .", "ruff check ."],
        ("ruff check src", 1, "I001 [*] Import block is un-sorted or un-formatted\n --> b.py:1:1\nFound 1 error.\n"
         "[*] 1 fixable with the `--fix` option."), r"ruff check --fix"),
    "a package with another name": (
        [("cargo test -p core", 101, "error: package ID specification `core` did not match any packages"),
         "grep name crates/core/Cargo.toml", "cargo test -p shop-core"],
        ("cargo check -p core", 101, "error: package ID specification `core` did not match any packages"),
        r"`cargo check -p shop-core`"),
    "a target with another name": (
        [("make test", 2, "make: *** No rule to make target 'test'.  Stop."), "grep : Makefile", "make check"],
        ("make test", 2, "make: *** No rule to make target 'test'.  Stop."), r"`make check`"),
    "a task that is ambiguous": (
        [("./gradlew testDebug", 1, "FAILURE: Build failed with an exception.\n* What went wrong:\nCannot locate tasks "
          "that match 'testDebug' as task 'testDebug' is ambiguous in root project 'shop'."),
         "./gradlew testFreeDebugUnitTest"],
        ("./gradlew testDebug", 1, "FAILURE: Build failed with an exception.\n* What went wrong:\nCannot locate tasks "
         "that match 'testDebug' as task 'testDebug' is ambiguous in root project 'shop'."), r"testFreeDebugUnitTest"),
    "a solution that must be named": (
        [("dotnet build", 1, "MSBUILD : error MSB1011: Specify which project or solution file to use because this "
          "folder contains more than one project or solution file."), "ls", "dotnet build Shop.sln"],
        ("dotnet test", 1, "MSBUILD : error MSB1011: Specify which project or solution file to use because this "
         "folder contains more than one project or solution file."), r"dotnet test Shop\.sln"),
    "a native module to rebuild": (
        [("npm test", 1, "Error: The module '/srv/shop/node_modules/sqlite3/a.node'\nwas compiled against a different "
          "Node.js version using\nNODE_MODULE_VERSION 115."), "node -v", "npm rebuild sqlite3", "npm test"],
        ("npx vitest run", 1, "Error: The module '/srv/shop/node_modules/sqlite3/a.node'\nwas compiled against a "
         "different Node.js version using\nNODE_MODULE_VERSION 115."), r"npm rebuild sqlite3"),
    "browsers to install": (
        [("npx playwright test", 1, "Error: browserType.launch: Executable doesn't exist at /home/a/chromium-1/chrome"),
         "npx playwright install chromium", "npx playwright test"],
        ("npm run e2e", 1, "Error: browserType.launch: Executable doesn't exist at /home/a/chromium-2/chrome"),
        r"playwright install chromium"),
    "variables from a file": (
        [("python seed.py", 1, "KeyError: 'DATABASE_URL'"), "set -a; source .env; set +a; python seed.py"],
        ("python report.py", 1, "KeyError: 'DATABASE_URL'"), r"source \.env"),
    "another port": (
        [("curl -s localhost:3000/health", 7, "curl: (7) Failed to connect to localhost port 3000: Connection refused"),
         "curl -s localhost:4000/health"],
        ("psql -p 5432", 2, "psql: error: connection to localhost, port 5432 failed: Connection refused"), None),
    "a stamp that git cannot give": (
        [("go build ./...", 1, "error obtaining VCS status: exit status 128\n\tUse -buildvcs=false to disable."),
         "go build -buildvcs=false ./..."],
        ("go build ./api", 1, "error obtaining VCS status: exit status 128\n\tUse -buildvcs=false to disable."),
        r"`go build -buildvcs=false \./api`"),
    "a namespace for a tool that only looks": (
        [("kubectl get pod web", 1, 'Error from server (NotFound): pods "web" not found'),
         "kubectl get pod web -n shop"],
        ("kubectl logs web", 1, 'Error from server (NotFound): pods "web" not found'), r"-n shop"),
    "a message that a hook refuses": (
        [("git commit -m 'Add the cart'", 1, "✖   subject may not be empty [subject-empty]\n✖   found 2 problems"),
         "git commit -m 'feat: add the cart'"],
        ("git commit -m 'Fix tax'", 1, "✖   subject may not be empty [subject-empty]\n✖   found 2 problems"),
        r"feat: "),
    "an alias that asks": (
        [("ls -t src", 2, "error: a value is required for '--time <FIELD>' but none was supplied"), "/bin/ls -t src"],
        ("ls -t docs", 2, "error: a value is required for '--time <FIELD>' but none was supplied"), r"/bin/ls -t docs"),
    "a folder that a build must make": (
        [("cargo test 2>&1 | tail -30", 0,
          "error: #[derive(RustEmbed)] folder '/srv/shop/ui/dist' does not exist. cwd: '/srv/shop'\n "
          "--> src/embed.rs:3:1\nerror[E0599]: no function or associated item named `get` found for "
          "struct `Assets`\nerror: could not compile `shop` (lib) due to 2 previous errors"), "ls ui",
         "cd ui && npm install 2>&1 | tail -3 && npm run build 2>&1 | tail -5", "cargo test 2>&1 | tail -30"],
        ("cargo build 2>&1 | tail", 0,
         "error: #[derive(RustEmbed)] folder '/srv/shop/ui/dist' does not exist. cwd: '/srv/shop'\n "
         "--> src/embed.rs:3:1\nerror: could not compile `shop` (lib) due to 2 previous errors"), r"npm run build"),
    "a flag's value after the subcommand": (
        [("cargo run -- serve", 101,
          "error: `cargo run` could not determine which binary to run. Use the `--bin` option to "
          "specify a binary, or the `default-run` manifest key.\navailable binaries: shop, seed"),
         "cargo run --bin shop -- serve"],
        "cargo run -- --help", r"--bin shop"),
    "unknown wording behind a pipe": (
        [("./gradlew test 2>&1 | tail -20", 0,
          "The operation couldn’t be completed. Unable to locate a Java Runtime.\nPlease visit "
          "http://www.java.com for information on installing Java."), "ls /Applications | grep -i android",
         'export JAVA_HOME="/Applications/Android Studio.app/Contents/jbr/Contents/Home" && '
         "./gradlew test 2>&1 | tail -20"],
        "./gradlew assembleDebug 2>&1 | tail -30", r"JAVA_HOME"),
    "a host with another name": (
        [('ssh nas "uptime"', 255,
          "ssh: Could not resolve hostname nas: nodename nor servname provided, or not known"), "cat ~/.ssh/config",
         'ssh nas.lan "uptime"'],
        'ssh nas "df -h"', r"nas\.lan"),
    "another client in a container": (
        [("docker exec web curl -s localhost:80/health", 127,
          'OCI runtime exec failed: exec failed: unable to start container process: exec: "curl": '
          "executable file not found in $PATH: unknown"), "docker exec web wget -qO- localhost:80/health"],
        "docker exec web curl -s localhost:80/ready", r"wget"),
    "another shell in a container": (
        [('docker exec web bash -c "ls /app"', 127,
          'OCI runtime exec failed: exec failed: unable to start container process: exec: "bash": '
          "executable file not found in $PATH: unknown"), 'docker exec web sh -c "ls /app"'],
        'docker exec web bash -c "env"', r"web sh -c"),
    "a value where a subcommand could be": (
        [('docker exec db psql -U postgres -c "select 1"', 2,
          'psql: error: connection to server on socket "/var/run/postgresql/.s.PGSQL.5432" failed: '
          'FATAL:  role "postgres" does not exist'), "grep POSTGRES docker-compose.yml",
         'docker exec db psql -U shop -d shop -c "select 1"'],
        'docker exec db psql -U postgres -c "\\dt"', r"-U shop"),
    "a file given before the subcommand": (
        [("docker compose ps", 1, "no configuration file provided: not found"), "find . -name 'docker-compose*'",
         "docker compose -f infra/docker-compose.yml ps"],
        "docker compose logs web --tail 20", r"-f infra/docker-compose\.yml logs"),
    "a shell that has the tools": (
        [("cargo test 2>&1 | tail", 0,
          "error: linker `cc` not found\n  = note: No such file or directory (os error 2)"),
         "nix develop -c cargo test 2>&1 | tail"],
        "cargo build", r"nix develop -c cargo build"),
    "a launcher that is a script of the project": (
        [("pnpm build 2>&1 | tail", 0,
          "Error: Invalid environment variables\n ELIFECYCLE  Command failed with exit code 1."),
         "pnpm with-env pnpm build 2>&1 | tail"],
        ("pnpm build", 1, "Error: Invalid environment variables"), r"pnpm with-env pnpm build"),
    "the program that the error advises": (
        [("pnpm test", 1, " ERROR  This project is configured to use bun"), "bun test"],
        "pnpm test", r"`bun test`"),
    "a flag that was replaced": (
        [("npx jest --testPathPattern cart 2>&1 | tail", 0,
          '● Deprecation Warning:\n  Option "testPathPattern" was replaced by "--testPathPatterns". '
          '"--testPathPatterns" is only available as a command-line option.\n  Please update your '
          "configuration."), "npx jest --testPathPatterns cart 2>&1 | tail"],
        "npx jest --testPathPattern=tax | tail", r"--testPathPatterns"),
    "a push that the error asks for": (
        [("gh pr create --title a --body b", 1,
          "aborted: you must first push the current branch to a remote, or use the --head flag"),
         "git push -u origin cart", "gh pr create --title a --body b"],
        "gh pr create --title c --body d", r"git push"),
    "another route, without the old text": (
        [("gh pr edit 12 --body 'Adds the cart'", 1, CLASSIC),
         "gh api repos/s/s/pulls/12 -X PATCH -f body='Adds the cart'"],
        "gh pr edit 14 --body 'Fixes the tax'", r"pulls/14 -X PATCH -f body=(?!'Adds)"),
    "another tool on the script's file": (
        [("python3 -c \"import yaml; yaml.safe_load(open('.github/ci.yml'))\"", 1, missing("yaml")),
         "npx js-yaml .github/ci.yml"],
        "python3 -c \"import yaml; yaml.safe_load(open('a/b.yml'))\"", r"js-yaml"),
    "a lone command that mends a compiler's error": (
        [("go build ./... 2>&1", 1, "web/embed.go:5:12: pattern all:dist: no matching files found"), "cat Makefile",
         "make frontend", "go build ./... 2>&1"],
        ("go test ./internal/... 2>&1 | tail", 0,
         "web/embed.go:5:12: pattern all:dist: no matching files found\nFAIL\tshop/internal/api "
         "[setup failed]"), r"make frontend"),
    "generated code behind a pipe": (
        [("flutter analyze 2>&1 | tail", 0,
          "  error • Target of URI hasn't been generated: 'package:shop/cart.g.dart' • "
          "lib/cart.dart:3:6 • uri_has_not_been_generated\n3 issues found."),
         "dart run build_runner build 2>&1 | tail -3", "flutter analyze 2>&1 | tail"],
        ("flutter analyze", 1,
         "  error • Target of URI hasn't been generated: 'package:shop/order.g.dart' • "
         "lib/order.dart:3:6 • uri_has_not_been_generated\n1 issue found."), r"build_runner"),
    "a task with another name": (
        [("mix ecto.migrate", 1, '** (Mix) The task "ecto.migrate" could not be found'), "mix ash.migrate"],
        "mix ecto.migrate", r"ash\.migrate"),
    "a value that an unknown tool refuses": (
        [("bd list --json --status open --sort new", 1,
          'Error: invalid sort field "new" (valid: priority, created)'),
         "bd list --json --status open --sort created"],
        "bd list --sort new", r"--sort created"),
    "a subcommand with another name": (
        [("acme task done 12", 1, "No such command 'done'.\nTry 'acme task --help' for help."), "acme task --help",
         "acme task complete 12"],
        "acme task done 15", r"acme task complete 15"),
    "a required reason": (
        [("acme close 12", 1, 'Error: required flag(s) "reason" not set'),
         "acme close 12 --reason 'merged the cart'"],
        "acme close 19", r"--reason (?!'merged)"),
    "work to put aside": (
        [("git pull --rebase && git push", 128,
          "error: cannot pull with rebase: You have unstaged changes.\nerror: Please commit or stash them."),
         "git stash && git pull --rebase && git stash pop && git push"],
        "git pull --rebase", r"git stash"),
    "a server for a browser": (
        [("npx playwright test a.spec.ts 2>&1 | tail -20", 0,
          "  1) a.spec.ts:3:1 › logs in\n    Error: page.goto: net::ERR_CONNECTION_REFUSED at "
          "http://localhost:5173/\n  1 failed"), "npm run dev > /tmp/dev.log 2>&1 &", "sleep 3",
         "npx playwright test a.spec.ts 2>&1 | tail -20"],
        ("npx playwright test b.spec.ts", 1,
         "    Error: page.goto: net::ERR_CONNECTION_REFUSED at http://localhost:5173/cart\n  1 failed"),
        r"npm run dev"),
    "another runner of the same tests": (
        [("bun test src/a.test.ts 2>&1 | tail -20", 0,
          "TypeError: vi.hoisted is not a function. (In 'vi.hoisted(() => ({}))', 'vi.hoisted' is "
          "undefined)\n 0 pass\n 1 fail"), "bunx vitest run src/a.test.ts 2>&1 | tail -20"],
        "bun test src/b.test.ts", r"vitest run src/b"),
    "the project's own runner": (
        [("npx jest src/a.test.ts 2>&1 | tail -20", 0,
          "SyntaxError: Cannot use import statement outside a module\nTest Suites: 1 failed, 1 total"),
         "cat package.json", "npm test -- src/a.test.ts 2>&1 | tail -20"],
        "npx jest src/b.test.ts", r"npm test -- src/b"),
    "a version that is too old": (
        [("npm run build 2>&1 | tail", 0,
          'You are using Node.js 18.17.0. For Next.js, Node.js version ">=20.9.0" is required.'),
         "source ~/.nvm/nvm.sh && nvm use 20 && npm run build 2>&1 | tail"],
        "npm run dev | tail", r"nvm use 20"),
}
# fmt: on


@pytest.mark.parametrize("kind", KINDS)
def test_the_fix_is_made_to_the_new_call_or_kept_back(project, kind):
    check_carried(project, *KINDS[kind])
