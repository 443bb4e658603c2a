import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sapwood.docs.decoding import decode
from sapwood.docs.pieces import PIECE_TOKENS
from sapwood.docs.sections import Section, split
from sapwood.embed.passage import estimate_tokens


def outline(text, path="a.md"):
    return [(section.heading, section.text) for section in split(text, path)]


def words(text):
    return Counter(re.findall(r"w\d+", text))


def prose(start, count):
    return " ".join(f"w{n}" + "." * (n % 9 == 0) for n in range(start, start + count))


def test_a_section_has_its_heading_path_and_lines():
    text = "Intro.\n\n# Shop\n\n## Deploy\n\nRun it.\nTwice.\n\n### Undo\nRevert.\n\n## Test\n\nPass.\n"
    assert split(text, "a.md") == [
        Section("", "Intro.", 1, 1),
        Section("Shop > Deploy", "Run it.\nTwice.", 5, 8),
        Section("Shop > Deploy > Undo", "Revert.", 10, 11),
        Section("Shop > Test", "Pass.", 13, 15),
    ]


@pytest.mark.parametrize(
    ("source", "heading"),
    [
        ("Two\nlines\n===", "Two lines"),
        ("## Closed ##", "Closed"),
        ('# `a_b` *and* [c](d) \\# &amp;<a name="x"></a>', "a_b and c # &"),
        ("# Title {#anchor}", "Title"),
        ("# Needs {/* #needs */}", "Needs"),
        ('# Options { #options data-toc-label="Opts" }', "Options"),
        ("# Wide{: .wide}", "Wide"),
        ("# Jobs {{< badge beta >}} {#jobs}", "Jobs"),
        ('# Vite {#vite} <Badge text="new" />', "Vite"),
        ("# Nextra [#nextra]", "Nextra"),
        ("# Trainer[[trainer]]", "Trainer"),
        ("# Docsify :id=docsify", "Docsify"),
        ("# Pandoc {-}", "Pandoc"),
        ("#\xa0Pasted\xa0title", "Pasted title"),
        ("# {% include icon.html %} Markdoc {% #markdoc %}", "Markdoc"),
        ('# [#](#saved) Saved [¶](#saved "Permalink")', "Saved"),
        ("# :material-cog: Settings of a:b:c", "Settings of a:b:c"),
        ("# See [[Ledger notes|Tally]] ^a1b2c3", "See Tally"),
        ("# The `[[bin]]` table", "The [[bin]] table"),
        ('# {{% heading "prerequisites" %}}', "prerequisites"),
        ("{{< steps >}}\n### Real\n{{< /steps >}}", "Real"),
        ("Costs $$\nx\n$$\n\n# Real\n\n$$\ny\n$$", "Real"),
        ("# GET /users/{id}", "GET /users/{id}"),
        ("# Using `{#if}` or { a }", "Using {#if} or { a }"),
        ("{{< code file=a >}}\n\n# Real\n\n{{< code >}}\n# no\n{{< /code >}}", "Real"),
        ("{{% note %}}\n# Real\n{{% /note %}}", "Real"),
        ("[ref]: /url\n# [Ref]", "Ref"),
        ('<h2 align="center">\n  An <b>HTML</b> title\n</h2>', "An HTML title"),
        ("\ufeff# After a BOM", "After a BOM"),
    ],
)
def test_a_heading_reads_as_it_renders(source, heading):
    assert split(decode(f"{source}\n\nBody.".encode()), "a.md")[-1].heading == heading


@pytest.mark.parametrize(
    "body",
    [
        "```sh\n# comment\n```",
        "````md\n```\n# inner\n```\n# still inside\n````",
        "~~~\n```\n# comment\n~~~",
        "```\n# never closed",
        "Text.\n\n    # indented code",
        "Text.\n<!--\n\n# commented out\n<h2>too</h2>\n-->",
        "<pre>\n\n# kept\n</pre>",
        "Run:\n{{< highlight bash >}}\n# start it\n\n# twice\n{{< / highlight >}}",
        "{% highlight sh %}\n# start it\n{% endhighlight %}",
        '{{< tab header="Shell" lang="bash" >}}\n# install it\nmake\n{{< /tab >}}',
        "{% include note.html %}\n---\nMore.",
        ":::{code-block} python\n# a comment\n:::",
        "$$\nx\n=\ny\n$$",
        "Text.\n%%\n# to do\n%%",
        "#hashtag",
        "| a |\n|---|\n| b |\n---",
        prose(1, 80) + "\n---",
    ],
)
def test_what_only_looks_like_a_heading_stays_in_the_body(body):
    assert outline(f"# Top\n\n{body}\n") == [("Top", body)]


@pytest.mark.parametrize("body", ["", "---", "<!-- todo -->", '<a name="x"></a>', "<br>\n\n***"])
def test_a_heading_with_no_body_is_not_a_section(body):
    assert outline(f"# Empty\n\n{body}\n\n## Full\n\nText.") == [("Empty > Full", "Text.")]


