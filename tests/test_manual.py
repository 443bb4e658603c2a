"""The manual keeps up with the product."""

import re
from pathlib import Path

from sapwood.cli.main import COMMANDS
from sapwood.config import Config, key_of

CHECKOUT = Path(__file__).parents[1]
PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]


def read(path):
    return (CHECKOUT / path).read_text(encoding="utf-8")


def test_every_command_and_setting_is_described():
    assert [
        name for names in COMMANDS.values() for name in names if f"`sapwood {name}" not in read("docs/commands.md")
    ] == []
    assert [field for field in Config._fields if f"`{key_of(field)}`" not in read("docs/config.md")] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in CHECKOUT.glob("docs/*.md") if f"(docs/{page.name})" not in read("README.md")] == []


def test_every_link_leads_somewhere():
    def exists(page, target):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        if not anchor or not file.exists():
            return file.exists()
        headings = re.findall(r"(?m)^#+ (.*)", read(file))
        return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    links = [(page, target) for page in PAGES for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", read(page))]
    assert links and [(page.name, target) for page, target in links if not exists(page, target)] == []
