"""Which removals and overwrites lose only what can be made again."""

import posixpath

from sapwood.shell.calls import Call
from sapwood.shell.harm.words import operands_of, parts_of
from sapwood.text import word_set

REMOVERS = word_set("rm rmdir rimraf")

_DISPOSABLE_NAMES = word_set(
    "node_modules bower_components vendor deps venv site-packages pods target out output bin obj gen generated"
    " coverage htmlcov deriveddata cmakefiles elm-stuff next nuxt svelte-kit astro angular expo vite turbo nx"
    " docusaurus gradle cxx tox nox eggs dart_tool stack-work terraform _site storybook-static test-results"
)
_DISPOSABLE_PARTS = word_set("build builds dist cache caches pycache tmp temp venv egg tsbuildinfo")
_SYSTEM = ("/etc/", "/usr/", "/opt/", "/srv/", "/boot/", "/var/lib/", "/var/www/", "/proc/", "/sys/", "/dev/")
_HOME = ("~/", "$HOME/", "${HOME}/", "/root/", "/home/", "/Users/")
DATABASE_ENDINGS = (".db", ".sqlite", ".sqlite3", ".tfstate")
_DATA_ENDINGS = (*DATABASE_ENDINGS, ".env", ".env.local", ".env.production", ".key", ".pem")


def disposable_targets(call: Call) -> list[str]:
    """What a removal removes, if all of it is inside the project and named like output. Otherwise nothing."""
    if call.program not in REMOVERS or call.is_remote:
        return []
    for wrapper in call.wrappers:
        if wrapper.name in ("xargs", "chroot") or not {"-C", "--chdir", "--dir", "--directory"}.isdisjoint(
            wrapper.words
        ):
            return []
    paths = [posixpath.join(call.folder, target) for target in operands_of(call.words[1:])]
    if not all(map(_is_plain, paths)):
        return []
    paths = [posixpath.normpath(path) for path in paths]
    return paths if all(map(_is_named_like_output, paths)) else []


def is_precious(path: str, folder: str) -> bool:
    """Whether git cannot bring it back: it is outside, or git's own, a database or a file of secrets."""
    return is_outside(path, folder) or ".git" in f"{folder}/{path}".split("/") or path.endswith(_DATA_ENDINGS)


def is_outside(path: str, folder: str) -> bool:
    """Whether it is a file of the system or one of the user's settings."""
    path = posixpath.normpath(path if path.startswith(("~", "$")) else posixpath.join(folder, path))
    names = path.split("/")
    in_home = names[3:4] if path.startswith(("/home/", "/Users/")) else names[1:3]
    is_own_setting = path.startswith(_HOME) and any(name.startswith(".") for name in in_home)
    return is_own_setting or path.startswith(_SYSTEM)


def _is_plain(path: str) -> bool:
    """The shell leaves it as it is, but for a `*` that stands for a folder's whole content."""
    return not path.startswith(("/", "-")) and set(path.removesuffix("/*")).isdisjoint("~$`*?[]{}()\\:")


def _is_named_like_output(path: str) -> bool:
    names = path.lower().split("/")
    if ".." in names or ".git" in names or path.endswith(_DATA_ENDINGS):
        return False
    return any(map(_is_output_name, names))


def _is_output_name(name: str) -> bool:
    """As `build`, `.mypy_cache`, `cmake-build-debug` or `shop.egg-info`, but not `build.py`."""
    name = name.lstrip(".")
    return name in _DISPOSABLE_NAMES or not _DISPOSABLE_PARTS.isdisjoint(parts_of(name.rpartition(".")[2]))