def test_a_heading_in_a_quote_governs_only_the_quote():
    assert outline("## Setup\n\n> # Note\n> Careful.\n\nThen install.\n\n### Next\nGo.") == [
        ("Setup > Note", "> Careful."),
        ("Setup", "Then install."),
        ("Setup > Next", "Go."),
    ]


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings_make_no_difference(ending):
    text = "---\ntitle: T\n---\nA\n---\n\nOne.\nTwo.\n"
    assert split(decode(text.replace("\n", ending).encode()), "a.md") == split(text, "a.md")


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: 'Guide'\n# a comment\ntags: [a]\ndescription: >\n  How to\n  ship.\n---",
        '+++\ntitle = "Guide"\ndescription = "How to ship."\n+++',
        '+++\ntitle = "Guide"\ndescription = "How to ship."\n[menu.main]\ntitle = "Menu"\n+++',
        "---\n\ntitle: Guide\ndescription: How to ship.\n\n---",
    ],
)
def test_front_matter_gives_a_title_and_a_description(front):
    assert outline(f"{front}\n\n## Steps\nGo.") == [("Guide", "How to ship."), ("Guide > Steps", "Go.")]
    assert outline(f"{front}\n\n# Own title\nGo.")[-1] == ("Own title", "Go.")


def test_a_leading_rule_is_not_front_matter():
    assert outline("---\nFoo\n---\nBar") == [("Foo", "Bar")]
    assert "Note: read it." in repr(outline("---\n\nNote: read it.\n\n---\nBar"))


def test_empty_front_matter_is_dropped():
    assert outline("---\n---\nBar") == [("", "Bar")]


@pytest.mark.parametrize("code", ["<CodeBlock>{`\n# a comment\n`}</CodeBlock>", "<pre>\n# a comment\n</pre>"])
def test_code_in_an_mdx_component_holds_no_heading(code):
    assert outline(f"# Top\n\n{code}", "a.mdx") == [("Top", code)]


def test_mdx_is_markdown_at_any_depth_inside_components():
    text = (
        "import Tabs from './tabs'\n\n# Install\n<Tabs>\n    ## On Linux\n    Run:\n    ```sh\n    # as root\n\n"
        "    # then\n    ```\n</Tabs>\n{/*\n# hidden\n*/}\n"
    )
    sections = outline(text, "a.MDX")
    assert [heading for heading, _ in sections] == ["Install", "Install > On Linux"]
    assert "# then" in sections[1][1]
    assert not any("import Tabs" in body for _, body in sections)


def test_a_long_section_is_cut_between_blocks():
    blocks = [prose(n * 100, 40) for n in range(8)] + [
        "```\n" + "\n\n".join(f"w{n}" for n in range(900, 1000)) + "\n```"
    ]
    text = "# Top\n\n## Long\n\n" + "\n\n".join(blocks)
    sections = split(text, "a.md")
    assert len(sections) > 2
    assert {section.heading for section in sections} == {"Top > Long"}
    assert all(any(block in section.text for section in sections) for block in blocks)
    for section in sections[1:]:
        assert section.text == "\n".join(text.split("\n")[section.first_line - 1 : section.last_line])


def test_each_piece_of_a_table_has_its_header():
    header, rows = "| Name | Limit |\n|---|---|\n", [f"| w{n} | {n} |" for n in range(400)]
    sections = split("# Limits\n\n" + header + "\n".join(rows), "a.md")
    assert len(sections) > 2
    assert all(section.text.startswith(header) for section in sections)
    assert [row for section in sections for row in section.text.split("\n")[2:]] == rows


def test_each_piece_of_very_long_code_is_fenced():
    sections = split("````py\n" + "\n".join(f"w{n} = call({n})" for n in range(400)) + "\n````\n", "a.md")
    assert len(sections) > 2
    assert all(re.fullmatch(r"````py\n[^`]+\n````", section.text) for section in sections)


@pytest.mark.parametrize(
    "text", [prose(1, 3000), "x" * 20_000, "設定を変更します。" * 500, "- a\n  - " + prose(1, 900)]
)
def test_text_with_no_block_to_cut_at_still_fits(text):
    sections = split(text, "a.txt")
    assert max(estimate_tokens(section.text) for section in sections) <= 1.25 * PIECE_TOKENS
    assert "".join("".join(section.text.split()) for section in sections) == "".join(text.split())


def test_a_long_line_without_spaces_is_not_cut_inside_a_word():
    text = ",".join(f'"w{n}":1' for n in range(2000))
    assert words(" ".join(section.text for section in split(text, "a.md"))) == words(text)


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                ["", "\n", "# ", "> ", "> ## ", "- ", "  - ", "    ", "```\n", "|a|\n|-|\n", "<div>\n", "---\n"]
            ),
            st.sampled_from([1, 3, 30, 200]),
        ),
        max_size=14,
    ),
    st.sampled_from(["a.md", "a.mdx"]),
)
def test_no_body_text_is_lost(shape, path):
    lines = [mark + ("title" if "#" in mark else prose(n * 1000, size)) for n, (mark, size) in enumerate(shape)]
    text = "\n".join(lines).replace("---\n", "\n---\n")
    sections = split(text, path)
    assert not words(text) - words(" ".join(f"{section.heading} {section.text}" for section in sections))
    assert all(1 <= section.first_line <= section.last_line <= text.count("\n") + 1 for section in sections)
