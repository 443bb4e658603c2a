"""A fix is for the cause, whatever wraps it, and not for another cause in the same wrapping."""

import pytest

from sapwood.model import Edit

# `@@` stands for what the wrapped program printed.
# fmt: off
WRAPPERS = {
    "nx":
        "> nx run api:build\n\n@@\n\n NX   Ran target build for project api (2s)\n\n   ✖  1/1 failed\n   ✔  "
        "0/1 succeeded [0 read from cache]",
    "lerna":
        'lerna notice cli v8.1.2\nlerna info Executing command in 3 packages: "npm run build"\nlerna '
        "ERR! npm run build exited 1 in 'api'\nlerna ERR! npm run build stderr:\n@@\nlerna ERR! npm run "
        "build exited 1 in 'api'",
    "tox":
        "py311: commands[0]> pytest\n@@\npy311: exit 1 (0.52 seconds) /home/dev/shop> pytest pid=4411\n  "
        "py311: FAIL code 1 (3.10=setup[2.58]+cmd[0.52] seconds)\n  evaluation failed :( (3.20 "
        "seconds)",
    "just":
        "cargo test\n@@\nerror: Recipe `test` failed on line 4 with exit code 101",
    "act":
        "[CI/test] ⭐ Run Main npm test\n[CI/test]   | @@\n[CI/test]   ❌  Failure - Main npm test\n"
        "[CI/test] exitcode '1': failure\nError: Job 'test' failed",
    "ninja":
        "[1/4] Generating gen.h\nFAILED: gen.h /home/dev/shop/build/gen.h\ncd /home/dev/shop && "
        "./gen.sh\n@@\nninja: build stopped: subcommand failed.",
    "ctest":
        "Test project /home/dev/shop/build\n    Start 1: cart\n1/1 Test #1: cart .....***Failed    0.01 "
        "sec\n@@\n\n0% tests passed, 1 tests failed out of 1\n\nThe following tests FAILED:\n\t  1 - cart "
        "(Failed)\nErrors while running CTest",
    "subprocess":
        '@@\nTraceback (most recent call last):\n  File "build.py", line 4, in <module>\n    '
        "subprocess.run(cmd, check=True)\nsubprocess.CalledProcessError: Command '['make', 'all']' "
        "returned non-zero exit status 2.",
    "execSync":
        "@@\nnode:child_process:965\n    throw err;\n    ^\n\nError: Command failed: make all\n    at "
        "checkExecSyncError (node:child_process:890:11) {\n  status: 2,\n}\n\nNode.js v20.1.0",
    "lint-staged":
        "[STARTED] Running tasks for staged files...\n[FAILED] eslint --fix [FAILED]\n[COMPLETED] "
        "Reverting to original state because of errors...\n\n✖ eslint --fix:\n@@\nhusky - pre-commit "
        "script failed (code 1)",
    "msbuild":
        '  @@\n/home/dev/shop/Shop.csproj(20,5): error MSB3073: The command "./gen.sh" exited with '
        "code 1.\n\nBuild FAILED.\n    0 Warning(s)\n    1 Error(s)",
    "nix":
        "error: builder for '/nix/store/saf3sp351f32y3ygfl2za5z31p3c43sw-shop-1.0.drv' failed with "
        "exit code 2;\n       last 3 log lines:\n       > building\n       > @@\n       For full logs, "
        "run 'nix log /nix/store/saf3sp351f32y3ygfl2za5z31p3c43sw-shop-1.0.drv'.",
    "sbt":
        "[info] welcome to sbt 1.9\n@@\n[error] java.lang.RuntimeException: Nonzero exit value: 1\n"
        "[error] (gen) Nonzero exit value: 1\n[error] Total time: 1 s, completed",
    "fastlane":
        "[12:01:02]: $ ./gen.sh\n[12:01:02]: ▸ @@\n[12:01:03]: fastlane finished with errors\n\n[!] Exit "
        "status of command './gen.sh' was 1 instead of 0.",
    "gradle exec":
        "> Task :gen FAILED\n@@\n\nFAILURE: Build failed with an exception.\n\n* What went wrong:\n"
        "Execution failed for task ':gen'.\n> Process 'command './gen.sh'' finished with non-zero exit "
        "value 1\n\n* Try:\n> Run with --stacktrace option to get the stack trace.\n\nBUILD FAILED in 2s",
    "playwright webserver":
        "[WebServer] @@\nError: Process from config.webServer was not able to start. Exit code: 1",
    "terraform exec":
        "╷\n│ Error: local-exec provisioner error\n│ \n│ Error running command './gen.sh': exit status "
        "1. Output: \n│ @@\n╵",
    "uv build":
        "  × Failed to build `shop @ file:///home/dev/shop`\n  ├─▶ The build backend returned an error\n"
        "  ╰─▶ Call to `setuptools.build_meta.build_editable` failed (exit status: 1)\n\n      [stderr]\n"
        "      @@\n\n      hint: This usually indicates a problem with the package or the build "
        "environment.",
}
CAUSES = {
    "known": ("./gen.sh: line 3: protoc: command not found", "./gen.sh: line 9: mockgen: command not found"),
    "unknown": ("gen: cannot open schema cache, it is stale", "gen: cannot parse field total twice"),
}
# Each is (the command, its output, what mends it, a part of the hint, the output for another cause).
TOOLS = {
    "a build script's panic": (
        "cargo build",
        "   Compiling shop-proto v0.9.102\nerror: failed to run custom build command for `shop-proto "
        "v0.9.102`\n\nCaused by:\n  process didn't exit successfully: "
        "`/home/dev/shop/target/debug/build/shop-proto-1a2b3c4d5e6f/build-script-main` (exit status: "
        "101)\n  --- stderr\n  thread 'main' panicked at build.rs:190:5:\n  Could not find `protoc`. If "
        "`protoc` is installed, try setting the `PROTOC` environment variable\n  note: run with "
        "`RUST_BACKTRACE=1` environment variable to display a backtrace",
        ["brew install protobuf"],
        "brew install protobuf",
        "   Compiling shop-proto v0.9.102\nerror: failed to run custom build command for `shop-proto "
        "v0.9.102`\n\nCaused by:\n  process didn't exit successfully: "
        "`/home/dev/shop/target/debug/build/shop-proto-1a2b3c4d5e6f/build-script-main` (exit status: "
        "101)\n  --- stderr\n  thread 'main' panicked at build.rs:190:5:\n  called `Result::unwrap()` on "
        'an `Err` value: Custom { kind: Other, error: "protoc failed: cart.proto:4:1: Expected '
        'top-level statement" }\n  note: run with `RUST_BACKTRACE=1` environment variable to display a '
        "backtrace"),
    "a heading for each test": (
        "bin/rails test",
        'Error:\nCartTest#test_a:\nActionView::Template::Error: The asset "tailwind.css" is not present '
        "in the asset pipeline.\n    app/views/layouts/application.html.erb:9\n\n5 runs, 3 assertions, 0 "
        "failures, 2 errors, 0 skips",
        ["bin/rails tailwindcss:build"],
        "tailwindcss:build",
        "Error:\nCartTest#test_a:\nActionView::Template::Error: undefined method `name' for nil\n5 runs, "
        "3 assertions, 0 failures, 1 errors, 0 skips"),
    "another missing library": (
        "python run.py",
        'Traceback (most recent call last):\n  File "/home/dev/shop/manage.py", line 22, in <module>\n  '
        "  main()\nImportError: libGL.so.1: cannot open shared object file: No such file or directory",
        ["apt-get update && apt-get install -y libgl1"],
        "libgl1",
        'Traceback (most recent call last):\n  File "/home/dev/shop/manage.py", line 22, in <module>\n  '
        "  main()\nImportError: libcudart.so.12: cannot open shared object file: No such file or "
        "directory"),
    "a failed action": (
        "bazel build //...",
        "INFO: Analyzed 3 targets.\nERROR: /home/dev/shop/api/BUILD.bazel:3:11: GoCompilePkg api/api.a "
        "failed: (Exit 1): builder failed\ncompilepkg: missing strict dependencies:\n\tapi/cart.go: "
        'import of "shop/tax"\nINFO: Elapsed time: 1.2s\nERROR: Build did NOT complete successfully',
        ["bazel run //:gazelle"],
        "gazelle",
        "INFO: Analyzed 3 targets.\nERROR: /home/dev/shop/api/BUILD.bazel:3:11: GoCompilePkg api/api.a "
        "failed: (Exit 1): builder failed\napi/cart.go:9:2: undefined: tax\nINFO: Elapsed time: 1.2s\n"
        "ERROR: Build did NOT complete successfully"),
    "a bare error code": (
        "cabal build",
        "Warning: The package list for 'hackage.haskell.org' does not exist. Run 'cabal update' to "
        "download it.\nResolving dependencies...\nError: [Cabal-7107]\nCould not resolve dependencies:\n"
        "[__1] unknown package: aeson",
        ["cabal update"],
        "cabal update",
        "Error: [Cabal-7125]\nFailed to build shop-0.1."),
    "advice beside a failed test": (
        "pytest -q",
        "async def functions are not natively supported.\nYou need to install a suitable plugin for "
        "your async framework, for example:\n  - pytest-asyncio\n=== short test summary info ===\nFAILED "
        "tests/test_a.py::test_a - Failed: async def functions are not natively supported.\n1 failed "
        "in 0.02s",
        [Edit("pyproject.toml", "[tool.pytest.ini_options]", '[tool.pytest.ini_options]\nasyncio_mode = "auto"')],
        "asyncio_mode",
        "E   assert 1 == 2\nFAILED tests/test_a.py::test_a - assert 1 == 2\n1 failed in 0.02s"),
    "a setting that a test lacks": (
        "php artisan test",
        "   FAILED  Tests\\Feature\\CartTest > it loads   MissingAppKeyException\n  No application "
        "encryption key has been specified.\n  Tests:    1 failed (0 assertions)",
        ["cp .env.example .env", "php artisan key:generate"],
        "key:generate",
        "   FAILED  Tests\\Feature\\CartTest > it loads\n  Expected response status code [200] but "
        "received 404.\n  Tests:    1 failed (1 assertions)"),
    "advice to run a command": (
        "poetry install",
        "Installing dependencies from lock file\n\npyproject.toml changed significantly since "
        "poetry.lock was last generated. Run `poetry lock` to fix the lock file.",
        ["poetry lock"],
        "poetry lock",
        "The currently activated Python version 3.9.1 is not supported by the project (^3.11)."),
    "a subcommand of a group": (
        "poetry install",
        "The currently activated Python version 3.9.1 is not supported by the project (^3.11).\nTrying "
        "to find and use a compatible version.\nPoetry was unable to find a compatible version.",
        ["poetry env use python3.12"],
        "poetry env use",
        "pyproject.toml changed significantly since poetry.lock was last generated."),
    "no match for this machine": (
        "docker compose up -d",
        "no matching manifest for linux/arm64/v8 in the manifest list entries",
        [Edit("docker-compose.yml", "    image: mysql:5.7", "    image: mysql:5.7\n    platform: linux/amd64")],
        "platform",
        " Container shop-db-1  Starting\nError response from daemon: pull access denied for shopp, "
        "repository does not exist"),
    "files that were not fetched": (
        "pytest",
        "E   PIL.UnidentifiedImageError: cannot identify image file 'tests/data/a.png'\n1 failed in "
        "0.2s",
        ["git lfs pull"],
        "git lfs pull",
        "E   assert 1 == 2\n1 failed"),
    "an error after a program's name": (
        "latexmk -pdf main.tex",
        "! LaTeX Error: File `siunitx.sty' not found.\n\nType X to quit\n! Emergency stop.\nLatexmk: "
        "Errors, so I did not complete making targets",
        ["tlmgr install siunitx"],
        "tlmgr install siunitx",
        "! LaTeX Error: File `tikz.sty' not found.\n! Emergency stop.\nLatexmk: Errors, so I did not "
        "complete making targets"),
}
# fmt: on


@pytest.mark.parametrize("cause", CAUSES)
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_cause_is_known_without_its_wrapper(project, wrapper, cause):
    one, other = CAUSES[cause]
    project.session().play([("./ci.sh", 1, WRAPPERS[wrapper].replace("@@", one)), "npm run codegen", "./ci.sh"])
    assert project.session().shell("./ci.sh", 1, WRAPPERS[wrapper].replace("@@", other)) == ""
    assert "`npm run codegen`" in project.session().shell("./gen.sh", 1, one)


@pytest.mark.parametrize(("pipe", "exit_code"), [("", 1), (" 2>&1 | tail -30", 0)])
@pytest.mark.parametrize("kind", TOOLS)
def test_a_cause_is_told_from_its_neighbour(project, kind, pipe, exit_code):
    command, output, steps, fix, other = TOOLS[kind]
    project.session().play([(command + pipe, exit_code, output), *steps, command + pipe])
    assert project.session().shell(command + pipe, exit_code, other) == ""
    assert fix in project.session().shell(command + pipe, exit_code, output).partition("\n")[2]
