import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sapwood.model import Edit
from sapwood.shell import edits
from sapwood.shell.calls import parse
from sapwood.shell.programs import goal, is_read_only


@pytest.mark.parametrize(
    ("command", "edit"),
    [
        ("mkdir a && cat > a/b.py <<'EOF'\nx = 1\nEOF", Edit("a/b.py", "", "x = 1\n")),
        ("cat <<EOF >> b.py\nx = 1\nEOF", Edit("b.py", " ", "x = 1\n")),
        ("tee b.py <<EOF\nx = 1\nEOF", Edit("b.py", "", "x = 1\n")),
        ("echo 'dist/' >> .gitignore", Edit(".gitignore", " ", "dist/")),
        ("sed -i '' 's|a/b|c|g' x.ini", Edit("x.ini", "a/b", "c")),
        ("sed -i '3a import os' x.py", Edit("x.py", " ", " import os")),
        ("git apply <<EOF\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\nEOF", Edit("x", "a", "b")),
    ],
)
def test_edits_in_commands(command, edit):
    assert edits.made_by(parse(command)[-1]) == [edit]


@settings(max_examples=150)
@given(st.lists(st.one_of(st.text(), st.sampled_from([*"'\"()|;&<>$`\\\n ", "<<E\n", "cd ", "sed -i ", "env ", "-"]))))
def test_any_call_can_be_classed(parts):
    calls = parse("".join(parts))
    for call in calls:
        assert isinstance(is_read_only(call), bool)
        assert isinstance(edits.made_by(call), list)


@pytest.mark.parametrize(
    ("command", "purpose"),
    [
        ("timeout 60 uv run python -m pytest -x", "test"),
        ("pnpm --filter web run test:unit", "test"),
        ("make -C build check", "test"),
        ("cargo +nightly clippy", "lint"),
        ("ruff format .", "format"),
        ("./gradlew :app:assemble", "build"),
        ("go mod tidy", "install"),
        ("mise run ci", "test"),
        ("git add test", ""),
        ("python latest.py", ""),
    ],
)
def test_goals(command, purpose):
    assert goal(parse(command)[0]) == purpose


def test_characters_beyond_ascii_are_kept():
    for code in range(0x100, 0x110000, 0x777):
        assert parse(f"echo '{chr(code)}' {{{chr(code)}")[0].words[1] == chr(code)
