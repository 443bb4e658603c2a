"""The same story with the output of real programs."""

import os
import shutil
from pathlib import Path

import pytest

os.environ.setdefault("RUSTUP_HOME", str(Path.home() / ".rustup"))

SQRT = "#include <math.h>\nint main(int n, char **v) { return sqrt(n) < 0; }\n"
CRATE = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[features]\ncli = []\n'
BINARY = '[[bin]]\nname = "shop"\npath = "main.rs"\nrequired-features = ["cli"]\n'

# The tool, the files, the failing command, the commands that fix it, and what the hint must say.
CASES = [
    (
        "gcc",
        {"m.c": SQRT},
        "gcc -fno-builtin -nodefaultlibs m.c -lc",
        ["gcc -fno-builtin -nodefaultlibs m.c -lc -lm"],
        "-lm",
    ),
    (
        "make",
        {"Makefile": "all:\n\tcc -c m.c\nheaders:\n\ttouch version.h\n", "m.c": '#include "version.h"\n'},
        "make 2>&1 | tail -5",
        ["cat Makefile", "make headers", "make 2>&1 | tail -5"],
        "`make headers`",
    ),
    (
        "node",
        {"a.js": "require('cart')\n", "lib/cart.js": ""},
        "node a.js",
        ["ls lib", "NODE_PATH=lib node a.js"],
        "NODE_PATH=lib",
    ),
    (
        "javac",
        {
            "A.java": "import shop.Cart;\nclass A { Cart c; }\n",
            "src/shop/Cart.java": "package shop;\npublic class Cart {}\n",
        },
        "javac A.java",
        ["find . -name '*.java'", "javac -sourcepath src A.java"],
        "-sourcepath src",
    ),
    (
        "cargo",
        {"Cargo.toml": CRATE + BINARY, "main.rs": "fn main() {}\n"},
        "cargo check --offline --bin shop",
        ["cargo check --offline --bin shop --features cli"],
        "--features cli",
    ),
    (
        "python3",
        {"tool.py": "import cart\n", "src/cart.py": ""},
        "python3 tool.py 2>&1 | tail -3",
        ["PYTHONPATH=src python3 tool.py 2>&1 | tail -3"],
        "PYTHONPATH=src",
    ),
    ("bash", {"go.sh": "echo ok\n"}, "./go.sh", ["ls -l go.sh", "chmod +x go.sh", "./go.sh"], "`chmod +x go.sh`"),
    (
        "git",
        {},
        "git init -q --bare ../origin && git remote add origin ../origin; git push",
        ["git push -u origin main"],
        "git push -u origin",
    ),
]


@pytest.mark.parametrize(("tool", "files", "failing", "fixing", "said"), CASES, ids=[case[0] for case in CASES])
def test_a_fix_is_learned_from_real_output(project, tool, files, failing, fixing, said):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    project.repo.commit({"README": "shop", **files})
    first = project.session()
    for command in (failing, *fixing):
        assert first.run(command) == ""
    project.repo.git("reset", "-q", "--hard")
    project.repo.git("clean", "-qfdx")
    project.repo.git("checkout", "-q", "-b", "next")
    assert said in project.session().run(failing)
