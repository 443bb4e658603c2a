import pytest

from sapwood.errors import InvalidInput
from sapwood.model import DOC, REPO_FACT, Memory, memory_id
from sapwood.recall import search
from sapwood.recall.excerpt import highlighted
from sapwood.recall.search import find
from sapwood.store.database import transaction

NOTES = {
    "identifier": "Call `getUserById` before the `MAX\\_RETRY\\_COUNT` is reached.",
    "scattered": "The count of each retry has a max. Properties cannot be undefined, so read the map of types.",
    "error": "TypeError: Cannot read properties of undefined (reading 'map')",
    "operator": "Prefer a?.b over nested checks.",
    "language": "The engine is written in C++.",
    "letter": "Plan C is a rewrite.",
    "flag": "Install with --frozen-lockfile on Kubernetes.",
    "chinese": "部署之前必须先运行数据库迁移脚本。",
    "japanese": "本番環境ではキャッシュを無効にしてください。",
    "korean": "배포하기 전에 테스트를 실행하세요.",
}


def put(ws, name, text, kind=DOC, path="docs/a.md"):
    memory = Memory(memory_id(name), kind, text, key=name, path=path)
    ws.memories.put(memory)
    return memory


def names(hits):
    return [hit.memory.key for hit in hits]


@pytest.fixture
def notes(ws):
    for name, text in NOTES.items():
        put(ws, name, text, path=f"docs/{len(name)}{len(text)}.md")
    return ws


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("getUserById", "identifier"),
        ("getuserbyid", "identifier"),
        ("get_user_by_id", "identifier"),
        ("MAX_RETRY_COUNT", "identifier"),
        ("Cannot read properties of undefined (reading 'map')", "error"),
        ("?.", "operator"),
        ("C++", "language"),
        ("--frozen-lockfile", "flag"),
        ("kube", "flag"),
        ("数据库迁移", "chinese"),
        ("迁移", "chinese"),
        ("库", "chinese"),
        ("キャッシュを無効", "japanese"),
        ("ｷｬｯｼｭ", "japanese"),
        ("테스트", "korean"),
    ],
)
def test_a_query_finds_its_note_first(notes, query, best):
    assert names(find(notes, query))[0] == best


@pytest.mark.parametrize(
    "query", ['"', "zz AND", "NEAR(zz", "heading:zz*", "'; DROP--", "%", "\ud800zz\0", "zz " * 9999]
)
def test_query_syntax_is_only_text(notes, query):
    assert find(notes, query) == []


def test_an_empty_query_is_refused(ws):
    with pytest.raises(InvalidInput):
        find(ws, " \n")


def test_a_poor_best_match_scores_low(notes):
    good, poor = (find(notes, query)[0].score for query in ("nested checks", "nested tax forms in Peru"))
    assert 0 < poor < 0.25 < 0.5 < good <= 1


def test_filters_apply_before_the_limit_however_common_the_word(ws, monkeypatch):
    monkeypatch.setattr(search, "_MATCH_BUDGET", 50)
    put(ws, "fact", "A long note that mentions widgets once among many other words.", REPO_FACT, "")
    put(ws, "guide", "Another long text that mentions widgets once among other words.", path="guide/deep/b.md")
    with transaction(ws.db):
        for n in range(300):
            put(ws, str(n), f"widgets widgets {n}", path="guides/a.md")
    assert names(find(ws, "widgets", 1, [REPO_FACT])) == ["fact"]
    for path in ("guide", "./guide/", "guide/deep/b.md", "*/b.md", "guide/**/*.md"):
        assert names(find(ws, "widgets", 5, path=path)) == ["guide"]
    assert len(find(ws, "widgets", 70)) == 70


def test_replaced_and_deleted_text_is_not_found(ws):
    put(ws, "port", "It listens on 8443.")
    memory = put(ws, "port", "It listens on 9443.")
    assert (names(find(ws, "8443")), names(find(ws, "9443"))) == ([], ["port"])
    ws.memories.delete(memory)
    assert find(ws, "listens") == []


def test_the_excerpt_is_the_part_that_matches(ws):
    put(ws, "long", "Filler comes first. " * 40 + "Keys are [rotated](a.md) monthly. " + "Filler follows. " * 40)
    text = find(ws, "rotating the key")[0].excerpt
    assert text.startswith("…Keys are")
    assert [run for run, matches in highlighted(text, "rotating the key") if matches] == ["Keys", "rotated"]
    assert list(highlighted("先运行数据库迁移", "数据库")) == [("先运行", False), ("数据库", True), ("迁移", False)]


def test_the_command_shows_place_heading_and_excerpt(repo):
    repo.write({"docs/ops.md": "# Ops\n\n## Keys\n\nRotate \x1b[31mthem monthly.\n", "README.md": "Rotate tyres.\n"})
    repo.cli("import", "docs", "README.md")
    first, second = repo.cli("search", "rotate", "keys", "--path", repo.root / "docs").splitlines()
    assert first.startswith("docs/ops.md:3  Ops > Keys")
    assert second == "    Rotate them monthly."
    hits = repo.json("search", "rotate keys")
    assert [hit["path"] for hit in hits] == ["docs/ops.md", "README.md"]
    assert hits[0]["score"] > hits[1]["score"]
    assert repo.run("search", "rotate", "--path", "..").returncode == 2


def test_a_branchs_notes_are_found_only_on_that_branch(repo):
    repo.cli("remember", "The trunk uses tabs.")
    repo.git("switch", "-qc", "feature")
    repo.cli("remember", "The experiment uses llamas.")
    assert len(repo.json("search", "llamas tabs")) == 2
    repo.git("switch", "-q", "main")
    assert [hit["text"] for hit in repo.json("search", "llamas tabs")] == ["The trunk uses tabs."]
