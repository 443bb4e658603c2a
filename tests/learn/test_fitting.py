"""A change is made to a later call whole, and leaves that call's own words in place."""

import pytest

from learn.steps import check_carried
from sapwood.model import Edit

UNKNOWN_PATH = "fatal: ambiguous argument '{}': unknown revision or path not in the working tree."
# Each is (the first session, the later failing call, a pattern for the fix that it is told).
# fmt: off
KINDS = {
    "a dropped flag takes its value": (
        [("uv run pytest tests/ -x -q --timeout=30 2>&1 | tail -20", 0,
         "ERROR: usage: pytest [options] [file_or_dir] [file_or_dir] [...]\npytest: error: "
         "unrecognized arguments: --timeout=30\n  inifile: /srv/shop/pyproject.toml\n  rootdir: /srv/shop"),
         ("uv run pytest tests/ -x -q 2>&1 | tail -30", 0, "40 passed in 3s")],
        "uv run pytest tests/test_b.py --timeout 60 -v 2>&1 | tail", r"`uv run pytest tests/test_b.py -v`"),
    "a dropped letter takes its value": (
        [("pytest -n auto -q", 4,
         "ERROR: usage: pytest [options] [file_or_dir]\npytest: error: unrecognized arguments: -n\n  "
         "inifile: /srv/shop/pyproject.toml"), ("pytest -q", 0, "9 passed")],
        "pytest tests/a.py -n 4", r"`pytest tests/a.py`"),
    "a flag that is replaced takes its value": (
        [("ps aux --sort=-%mem", 1, "ps: unrecognized option `--sort=-%mem'"), ("ps aux -m", 0, "USER PID")],
        "ps aux --sort=-%cpu", r"`ps aux -m`"),
    "a letter that is replaced takes its number": (
        [("base64 -w 0 a.png", 64, "base64: invalid option -- w"), ("base64 -i a.png", 0, "aGk=")],
        "base64 -w 0 b.png", r"`base64 -i b.png`"),
    "a letter in place of a long flag": (
        [("du --max-depth=1 -h .", 64, "du: unrecognized option `--max-depth=1'"), ("du -d 1 -h .", 0, "4K .")],
        "du --max-depth=2 src", r"`du -d 2 src`"),
    "a format goes with its flag": (
        [("stat -c %s a.txt", 1, "stat: illegal option -- c"), ("stat -f %z a.txt", 0, "12")],
        "stat -c %s b.txt", r"`stat -f %z b.txt`"),
    "another format gets only the example": (
        [("stat -c %s a.txt", 1, "stat: illegal option -- c"), ("stat -f %z a.txt", 0, "12")],
        "stat -c %Y b.txt", r"`stat -f %z "),
    "a dropped switch leaves the operand after it": (
        [("git checkout -b cart", 128, "fatal: a branch named 'cart' already exists"), "git checkout cart"],
        "git checkout -b cart", r"`git checkout cart`"),
    "a refused value goes with its flag": (
        [("gh issue create --title a --label good-first", 1, "could not add label: 'good-first' not found"),
         "gh issue create --title a"],
        "gh issue create --label good-first --title b", r"`gh issue create --title b`"),
    "a new flag whose value is left blank": (
        [("gh pr create --title 'Add cart' --body 'It holds items'", 1,
          "aborted: you must first push the current branch to a remote, or use the --head flag"),
         "gh pr create --title 'Add cart' --body 'It holds items' --head cart"],
        "gh pr create --title 'Add tax' --body 'By region'", r"--head '…'`"),
    "a negated flag replaces its opposite": (
        [("pnpm install", 1, " ERR_PNPM_OUTDATED_LOCKFILE  Cannot install because pnpm-lock.yaml is not up to date"),
         "pnpm install --no-frozen-lockfile"],
        "pnpm install --frozen-lockfile", r"`pnpm install --no-frozen-lockfile`"),
    "a program's path in place of a module": (
        [("pip install rich", 1, "error: externally-managed-environment"), ".venv/bin/pip install rich"],
        "python3 -m pip install httpx", r"`\.venv/bin/pip install httpx`"),
    "an added flag brings its value": (
        [("python3 -m pytest tests/a.py", 4,
         "ERROR: usage: pytest [options]\npytest: error: unrecognized arguments: --cov=shop "
         "--cov-report=term\n  inifile: /srv/shop/pyproject.toml"), ("python3 -m pytest tests/a.py -o addopts=''", 0,
         "3 passed")],
        "python3 -m pytest tests/b.py -q", r"-o addopts"),
    "an added flag brings its pattern": (
        [("rg -n 'Cart' --type tsx", 2, "rg: unrecognized file type: tsx"), ("rg -n 'Cart' -g '*.tsx'", 0, "a")],
        "rg foo --type tsx -l", r"-g '\*\.tsx'"),
    "a switch before an operand": (
        [("git pull --rebase origin main", 128,
         "error: cannot pull with rebase: You have unstaged changes.\nerror: Please commit or stash them."),
         ("git pull --rebase --autostash origin main", 0, "Applied autostash")],
        "git pull --rebase && git push", r"--autostash"),
    "a renamed flag keeps the call's text": (
        [("shopctl task create 'Add the cart' --desc 'Long text here' --priority high", 1,
         "error: unknown option '--desc'\n(Did you mean --description?)"),
         ("shopctl task create 'Add the cart' --description 'Long text here' --priority high", 0, "Created")],
        "shopctl task edit 4 --desc 'Other text'", r"--description 'Other text'"),
    "the right one of two equal flags": (
        [("gh api repos/a/b/pulls/3/comments -f body='Done now' -f in_reply_to=123", 1,
         '{"message":"Invalid request.\\n\\nFor \'properties/in_reply_to\', \\"123\\" is not a '
         'number.","status":"422"}gh: Invalid request.\n\nFor \'properties/in_reply_to\', "123" is not '
         "a number. (HTTP 422)"), ("gh api repos/a/b/pulls/3/comments -f body='Done now' -F in_reply_to=123", 0, "{}")],
        ("gh api repos/a/b/pulls/9/comments -f body='Fixed it' -f in_reply_to=777", 1,
         '{"message":"Invalid request.\\n\\nFor \'properties/in_reply_to\', \\"777\\" is not a '
         'number.","status":"422"}gh: Invalid request.\n\nFor \'properties/in_reply_to\', "777" is not '
         "a number. (HTTP 422)"), r"-F in_reply_to=777"),
    "a flag that is added twice": (
        [("git commit -m 'Add a'", 128,
         "Author identity unknown\n\n*** Please tell me who you are.\n\nRun\n\n  git config --global "
         'user.email "you@example.com"\n  git config --global user.name "Your Name"'),
         ("git -c user.name='A B' -c user.email=a@b.c commit -m 'Add a'", 0, "[main 1a2b3c4]")],
        "git commit -am 'Add b'", r"git -c user.name='A B' -c user.email=a@b.c commit -am"),
    "a repeated flag whose order matters": (
        [("docker compose up -d db", 1, "no configuration file provided: not found"),
         "docker compose -f ops/base.yml -f ops/dev.yml up -d db"],
        "docker compose up -d web", r"compose -f ops/base.yml -f ops/dev.yml up -d web"),
    "a flag that must come first": (
        [("git diff src/a.py --stat", 128, "fatal: option '--stat' must come before non-option arguments"),
         ("git diff --stat src/a.py", 0, " a | 1")],
        "git diff main src/b.py --stat", r"git diff (?:main )?--stat"),
    "a flag behind a script runner": (
        [("npx jest --testPathPattern=cart 2>&1 | tail -20", 0,
         'testPathPattern:\n\n  Option "testPathPattern" was replaced by "--testPathPatterns". '
         '"--testPathPatterns" is only available as a command-line option.\n\n  Please update your '
         "configuration.\n\n  CLI Options Documentation:\n  https://jestjs.io/docs/cli"),
         ("npx jest --testPathPatterns=cart 2>&1 | tail -20", 0, "Tests: 3 passed")],
        "npm test -- --testPathPattern='order' 2>&1 | tail", r"--testPathPatterns"),
    "a flag of the interpreter": (
        [("npx tsx scripts/seed.ts", 1, "Error: DATABASE_URL is not set\n    at file:///srv/shop/db.ts:3:9"),
         ("npx tsx --env-file=.env.local scripts/seed.ts", 0, "seeded")],
        "npx tsx scripts/report.ts --days 3", r"--env-file=.env.local"),
    "a flag in place of one that the call lacks": (
        [("gh issue view 12 --comments", 1,
         "GraphQL: Projects (classic) is being deprecated in favor of the new Projects experience, "
         "see: https://github.blog/changelog/. (repository.issue.projectCards)"),
         ("gh issue view 12 --json title,body,comments", 0, "{}")],
        ("gh pr view 7", 1, "GraphQL: Projects (classic) is being deprecated in favor of the new Projects experience, "
         "see: https://github.blog/changelog/. (repository.pullRequest.projectCards)"), r"gh pr view 7 --json"),
    "no flag of a viewer for an editor": (
        [("gh pr view 12", 1,
         "GraphQL: Projects (classic) is being deprecated in favor of the new Projects experience. "
         "(repository.pullRequest.projectCards)"), ("gh pr view 12 --json title,body", 0, "{}")],
        "gh pr edit 30 --title 'Fix the tax'", None),
    "dashes before the operands": (
        [("cargo test cart tax 2>&1 | tail -20", 0,
         "error: unexpected argument 'tax' found\n\nUsage: cargo test [OPTIONS] [TESTNAME] [-- [ARGS]...]"),
         ("cargo test -- cart tax 2>&1 | tail -20", 0, "test result: ok")],
        ("cargo test -p core a b", 1,
         "error: unexpected argument 'b' found\n\nUsage: cargo test [OPTIONS] [TESTNAME] [-- [ARGS]...]"),
         r"cargo test -p core -- a b"),
    "dashes before the refused flag": (
        [("pnpm test --run src/a.test.ts 2>&1 | tail -20", 0,
         " ERROR  Unknown option: 'run'\nFor help, run: pnpm help test"),
         ("pnpm test -- --run src/a.test.ts 2>&1 | tail -20", 0, "Tests 3 passed")],
        "pnpm test --run src/b.test.ts 2>&1 | tail", r"pnpm test -- --run src/b"),
    "dashes before the path that was taken for a revision": (
        [("git diff main src/gone.py", 128, UNKNOWN_PATH.format("src/gone.py")), "git diff main -- src/gone.py"],
        ("git log main..HEAD src/old.py", 128, UNKNOWN_PATH.format("src/old.py")), r"main\.\.HEAD -- src/old"),
    "a letter before a pattern that was taken for a flag": (
        [("rg '--force' src", 2, "rg: unrecognized flag --force"), ("rg -e '--force' src", 0, "a")],
        "rg -n '--force' lib", r"rg -n -e '--force' lib"),
    "a flag before the paths of another subcommand": (
        [("go test ./e2e", 1, "package shop/e2e: build constraints exclude all Go files in /srv/shop/e2e"),
         "go test -tags e2e ./e2e"],
        "go vet ./e2e/...", r"go vet -tags e2e \./e2e"),
    "a dropped flag takes its list": (
        [("npx eslint --ext .ts,.tsx src", 2, "Invalid option '--ext' - perhaps you meant '-c'?"), "npx eslint src"],
        "npx eslint lib --ext .js", r"`npx eslint lib`"),
    "a toolchain around a launcher, after the variables": (
        [("npx vitest run", 1, "error: Unsupported engine: requires node 22"), "mise exec -- npx vitest run"],
        "CI=1 pnpm exec vitest run", r"`CI=1 mise exec -- pnpm exec vitest run`"),
    "a launcher inside a toolchain": (
        [("pytest -q", 127, "zsh: command not found: pytest"), "uv run pytest -q"],
        "mise exec -- pytest a.py", r"`mise exec -- uv run pytest a.py`"),
    "a script as a module": (
        [("python shop/cli.py run", 1, "ImportError: attempted relative import with no known parent package"),
         "python -m shop.cli run"],
        "python shop/cli.py run", r"`python -m shop.cli run`"),
    "a setting of PHP's": (
        [("vendor/bin/phpunit", 255, "PHP Fatal error:  Allowed memory size of 134217728 bytes exhausted"),
         "php -d memory_limit=-1 vendor/bin/phpunit"],
        "vendor/bin/phpunit tests/CartTest.php", r"`php -d memory_limit=-1 vendor/bin/phpunit tests/CartTest"),
    "paths from the new folder": (
        [("npx vitest run web/src/a.test.ts 2>&1 | tail -20", 0,
         " RUN  v3.2.4 /srv/shop\n\nNo test files found, exiting with code 1\n\nfilter: "
         "web/src/a.test.ts\ninclude: src/**/*.test.ts"), ("cd web && npx vitest run src/a.test.ts 2>&1 | tail -20", 0,
         "Tests 3 passed")],
        ("npx vitest run web/src/b.test.ts", 1,
         "No test files found, exiting with code 1\n\nfilter: web/src/b.test.ts"), r"cd web && npx vitest run src/b"),
    "packages from the new folder": (
        [("go test ./server/internal/cart/...", 1,
         "pattern ./server/internal/cart/...: directory prefix server/internal/cart does not "
         "contain main module or its selected dependencies"), ("cd server && go test ./internal/cart/...", 0, "ok")],
        ("go test ./server/cmd/...", 1,
         "pattern ./server/cmd/...: directory prefix server/cmd does not contain main module or its "
         "selected dependencies"), r"cd server && go test \./cmd/\.\.\."),
    "a revision in another range": (
        [("git diff main...HEAD --stat", 128,
         "fatal: ambiguous argument 'main...HEAD': unknown revision or path not in the working "
         "tree.\nUse '--' to separate paths from revisions, like this:\n'git <command> "
         "[<revision>...] -- [<file>...]'"), ("git branch -a", 0, "* x\n master"), ("git diff master...HEAD --stat", 0,
         " a | 1")],
        ("git log main..HEAD --oneline", 128,
         "fatal: ambiguous argument 'main..HEAD': unknown revision or path not in the working tree.\n"
         "Use '--' to separate paths from revisions, like this:\n'git <command> [<revision>...] -- "
         "[<file>...]'"), r"master\.\.HEAD"),
    "the call's own packages": (
        [(".venv/bin/python -m pip install httpx", 1, "/srv/shop/.venv/bin/python: No module named pip"),
         ("uv pip install httpx", 0, "Installed 1 package")],
        ".venv/bin/python -m pip install rich", r"uv pip install rich"),
    "not the other session's branch": (
        [("gh pr create --title 'Add cart' --body 'Adds it'", 1,
         "aborted: you must first push the current branch to a remote, or use the --head flag"),
         ("gh pr create --head add-cart --title 'Add cart' --body 'Adds it'", 0, "https://github.com/a/b/pull/3")],
        "gh pr create --title 'Fix tax' --body 'Fixes it'", r"--head (?!add-cart)"),
    "a program of several words": (
        [("sha256sum a.tgz", 127, "zsh: command not found: sha256sum"), ("shasum -a 256 a.tgz", 0, "abc")],
        "sha256sum dist/b.zip", r"`shasum -a 256 dist/b.zip`"),
    "a program of the project": (
        [("shop status --json", 127, "zsh: command not found: shop"), ("cargo run -q -- status --json", 0, "{}")],
        "shop list", r"cargo run -q -- list"),
    "a program run from its source": (
        [("sqlc generate", 127, "zsh: command not found: sqlc"),
         "go run github.com/sqlc-dev/sqlc/cmd/sqlc@latest generate"],
        "sqlc vet", r"go run github.com/sqlc-dev/sqlc/cmd/sqlc@latest vet"),
    "the program behind an alias": (
        [("find . -name '*.go'", 2,
         "error: unexpected argument '-n' found\n\n  tip: to pass '-n' as a value, use '-- -n'\n\n"
         "Usage: fd [OPTIONS] [pattern] [path]..."), ("command find . -name '*.go'", 0, "a.go")],
        "find src -name '*.ts'", r"command find src"),
    "the program by its path": (
        [("ls -lt logs | head", 0,
         "error: invalid value 'logs' for '--time <FIELD>'\n  [possible values: modified, changed, "
         "accessed, created]\n\nFor more information, try '--help'."), ("/bin/ls -lt logs | head", 0, "a")],
        ("ls -lt out/ | head -3", 0,
         "error: invalid value 'out/' for '--time <FIELD>'\n  [possible values: modified, changed, "
         "accessed, created]\n\nFor more information, try '--help'."), r"/bin/ls -lt out/"),
    "GNU's program": (
        [("timeout 30 npm test 2>&1 | tail -20", 0, "(eval):1: command not found: timeout"),
         ("gtimeout 30 npm test 2>&1 | tail -20", 0, "3 passed")],
        ("timeout 5 node server.js", 127, "(eval):1: command not found: timeout"), r"gtimeout 5 node"),
    "another program with the same arguments": (
        [("php artisan test --filter=Cart 2>&1 | tail -20", 0,
         "  SQLSTATE[HY000] [2002] php_network_getaddresses: getaddrinfo for mysql failed: nodename "
         "nor servname provided, or not known (Connection: mysql, SQL: select 1)\n\n  Tests:    3 "
         "failed (0 assertions)"), ("./vendor/bin/sail artisan test --filter=Cart 2>&1 | tail -20", 0,
         "Tests: 3 passed")],
        "php artisan test --filter=Order 2>&1 | tail", r"sail artisan test"),
    "a script that is not changed": (
        [("python3 -c 'print(1)'", 49,
         "Python was not found; run without arguments to install from the Microsoft Store, or "
         "disable this shortcut from Settings > Apps > Advanced app settings > App execution aliases."),
         ("python -c 'print(1)'", 0, "1")],
        "python3 tools/a.py", r"`python tools/a.py`"),
    "a script in place of a program": (
        [("sqlite3 data/app.db 'select count(*) from a'", 127, "bash: line 1: sqlite3: command not found"),
         ('python3 -c "import sqlite3; print(sqlite3.connect(\'data/app.db\').execute(\'select count(*) '
         'from a\').fetchall())"', 0, "[(3,)]")],
        "sqlite3 data/app.db .tables", r"python3"),
    "the project's script in place of a runner": (
        [("bun test 2>&1 | tail -20", 0,
         "error: Playwright Test did not expect test() to be called here.\n 40 pass\n 2 fail"),
         ("bun run test 2>&1 | tail -20", 0, "Tests 40 passed")],
        "bun test 2>&1 | tail -5", r"bun run test"),
    "a query for a field that was refused": (
        [("gh pr view 12 --json reviewThreads", 1,
         'Unknown JSON field: "reviewThreads"\nAvailable fields:\n  additions\n  assignees'),
         ('gh api graphql -f query=\'{ repository(owner:"a", name:"b") { pullRequest(number:12) { '
         "reviewThreads(first:50) { nodes { id } } } } }'", 0, '{"data":{}}')],
        "gh pr view 31 --json reviewThreads", r"gh api graphql"),
    "an environment with another name": (
        [("source .venv/bin/activate && pytest -q", 1,
         "(eval):source:1: no such file or directory: .venv/bin/activate"), ("ls -a", 0, "venv"),
         ("source venv/bin/activate && pytest -q", 0, "9 passed")],
        "source .venv/bin/activate && ruff check .", r"source venv/bin/activate"),
    "a launcher in place of an environment": (
        [("source .venv/bin/activate && pytest -q", 1,
         "/bin/bash: line 1: .venv/bin/activate: No such file or directory"), ("uv run pytest -q", 0, "9 passed")],
        "source .venv/bin/activate && mypy src", r"uv run"),
    "an environment that a step made": (
        [("pip3 install pillow 2>&1 | tail -20", 0,
         "error: externally-managed-environment\n\n× This environment is externally managed\n╰─> To "
         "install Python packages system-wide, try brew install"),
         ("python3 -m venv /tmp/v && /tmp/v/bin/pip install pillow 2>&1 | tail -20", 0,
         "Successfully installed pillow")],
        "pip3 install numpy 2>&1 | tail", r"venv.*install numpy"),
    "a word that zsh expands": (
        [("git status && echo ==== && git log --oneline -3", 1, "On branch main\n(eval):1: === not found"),
         'git status && echo "====" && git log --oneline -3'],
        ("ls && echo === && cat a.txt", 1, "a.txt\n(eval):1: == not found"), r"""echo ["']==="""),
    "the end of a pipe": (
        [("cat a.txt | head -n -1", 1, "head: illegal line count -- -1"), ("cat a.txt | sed '$d'", 0, "a")],
        "git log --oneline | head -n -1", r"sed '\$d'"),
    "a pull in two steps": (
        [("git add -A && git commit -m 'Add a' && git push", 1,
         "[main 1a2b3c4] Add a\n 1 file changed\nTo github.com:a/b.git\n ! [rejected]        main -> "
         "main (fetch first)\nerror: failed to push some refs to 'github.com:a/b.git'\nhint: Updates "
         "were rejected because the remote contains work that you do not\nhint: have locally. If you "
         "want to integrate the remote changes, use\nhint: 'git pull' before pushing again."),
         ("git fetch origin && git log --oneline HEAD..origin/main", 0, "abc1234 bump"), ("git rebase origin/main", 0,
         "Successfully rebased"), ("git push origin main 2>&1", 0, "main -> main")],
        ("git push origin main", 1,
         "To github.com:a/b.git\n ! [rejected]        main -> main (fetch first)\nerror: failed to "
         "push some refs to 'github.com:a/b.git'\nhint: Updates were rejected because the remote "
         "contains work that you do not\nhint: have locally. If you want to integrate the remote "
         "changes, use\nhint: 'git pull' before pushing again."), r"git rebase origin"),
    "a pull that meets a conflict": (
        [("git push", 1, "To github.com:a/b.git\n ! [rejected]        cart -> cart (non-fast-forward)\nerror: failed "
         "to push some refs to 'github.com:a/b.git'\nhint: Updates were rejected because the tip of "
         "your current branch is behind\nhint: its remote counterpart. If you want to integrate the "
         "remote changes,\nhint: use 'git pull' before pushing again."), ("git pull --rebase", 1,
         "CONFLICT (content): Merge conflict in a.ts\nerror: could not apply 1a2b3c4... Add a"),
         Edit("src/cart.ts", "const a = 1", "const a = total(items)"),
         ("git add src/cart.ts && GIT_EDITOR=true git rebase --continue", 0, "Successfully rebased"), ("git push", 0,
         "cart -> cart")],
        "git push", r"git pull --rebase"),
    "variables that must be exported": (
        [("uv run python scripts/a.py", 1,
         'Traceback (most recent call last):\n  File "<string>", line 1, in <module>\n'
         "openai.OpenAIError: The api_key client option must be set either by passing api_key to "
         "the client or by setting the OPENAI_API_KEY environment variable"),
         ("set -a && source .env && set +a && uv run python scripts/a.py", 0, "ok")],
        "uv run python -m shop.eval", r"set -a.*source \.env"),
    "an install beside tests that fail": (
        [("npm test 2>&1 | tail -20", 0, "> vitest run\n\nsh: vitest: command not found"),
         ("npm install 2>&1 | tail -3 && npm test 2>&1 | tail -20", 0,
         "added 300 packages\n FAIL  a.test.ts > adds\nAssertionError: expected 1 to be 2\n Tests  1 "
         "failed | 3 passed")],
        "npm test 2>&1 | tail", r"npm install"),
    "an install, then the missing program by itself": (
        [("npm run build 2>&1 | tail -20", 0, "> next build\n\nsh: next: command not found"),
         ("npm install 2>&1 | tail -3", 0, "added 300 packages"), ("npx next build 2>&1 | tail -20", 0,
         "Compiled successfully")],
        "npm run build 2>&1 | tail", r"npm install"),
    "a formatter that is its own retry": (
        [("bun run lint 2>&1 | tail -20", 0,
         "src/a.ts format ━━━━━━━━━━\n\n  × Formatter would have printed the following content:\n\n    "
         "1 1 │ a\n\nChecked 90 files in 30ms. No fixes applied.\nFound 1 error.\ncheck ━━━━━━\n\n  × "
         'Some errors were emitted while running checks.\nerror: script "lint" exited with code 1'),
         ("bunx biome check --write src/a.ts 2>&1 | tail -20", 0, "Checked 1 file. Fixed 1 file."),
         ("bun run typecheck && bun test 2>&1 | tail -20", 0, "3 pass\n0 fail"), ("git commit -am 'a b'", 0,
         "[main 1a2b3c4]")],
        "bunx biome check . 2>&1 | tail", r"--write"),
    "a linter that is its own retry": (
        [("ruff check . 2>&1 | tail", 0,
         "src/a.py:1:1: I001 [*] Import block is un-sorted or un-formatted\nFound 1 error.\n[*] 1 "
         "fixable with the `--fix` option."), ("ruff check . --fix && ruff format .", 0,
         "Found 1 error (1 fixed, 0 remaining).\n3 files left unchanged")],
        ("ruff check src", 1, "src/c.py:4:1: I001 [*] Import block is un-sorted or un-formatted\nFound 1 error.\n[*] 1 "
         "fixable with the `--fix` option."), r"--fix"),
    "a service that is waited for": (
        [("docker compose up -d", 1,
         "failed to connect to the docker API at unix:///home/dev/.docker/run/docker.sock; check if "
         "the path is correct and if the daemon is running: dial unix "
         "/home/dev/.docker/run/docker.sock: connect: no such file or directory"), "open -a Docker",
         ("for i in $(seq 30); do docker info >/dev/null 2>&1 && break; sleep 2; done; docker compose up -d", 0,
         "Started")],
        ("docker build -t a .", 1,
         "ERROR: failed to connect to the docker API at unix:///home/dev/.docker/run/docker.sock; "
         "check if the path is correct and if the daemon is running: dial unix "
         "/home/dev/.docker/run/docker.sock: connect: no such file or directory"), r"open -a Docker"),
    "a cause in a test's log": (
        [("go test ./internal/db/ 2>&1 | tail -20", 0,
         "--- FAIL: TestOpen (0.00s)\n    db_test.go:14: open: migrate: no such module: fts5\nFAIL\n"
         "FAIL\tshop/internal/db\t0.2s"), ("grep -n tags Makefile", 0, "-tags fts5"),
         ("go test -tags fts5 ./internal/db/ 2>&1 | tail -20", 0, "ok  \tshop/internal/db")],
        ("go test ./internal/api/ -run TestList", 1,
         "--- FAIL: TestList (0.00s)\n    api_test.go:31: open: migrate: no such module: fts5\nFAIL"), r"-tags fts5"),
    "a compiler that is not installed": (
        [("npx tsc --noEmit 2>&1 | tail -20", 0,
         "\n                This is not the tsc command you are looking for\n\nTo get access to the "
         "TypeScript compiler, tsc, from the command line either:\n\n- Use npm install typescript to "
         "first add TypeScript to your project before using npx\n- Use yarn to avoid accidentally "
         "running code from un-installed packages"), ("ls", 0, "web api"),
         "cd web && npx tsc --noEmit 2>&1 | tail -20"],
        "npx tsc --noEmit 2>&1 | head -30", r"cd web"),
    "a linter with no settings": (
        [("npx eslint src/a.ts 2>&1 | tail -20", 0,
         "Oops! Something went wrong! :(\n\nESLint: 9.18.0\n\nESLint couldn't find an "
         "eslint.config.(js|mjs|cjs) file.\n\nFrom ESLint v9.0.0, the default configuration file is "
         "now eslint.config.js.\nIf you are using a .eslintrc.* file, please follow the migration "
         "guide\nto update your configuration file to the new format:\n\n"
         "https://eslint.org/docs/latest/use/configure/migration-guide\n\nIf you still have problems "
         "after following the migration guide, please stop by\nhttps://eslint.org/chat/help to chat "
         "with the team."), ("grep lint package.json", 0, "biome"), ("npx biome check src/a.ts 2>&1 | tail -20", 0,
         "Checked 1 file")],
        "npx eslint src/b.ts 2>&1 | tail", r"biome check src/b"),
    "a subcommand that is taken for a folder": (
        [("npx next lint 2>&1 | tail -20", 0, "Invalid project directory provided, no such directory: /srv/shop/lint"),
         "npx eslint src/a.ts 2>&1 | tail -20"],
        "npx next lint --dir src 2>&1 | tail", r"npx eslint"),
    "a script with another spelling": (
        [("pnpm typecheck", 254,
         ' ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command "typecheck" not found\n\nDid you mean "pnpm '
         'type-check"?'), "pnpm type-check 2>&1 | tail -20"],
        "pnpm typecheck && pnpm test", r"pnpm type-check"),
    "a script of each package": (
        [("pnpm typecheck", 254, ' ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command "typecheck" not found'),
         ("pnpm -r typecheck 2>&1 | tail -20", 0, "Done")],
        "pnpm typecheck 2>&1 | tail", r"pnpm -r typecheck"),
    "a browser to install, and fewer tests": (
        [("npx playwright test 2>&1 | tail -30", 0, "    Error: browserType.launch: Executable doesn't exist at "
         "/home/dev/.cache/ms-playwright/chromium_headless_shell-1200/chrome-linux/headless_shell\n  "
         "  ╔════╗\n    ║ Please run the following command to download new browsers: ║\n    ║     npx "
         "playwright install      ║\n  3 failed"), ("npx playwright install chromium 2>&1 | tail -3", 0, "downloaded"),
         ("npx playwright test e2e/a.spec.ts 2>&1 | tail -30", 0, "3 passed")],
        ("node shot.mjs", 1, "browserType.launch: Executable doesn't exist at "
         "/home/dev/.cache/ms-playwright/chromium_headless_shell-1208/chrome-linux/headless_shell\n║ "
         "    npx playwright install      ║"), r"playwright install"),
    "nothing for a run that is not over": (
        [("gh run view 123456 --log-failed", 1,
         "run 123456 is still in progress; logs will be available when it is complete"),
         ("gh run view 123456 --json jobs", 0, "{}")],
        ("gh run view 7777 --log", 1, "run 7777 is still in progress; logs will be available when it is complete"),
         None),
    "no commit in place of a program": (
        [("actionlint .github/workflows/ci.yml", 127, "zsh: command not found: actionlint"),
         "git add .github/workflows/ci.yml"],
        "actionlint .github/workflows/cd.yml", None),
    "no chore in place of a program": (
        [("bat tools/a.sh", 127, "zsh: command not found: bat"), "chmod +x tools/a.sh"],
        "bat b.txt", None),
    "a step under the same first subcommand": (
        [("npx wrangler d1 execute shop --command 'select * from orders'", 1,
         "✘ [ERROR] no such table: orders: SQLITE_ERROR"), ("npx wrangler d1 migrations apply shop --local", 0, "ok"),
         ("npx wrangler d1 execute shop --command 'select * from orders'", 0, "[]")],
        ("npx wrangler d1 execute shop --command 'select * from users'", 1,
         "✘ [ERROR] no such table: users: SQLITE_ERROR"), r"migrations apply"),
}
# fmt: on


@pytest.mark.parametrize("kind", KINDS)
def test_the_changed_call_is_right(project, kind):
    check_carried(project, *KINDS[kind])
