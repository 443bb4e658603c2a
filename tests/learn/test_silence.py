"""What came before a pass, and yet is no fix to tell the next session."""

import pytest

from learn.steps import check_carried
from sapwood.model import Edit

# Each is (the first session, the later failing call).
# fmt: off
KINDS = {
    "a formatter after the edits that mended a bug": (
        [("cargo build 2>&1 | tail -4", 0,
          "For more information about this error, try `rustc --explain E0308`.\nerror: could not "
          "compile `shop` (lib) due to 2 previous errors"), Edit("src/a.rs", "let a: u8 = b;", "let a = b;"),
         "cargo fmt", "cargo build 2>&1 | tail -4"],
        ("cargo build 2>&1 | tail -4", 0,
         "For more information about this error, try `rustc --explain E0308`.\nerror: could not "
         "compile `shop` (lib) due to 1 previous error")),
    "a program whose name only ends the script's": (
        [("python tools/run_make.py", 1, "RuntimeError: the cache was built by another version"), "make"],
        "python tools/run_make.py"),
    "another request of the same command": (
        [("git checkout main", 128, "fatal: 'main' is already used by worktree at '/srv/shop'"),
         "git checkout -b cart origin/main"],
        "git checkout main"),
    "the advice in a status report": (
        [("pnpm install | tail; git status", 0, 'Done in 2s\nno changes added to commit (use "git add")'),
         "git add pnpm-lock.yaml", "pnpm install | tail"],
        "pnpm install | tail; git status"),
    "a conflict": (
        [("git rebase main", 1,
          "CONFLICT (content): Merge conflict in app.py\nerror: could not apply 1a2b3c4... Add the "
          'cart\nhint: mark them as resolved with "git add/rm <files>"'), Edit("app.py", "<<<<<<<", "total = 1"),
         "git add app.py", "git rebase main"],
        "git rebase main"),
    "a formatter that the failing command ran too": (
        [("make fmt && make lint", 2,
          "[fmt] $ gofmt -s -w .\nconfig.go:9:2: Error return value is not checked (errcheck)"),
         Edit("config.go", "f.Close()", "_ = f.Close()"), "make fmt && make lint"],
        "make lint"),
    "a step long before the retry": (
        [("./smoke.sh", 1, "Error: the queue is busy"), "npm install", "node tools/job0.js --check",
         "node tools/job1.js --check", "node tools/job2.js --check", "node tools/job3.js --check",
         "node tools/job4.js --check", "node tools/job5.js --check", "node tools/job6.js --check", "./smoke.sh"],
        "./smoke.sh"),
    "a pass on this machine": (
        [("ssh web 'python3 report.py'", 127, "sh: 1: python3: not found"), "python3 report.py"],
        "ssh web 'python3 audit.py'"),
    "some of the tests": (
        [("xcodebuild test -scheme Shop", 65, "error: The test runner hung before it began"),
         "xcodebuild test -scheme Shop -only-testing:Unit"],
        "xcodebuild test -scheme Shop"),
    "a linter that is asked for less": (
        [("golangci-lint run --enable=revive", 1, "a.go:1:1: should have a package comment"), "golangci-lint run"],
        ("golangci-lint run --enable=revive", 1, "b.go:1:1: should have a package comment")),
    "a look at whether it failed before": (
        [("pytest tests/a.py 2>&1 | tail", 0, "E   RuntimeError: Event loop is closed\n1 failed, 3 passed"),
         "git stash && pytest tests/a.py 2>&1 | tail -3; git stash pop"],
        ("pytest tests/b.py", 1, "E   RuntimeError: Event loop is closed\n1 failed")),
    "a wait": (
        [("gh pr checks 12", 1, "no checks reported on the 'cart' branch"), "sleep 30 && gh pr checks 12"],
        ("gh pr checks 14", 1, "no checks reported on the 'tax' branch")),
    "a step beside a network's blip": (
        [("git push", 128,
          "fatal: unable to access 'https://github.com/s/s.git/': Could not resolve host: github.com"), "git fetch",
         "git push"],
        "git push"),
    "a bug in the session's own script": (
        [Edit("/tmp/x.py", "", "import json\nd = json.load(open('a'))\nprint(d['a'])"),
         ("python3 /tmp/x.py", 1,
          "Traceback (most recent call last):\njson.decoder.JSONDecodeError: Expecting value: line 1 "
          "column 1 (char 0)"),
         Edit("/tmp/x.py", "d = json.load(open('a'))", "d = json.loads(open('a').read()[5:])"), "python3 /tmp/x.py"],
        "curl -s localhost/a | python3 -c 'import json,sys; json.load(sys.stdin)'"),
    "another address": (
        [("curl -s localhost:80/a | python3 -m json.tool", 1, "Expecting value: line 1 column 1 (char 0)"),
         "curl -s -L localhost:80/b | python3 -m json.tool"],
        "curl -s localhost:80/c | python3 -m json.tool"),
    "another query": (
        [("cat a.json | jq '.items[]'", 5, "jq: error (at <stdin>:1): Cannot iterate over null (null)"),
         "cat a.json | jq -r '.data[]'"],
        "cat b.json | jq '.rows[]'"),
    "a query about another column": (
        [("psql -c 'select nme from a'", 1, 'ERROR:  column "nme" does not exist'),
         "psql -t -c 'select name from a'"],
        ("psql -c 'select titel from b'", 1, 'ERROR:  column "titel" does not exist')),
    "a look at a table": (
        [("ssh db \"psql -c 'select owner from a'\"", 1, 'ERROR:  column "owner" does not exist'),
         "ssh db \"psql -c '\\d a'\""],
        ("ssh db \"psql -c 'select day from b'\"", 1, 'ERROR:  column "day" does not exist')),
    "a file that was gone": (
        [("git add src/gone.ts && git commit -m a", 128, "fatal: pathspec 'src/gone.ts' did not match any files"),
         "git add -A && git commit -m a"],
        ("git add src/other.ts", 128, "fatal: pathspec 'src/other.ts' did not match any files")),
    "a step beside a kill": (
        [("npm run dev", 1, "Error: listen EADDRINUSE: address already in use :::3000"),
         "lsof -ti:3000 | xargs kill", "mkdir -p logs", "npm run dev"],
        "npm run dev"),
    "an install beside the edit": (
        [("npx tsc --noEmit", 2, "src/a.ts(3,1): error TS2322: Type 'string' is not assignable to type 'number'."),
         Edit("src/a.ts", "x: number", "x: string"), "npm install zod", "npx tsc --noEmit"],
        ("npx tsc --noEmit", 2, "src/b.ts(9,1): error TS2322: Type 'string' is not assignable to type 'number'.")),
    "a build after an edit that was not seen": (
        [("cargo check", 101, "error[E0308]: mismatched types\n --> src/a.rs:3:1"), "cargo build", "cargo check"],
        ("cargo check", 101, "error[E0308]: mismatched types\n --> src/b.rs:3:1")),
    "one kind of test": (
        [("cargo test 2>&1 | tail", 0,
          "thread 'a' panicked at src/a.rs:3:1:\ncalled `Result::unwrap()` on an `Err` value: Os { "
          'code: 2, kind: NotFound, message: "No such file or directory" }\ntest result: FAILED. 3 '
          "passed; 1 failed"), "cargo test --lib 2>&1 | tail"],
        ("cargo test", 101,
         "thread 'b' panicked at src/b.rs:3:1:\ncalled `Result::unwrap()` on an `Err` value: Os { "
         'code: 2, kind: NotFound, message: "No such file or directory" }')),
    "another cause under one summary": (
        [("docker build -t a . 2>&1 | tail", 0,
          '#8 ERROR: process "/bin/sh -c npm ci" did not complete successfully: exit code: 1\nERROR: '
          'failed to solve: process "/bin/sh -c npm ci" did not complete successfully: exit code: 1'),
         "npm install", "docker build -t a . 2>&1 | tail"],
        ("docker build -t a .", 1,
         'ERROR: failed to solve: process "/bin/sh -c make" did not complete successfully: exit code: 2')),
    "another missing file": (
        [("python3 run.py out/a.csv", 1,
          "Traceback (most recent call last):\nFileNotFoundError: [Errno 2] No such file or "
          "directory: 'out/a.csv'"), "python3 export.py", "python3 run.py out/a.csv"],
        ("python3 plot.py out/b.csv", 1,
         "Traceback (most recent call last):\nFileNotFoundError: [Errno 2] No such file or "
         "directory: 'out/b.csv'")),
    "a one-off name": (
        [("docker logs web-3f2a", 1, "Error response from daemon: No such container: web-3f2a"), "docker ps",
         "docker logs web-9c1b"],
        ("docker logs api-77aa", 1, "Error response from daemon: No such container: api-77aa")),
    "an option beside a time-out": (
        [("ssh nas uptime", 255, "ssh: connect to host nas port 22: Operation timed out"),
         "ssh -o ConnectTimeout=5 nas uptime"],
        "ssh nas df"),
    "a flag that stops early": (
        [("npx vitest run", 1, "Error: Test timed out in 5000ms.\n Tests  1 failed | 9 passed"),
         "npx vitest run --reporter=verbose --bail 1"],
        "npx vitest run"),
    "code that was yet to be written": (
        [("npx vitest run", 1,
          'Error: Failed to resolve import "./cart" from "src/cart.test.ts". Does the file exist?'),
         Edit("src/cart.ts", "", "export const cart = 1"), "npm install", "npx vitest run"],
        ("npx vitest run", 1,
         'Error: Failed to resolve import "./tax" from "src/tax.test.ts". Does the file exist?')),
    "another path on another machine": (
        [("ssh nas 'cd /srv/a && docker compose ps'", 1, "bash: line 1: cd: /srv/a: No such file or directory"),
         "ssh nas 'cd /opt/a && docker compose ps'"],
        ("ssh nas 'cd /srv/b && docker compose ps'", 1, "bash: line 1: cd: /srv/b: No such file or directory")),
    "a formatter after an unknown tool's error": (
        [("terraform validate", 1, '│ Error: Unsupported argument\n│ An argument named "x" is not expected here.'),
         Edit("main.tf", "x = 1", "y = 1"), "terraform fmt", "terraform validate"],
        ("terraform validate", 1, '│ Error: Unsupported argument\n│ An argument named "z" is not expected here.')),
    "an edit after a bare summary": (
        [("npm run build", 1, "Error: Build failed because of webpack errors"),
         Edit("tsconfig.json", '"a": 1', '"a": 1,\n"exclude": ["old"]'), "npm run build"],
        "npm run build"),
    "another failure of one playbook": (
        [("ansible-playbook site.yml --check", 2,
          'fatal: [nas]: FAILED! => {"changed": false, "msg": "no package matching a"}'),
         Edit("roles/a/tasks/main.yml", "name: a", "name: liba"), "ansible-playbook site.yml --check"],
        ("ansible-playbook site.yml --check", 2,
         'fatal: [nas]: FAILED! => {"changed": false, "msg": "Destination /b does not exist"}')),
}
# fmt: on


@pytest.mark.parametrize("kind", KINDS)
def test_no_hint_is_given(project, kind):
    check_carried(project, *KINDS[kind], fix=None)
