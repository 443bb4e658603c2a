import pytest

from sapwood.hosts.dialect import envelope
from sapwood.hosts.prompts import prompt_event


@pytest.mark.parametrize(
    "context",
    [
        "# Context from my IDE setup:\n\n## Active selection of the file:\nNever use gulp.\n\n## My request for Codex:",
        "\n# Files mentioned by the user:\n\n## a.png: /tmp/a.png\n\n## My request for Codex:",
        '<in-app-browser-context id="1">x</in-app-browser-context>\n# Files mentioned by the user:\n## My request:',
    ],
)
def test_what_an_editor_puts_before_the_request_is_dropped(context):
    assert prompt_event(envelope("codex", {}), f"{context}\nNever use yarn.\n").text == "Never use yarn."
