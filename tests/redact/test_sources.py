import pytest

from sapwood.redact.secret_files import is_secret_file
from sapwood.redact.sources import withhold


@pytest.mark.parametrize("path", [".env", "api/.env.local", "prod.env", "/home/dev/.ssh/id_rsa", "~/.aws/credentials"])
def test_secret_file_is_known(path):
    assert is_secret_file(path)


@pytest.mark.parametrize("path", [".env.example", "environment.py", "id_rsa.pub", "process.env", "docs/keys.md"])
def test_ordinary_file_is_not(path):
    assert not is_secret_file(path)


def test_the_user_can_name_more():
    assert is_secret_file("deploy/vault/a.yml", ["vault/*.yml"])
    assert "quokka" not in withhold("cat vault/a.yml", "quokka", ["vault/*.yml"])[1]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat .env", "COLOUR=quokka"),
        ("cd api && grep COLOUR ./.env.local | head", "COLOUR=quokka"),
        ("ls && cat '.env'*", "quokka"),
        ("python -c \"print(open('.env').read())\"", "quokka"),
        ("source .env && echo $COLOUR", "quokka"),
        ("set -a; . .env; env | sort", "COLOUR=quokka"),
        ("git show HEAD:.env", "quokka"),
        ("grep -rn COLOUR .", "./app.py:3:COLOUR\n./.env:1:COLOUR=quokka"),
        ("git diff", "diff --git a/.env b/.env\n+COLOUR=quokka\ndiff --git a/a.py b/a.py\n+x"),
        ("cat > .env <<'EOF'\nquokka\nEOF\nnpm test", ""),
        ("cat <<EOF >> .env\nquokka\nEOF", ""),
        ("echo COLOUR=quokka >> .env", ""),
        ("printf 'quokka\\n' | tee -a .env", "quokka"),
        ("sed -i 's/red/quokka/' .env", ""),
        ("{ echo A=quokka; echo B=2; } > .env", ""),
        ('C=quokka; echo "COLOUR=$C" >> .env', ""),
        ("python - <<EOF\nopen('.env', 'a').write('A=quokka')\nEOF", ""),
        ('ssh prod "echo \\"A=quokka\\" >> .env"', ""),
        ("ssh prod cat /srv/app/.env", "A=quokka"),
        ("ssh -i id_rsa prod 'cd app && sudo cat .env'", "A=quokka"),
        ("docker compose exec web sh -c 'cat .env'", "A=quokka"),
        ("kubectl exec web -- cat /run/secrets/db", "quokka"),
        ("fly ssh console -C 'cat .env'", "A=quokka"),
        ("cd ~/.aws && cat credentials", "quokka"),
        ("while read line; do echo $line; done < .env", "A=quokka"),
        ("for file in .env .env.local; do cat $file; done", "A=quokka"),
        ("find . -name '.env*' -exec cat {} +", "A=quokka"),
        ("ls .env | xargs cat", "A=quokka"),
        ("cat .e*", "A=quokka"),
        ("cat .en?", "A=quokka"),
        ("cat ~/.aws/*", "quokka"),
        ("tail config/secrets.*", "quokka"),
        ("head -n 3 config/*", "==> config/a.txt <==\nx\n==> config/prod.env <==\nA=quokka"),
        ("rg A --hidden", "api/.env\n2-B=1\n3:A=quokka\n\napp.py\n1:A"),
        ("rg A --hidden --heading -N", ".env\nA=quokka"),
        ("grep -r -A1 B .", "./.env:B=1\n./.env-A=quokka"),
        ("git grep A HEAD~2", "HEAD~2:.env:A=quokka"),
        ("diff -ru a b", "diff -ru a/.env b/.env\n--- a/.env\n+++ b/.env\n+quokka"),
        ("git show", "diff --git a/.env b/.env\n--- a/.env\n+++ /dev/null\n-quokka"),
        ("git diff | tail -2", "+A=quokka\n+B=2"),
        ("git diff", "diff --git a/a.py b/a.py\n+x\n... [900 lines truncated] ...\n+A=quokka"),
        ("source .env && make", ".env: line 3: quokka: command not found"),
        ("./start.sh", "bash: ./.env: line 3: `A=quokka('"),
        ("source .env", ".env:3: command not found: quokka"),
        (". ./.env", "sh: 3: ./.env: quokka: not found"),
        ("set -ex; . .env", "++ A=quokka"),
        ("echo $DB_PASSWORD", "quokka"),
        ("ssh prod printenv API_KEY", "quokka"),
        ("kubectl get secret db -o jsonpath='{.data.a}' | base64 -d", "quokka"),
        ("vault kv get app/db", "Key  Value\ncolour  quokka"),
    ],
)
def test_content_is_withheld(command, output):
    assert "quokka" not in "".join(withhold(command, output))


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cp .env.example .env && npm test", "3 passed"),
        ("source .env && pytest", "ModuleNotFoundError: No module named 'shop'"),
        ("docker compose --env-file .env up", "no such service: web"),
        ("cat .env", "cat: .env: No such file or directory"),
        ("npm start", "Error: ENOENT: no such file or directory, open '.env'"),
        ("node -e 'console.log(process.env)' | wc -l", "40"),
        ("git commit -m 'Stop tracking .env'", "1 file changed"),
        ("echo .env >> .gitignore && make", "done"),
        ("gh auth token", "You are not logged in"),
        ("kubectl get secrets", "NAME  TYPE"),
        ('echo "${API_KEY:+set}"', "set"),
        ("echo $NPM_TOKEN | docker login --password-stdin", "Login Succeeded"),
        ("git -C api add .npmrc && make", "done"),
        ("grep 'process\\.env' app.js", "process.env.PORT"),
        ("ls -a", ".env\n.git\nsrc"),
        ("cat *.json src/*", "{}"),
        ("grep '.*' notes.txt", "a note"),
        ("ssh -i ~/.ssh/id_rsa prod uptime", "up 3 days"),
        ("git diff", "diff --git a/Makefile b/Makefile\n+CC=clang"),
    ],
)
def test_naming_a_secret_file_is_not_reading_it(command, output):
    assert withhold(command, output) == (command, output)


def test_the_rest_of_a_command_that_writes_a_secret_file_stays():
    assert withhold("echo A=b >> .env && npm test", "ok") == ("echo [redacted] >> .env && npm test", "ok")


@pytest.mark.parametrize(
    "command", ["fly auth token", "argocd account generate-token", "printenv STRIPE_KEY", "base64 -d <<< $TOKEN"]
)
def test_any_program_that_is_asked_for_a_secret_loses_it_and_keeps_its_words(command):
    assert withhold(command, "Created for bob:\nFake7q2Zk9x41\n")[1].count("Fake7q2") == 0
    assert withhold(command, "Error: not logged in")[1] == "Error: not logged in"


@pytest.mark.parametrize("command", ["git checkout token", "grep -r token .", "pytest tests/token", "gh auth status"])
def test_a_command_that_only_mentions_one_keeps_its_output(command):
    assert withhold(command, "at 7q2Zk9x41abc")[1] == "at 7q2Zk9x41abc"
