import pytest

from sapwood.docs.reading import sections_of

KEY = (
    "-----BEGIN RSA PRIVATE KEY-----\n"
    + "MIIEowIBAAKCAQEAu1SU1LfVLPHCozMxH2Mo\n" * 40
    + "-----END RSA PRIVATE KEY-----"
)


def read(text):
    return sections_of(text.encode(), "docs/a.md", False, 0.0)


def test_lines_are_those_of_the_file_after_a_long_secret_is_cut_out():
    text = f"# Keys\n\n{KEY}\n\n# Notes\n\n<private>\nx\ny\n</private>\nSeen.\n\n# Last\n\nBody.\n"
    sections, lines = read(text), text.split("\n")
    assert "MIIE" not in repr(sections)
    assert [lines[each.data["lines"][0] - 1] for each in sections] == ["# Keys", "# Notes", "# Last"]
    assert lines[sections[-1].data["lines"][1] - 1] == "Body."


def test_a_quoted_mark_hides_nothing():
    text = 'Wrap it in `<private>` tags. A key starts with "-----BEGIN RSA PRIVATE KEY-----" on a line.\n\nThe end.'
    assert [each.text for each in read(text)] == [text]


def test_a_key_in_a_string_literal_is_still_removed():
    assert "MIIE" not in repr(
        read('key = "-----BEGIN RSA PRIVATE KEY-----" +\n  "MIIEowIBAAKCAQEAu1SU1LfVLPHCozMxH2Mo"')
    )


def test_twin_sections_get_ids_of_their_own():
    first, second = read("# Note\n\nSame.\n\n# Note\n\nSame.\n")
    assert first.id != second.id


@pytest.mark.parametrize(
    "top",
    [
        "---\nstatus: Superseded by ADR-9\n---\n# Orders",
        "# Orders\n\n* Status: Superseded by [ADR-9](0009.md)",
        "# Orders\n\n**Status:** Superseded by ADR-9",
        "# Orders\n\n| Status | Superseded by ADR-9 |\n|---|---|",
        "# Orders\n\n## Status\n\nSuperseded by ADR-9",
        "# Orders\n\n## Status\n\nAccepted\n\nSuperseded by [ADR-9](0009.md)",
        "# Orders\n\n## Context\n\n" + "Words.\n" * 30 + "\n## Status\n\nSuperseded by ADR-9",
        "# Orders\n\n- Status: ~~Accepted~~ Superseded by ADR-9",
        "# Orders\n\n**STATUS**: ⚠️ `Superseded` by ADR-9",
        "# Orders\n\n> **Superseded** by [ADR-9](0009.md).",
        "# Orders\n\n> Note: this decision has been Superseded by ADR-9.",
        "# Orders\n\n| Date | Status |\n|---|---|\n| 2024 | Superseded by ADR-9 |",
        "---\nstatus:\n  - Superseded by [[ADR-9]]\n---\n# Orders",
    ],
)
def test_a_superseded_decision_is_marked_in_every_heading(top):
    assert read(f"{top}\n\n## Decision\n\nUse MongoDB.")[-1].heading == "(Superseded by ADR-9) Orders > Decision"


@pytest.mark.parametrize(
    ("field", "mark"),
    [
        ("superseded_by: ADR-9", "(superseded by ADR-9) "),
        ("deprecated: true", "(deprecated) "),
        ("supersededBy: null", ""),
    ],
)
def test_front_matter_can_mark_it_without_a_status(field, mark):
    assert read(f"---\n{field}\n---\n# Orders\n\nUse MongoDB.")[-1].heading == f"{mark}Orders"


@pytest.mark.parametrize(
    "top",
    [
        "Status: accepted, supersedes ADR-3",
        "```\nStatus: rejected\n```",
        "Status rejected means unpaid.",
        "Status: accepted\nSuperseded by: n/a",
        "| Field | Meaning |\n|---|---|\n| Status | rejected or accepted |",
        "| ADR | Status |\n|---|---|\n| 1 | Superseded |\n| 2 | Accepted |",
        "Text.\n\n## Status\n\nRejected orders are kept for a year.",
        "Text.\n\n## Status\n\n- Paid: done\n- Rejected: unpaid\n- Open: new",
    ],
)
def test_other_docs_are_not_marked(top):
    assert read(f"# Orders\n\n{top}")[0].heading == "Orders"


@pytest.mark.parametrize(
    ("note", "texts"),
    [
        ("# Plan\n## Spring\n", ["Plan\nSpring"]),
        ("---\ntags:\naliases: []\n---\n", ["a"]),
        ('---\naliases:\n- Cash box\n- "Till"\n---\n', ["aliases: Cash box, Till"]),
        ("\n", []),
    ],
)
def test_only_a_blank_note_has_no_section(note, texts):
    assert [each.text for each in read(note)] == texts
