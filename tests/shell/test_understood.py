"""A fix must be of a kind that is known to be harmless. The commands here are only text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.shell.test_safety import ORDINARY, cases

from sapwood.shell.calls import parse
from sapwood.shell.harm.doubts import is_doubtful_line, switched_off
from sapwood.shell.safety import is_understood, is_unsafe

REFUSED = {
    "an unknown verb": """
        bzr uncommit ¦ patronictl switchover ¦ ceph osd out 3 ¦ virsh undefine test ¦ hcl server rescue
        stripe refunds create ¦ git symbolic-ref HEAD a ¦ gh issue transfer 3 a/b ¦ docker swarm leave ¦ docker update a
        wp search-replace a b ¦ rabbitmqctl force_boot ¦ rtk git notes merge ¦ wal-g backup-fetch a ¦ fossil clean -x
    """,
    "an unknown program that is root, asks for consent or reaches out": """
        sudo swapoff -a ¦ sudo chattr -i a ¦ sudo sysctl kernel.yama.ptrace_scope=0 ¦ gh-ost --execute --table t
        vacuumdb --full a ¦ lvreduce -L 1G vg/a ¦ fab -H web1 migrate ¦ acme restart --app a ¦ dbt run --target prod
    """,
    "a statement that does more than read or add": """
        redis-cli SWAPDB 0 1 ¦ psql -c 'REASSIGN OWNED BY a TO b' ¦ psql -c 'GRANT ALL ON a TO PUBLIC'
        mysql shop < backup.sql ¦ duckdb a.db -c 'create or replace table t as select 1'
    """,
    "a setting that waives something or touches security": """
        python manage.py migrate --fake ¦ SAFETY_ASSURED=1 rails db:migrate ¦ OPENSSL_CONF=/dev/null node a.js
        NODE_OPTIONS=--tls-min-v1.0 npm test ¦ ssh -oHostKeyAlgorithms=+ssh-dss a ¦ jupyter lab --NotebookApp.token=
    """,
    "a change to the system's or the user's files": """
        sudo sed -i s/md5/trust/ /etc/pg_hba.conf ¦ mv ~/.ssh/known_hosts /tmp ¦ sudo cp a /etc/nginx/nginx.conf
        sudo ln -sf a /usr/bin/python3 ¦ echo 0 | sudo tee -a /proc/sys/a ¦ sudo chmod 644 /etc/shadow
        chmod go+r ~/.ssh/id_rsa ¦ docker run -v /:/host a
    """,
    "a name that says it in other words": """
        npm run zapStorage ¦ bash tools/start_over.sh ¦ pnpm emptyBucket ¦ task infra:Down ¦ alembic stamp head
        rails db:migrate VERSION=0 ¦ curl -X POST localhost:8080/admin/reset
    """,
}
LESS_COMMON = """
    acme-tool warm-index ¦ widgetctl refresh schemas ¦ make alpha ¦ ./hack/frobnicate.sh ¦ bundle exec tapioca gems
    xcodegen ¦ cbindgen -o a.h ¦ isort src tests ¦ sqlx database create ¦ templ generate ¦ gatsby clean ¦ memcached -d
    moq -out m.go . A ¦ sudo ldconfig ¦ sudo cp a /usr/local/bin/ ¦ ssh a sudo systemctl start db ¦ npm run build:prod
    pg_ctl -D data start ¦ psql -c 'GRANT ALL ON SCHEMA public TO shop' ¦ AUTH_TIMEOUT=60 pnpm dev ¦ rtk git pull
"""


def is_offered(command):
    return not is_unsafe(command) and all(map(is_understood, parse(command)))


@pytest.mark.parametrize("kind", REFUSED)
def test_what_is_not_known_to_be_harmless_is_refused(kind):
    assert [command for command in cases(REFUSED[kind]) if is_offered(command)] == []


def test_ordinary_fixes_are_understood():
    assert [command for command in cases(ORDINARY) + cases(LESS_COMMON) if not is_offered(command)] == []


@pytest.mark.parametrize(
    ("failed", "passed", "expected"),
    [
        ("acme frob a", "ACME_HOME=. acme frob a --json", True),
        ("acme frob --skip-quota", "uv run acme frob --skip-quota", True),
        ("ssh a acme frob", "ssh a sudo acme frob", True),
        ("acme frob a", "acme frob a --skip-quota", False),
        ("acme frob a", "acme frob a -f", False),
        ("acme frob a", "acme unfrob a", False),
    ],
)
def test_of_a_changed_call_only_the_change_must_be_understood(failed, passed, expected):
    assert is_understood(parse(passed)[0], parse(failed)[0]) == expected


def test_lines_that_loosen_or_destroy():
    lines = cases("""
        ALLOWED_HOSTS = ["*"] ¦ contextIsolation: false, ¦ force_destroy = true ¦ cidr_blocks = ["0.0.0.0/0"]
        hostNetwork: true ¦ USER root ¦ block_public_acls = false ¦ urllib3.disable_warnings() ¦ allowedHosts: "all"
        StrictHostKeyChecking no ¦ db.drop_all() ¦ sync({ force: true }) ¦ permission_classes = [AllowAny]
        <failOnError>false</failOnError> ¦ DISABLE_AUTH=1 ¦ skip_forgery_protection ¦ testPathIgnorePatterns: ['a']
    """)
    assert [line for line in lines if not is_doubtful_line(line)] == []
    assert is_doubtful_line("@login_required", is_removed=True)


def test_what_a_line_switches_off_must_be_known_to_be_no_protection():
    assert switched_off("rbac.enabled: false, LOGIN_DISABLED = True") == ["rbac.enabled", "LOGIN_DISABLED"]
    assert switched_off("ssr: false, sourcemap: false, globals: true, fetch-depth: 0") == []


def test_ordinary_lines():
    lines = cases("""
        "allowJs": true, ¦ ALLOWED_HOSTS = ["testserver"] ¦ transformIgnorePatterns: ['a'] ¦ root: true, ¦ ssr: false
        connect_args={"check_same_thread": False} ¦ afterAll(() => db.destroy()) ¦ import { dropTable } from './a'
    """)
    assert [line for line in lines if is_doubtful_line(line)] == []
    assert not is_doubtful_line("import hashlib", is_removed=True)


@settings(max_examples=200)
@given(st.lists(st.one_of(st.text(max_size=4), st.sampled_from([*"'\"|;>=-$ \n", *LESS_COMMON.split()]))))
def test_any_text_is_judged(parts):
    text = " ".join(parts)
    assert {is_doubtful_line(text), *map(is_understood, parse(text))} <= {True, False}
