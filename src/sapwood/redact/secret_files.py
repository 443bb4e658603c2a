"""Which files, such as `.env`, are secret whatever shape their content has."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

WITHHELD = "[content of a secret file]"

_NAMES = frozenset(
    (".env", ".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".git-credentials",
     ".dev.vars", ".vault-token", ".s3cfg", ".secrets", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "kubeconfig",
     "credentials.json", "credentials.toml", "service-account.json", "secrets.json", "secrets.yml", "secrets.yaml",
     "secrets.toml", ".credentials.json", "application_default_credentials.json")
)  # fmt: skip
_SUFFIXES = (".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".tfvars", ".tfstate", ".ppk", ".secret")
_PATH_ENDINGS = (
    ".aws/credentials",
    ".kube/config",
    ".docker/config.json",
    "gh/hosts.yml",
    ".cargo/credentials",
    "/etc/shadow",
)
_MOUNTED = "/run/secrets/"
_TEMPLATES = (".example", ".sample", ".template", ".dist")
# Attributes in code, which end like the name of a secret file.
_CODE = (
    r"(?:process|import|self|this|os|app|config|Rails|Mix|Deno|Bun|[ce]|ctx|event|item|node|std)"
    r"\.(?:[\w.]+\.)?(?:env|key|secret)|\.key|\.secret"
)
_CUES = (*_NAMES, *_SUFFIXES, ".aws", ".kube", ".docker", "hosts.yml", "credentials", "/etc/shadow", _MOUNTED)


def is_secret_file(path: str, extra: Sequence[str] = ()) -> bool:
    """Whether the path is a well-known secret file, or matches one of the `extra` glob patterns."""
    name = path.rpartition("/")[2]
    if any(fnmatchcase(name, pattern) or fnmatchcase("/" + path, "*/" + pattern) for pattern in extra):
        return True
    name = name.lower()
    if name.endswith(_TEMPLATES):
        return False
    if name in _NAMES or name.startswith((".env.", ".env*")) or path.endswith(_PATH_ENDINGS):
        return True
    if name and _MOUNTED in path:
        return True
    return name.endswith(_SUFFIXES) and not re.fullmatch(_CODE, path)


def cues_in(text: str, extra: Sequence[str]) -> list[str]:
    """Pieces of the text, in lower case, one of which is in any secret file's name there. Most text has none."""
    lowered = text.lower()
    return [""] if extra else [cue for cue in _CUES if cue in lowered]


def glob_finds_secret_file(glob: str, extra: Sequence[str] = ()) -> bool:
    """True for `.e*` and `~/.ssh/*`. Not for `*` or `*.json`, which say nothing of a secret."""
    folder, _, name = glob.rpartition("/")
    parent = folder.rpartition("/")[2]
    paths = (*_PATH_ENDINGS, ".ssh/id_rsa", *extra)
    if parent.strip("*") and any(fnmatchcase("/".join(path.split("/")[-2:]), f"{parent}/{name}") for path in paths):
        return True
    if name.startswith(".") or len(name.strip("*?").partition("*")[0].partition(".")[0]) >= 3:
        return any(fnmatchcase(known, name) for known in (*_NAMES, ".env.local", *extra))
    return False
