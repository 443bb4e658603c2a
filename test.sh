#!/bin/sh
# Sets up .venv, then runs the linter, the formatter's check, the type checker and the tests.
# Arguments go to pytest.
set -eu
cd "$(dirname -- "$0")"

[ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
if command -v uv >/dev/null; then
    uv pip install --quiet --compile-bytecode --python .venv/bin/python --editable '.[dev]'
else
    .venv/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
fi

.venv/bin/ruff check .
.venv/bin/ruff format --check .
.venv/bin/mypy --strict
.venv/bin/pytest --numprocesses auto --dist worksteal "$@"
