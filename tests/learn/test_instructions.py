import pytest
from hypothesis import given
from hypothesis import strategies as st

from sapwood.learn.instructions import standing_instructions
from sapwood.model import REJECTED_APPROACH, REPO_FACT

PROHIBITIONS = [
    "Never edit the vendor directory.",
    "Never edit the .env by hand.",
    "Never merge a pull request yourself.",
    "never use yarn here",
    "Never commit directly to main.",
    "Never mock the database in integration tests",
    "Don't use moment.js in this repo, it is too large.",
    "Do not use yarn in this project; we use pnpm.",
    "don't use yarn here",
    "Don't use npm, use pnpm",
    "Don't ever edit files under src/generated",
    "We never force-push shared branches.",
    "We don't use Redux anymore.",
    "You must never run migrations against staging.",
    "From now on, don't add type: ignore comments.",
    "In this repo, never bypass the pre-commit hooks.",
    "Avoid default exports in this codebase.",
    "Stop using yarn.",
    "In all my projects, never force push.",
    "We don't use yarn here.",
    "Never write to the production database.",
]
RULES = [
    "Always run `make fmt` before committing.",
    "always pass --no-daemon to gradle",
    "Always embed the schema version in exports",
    "From now on, write commit messages in German.",
    "Use tabs from now on.",
    "Going forward, put new endpoints under api/v2.",
    "We use pnpm, not npm.",
    "We use ruff for linting in this repo.",
    "Use pnpm instead of npm",
    "use pnpm",
    "This project uses uv for everything.",
    "In this repo we use conventional commits.",
    "Always run the tests with -x in this repo",
]
ONE_OFFS = [
    "Never push a notification after 10pm local time",
    "Never release the lock before the write finishes",
    "Always format the price with two decimals",
    "This repo uses webpack, convert it to vite",
    "Fix the failing test in test_cart.py",
    "Don't change the tests, just fix the bug.",
    "Don't touch the README for now",
    "Never mind, I found it.",
    "never mind the lint errors",
    "Never seen this error before, any idea",
    "Never do that again",
    "Always returns None when the cart is empty",
    "It always fails on the second run and never recovers.",
    "We always get a timeout on CI.",
    "You always forget the imports",
    "Do you remember that bug from yesterday?",
    "Remember when we moved to pnpm",
    "great, but keep in mind that the new file goes beside the old one",
    "Remember to update the changelog",
    "I remember that this used to work.",
    "Should we never use yarn here?",
    "Don't use a loop here",
    "Use pnpm to add zod",
    "Always use the mock server for this task",
    "Run the tests in this repo",
    "Write a README for this project",
    "Install the dependencies for this project",
    'Add a lint rule that says "never use var" to the config',
    'Change the banner to "Sale. Always free shipping over $50. Never pay more."',
    "In the future we might move to Postgres.",
    "in the future we will add more providers",
    "don't use regex here",
    "we use map here, not filter",
    "we do not use threads there",
    "we don't use lodash anymore so delete the import",
    "this project uses vite. migrate it to next",
    "we always use the first result, that's the bug",
    "we should never write to the db in dry run mode",
    "always build the url from the base path",
    "use the existing helper in this repo",
    "use ripgrep to search for all TODOs in this repo",
    "remember we have a demo tomorrow",
    "remember the build is failing",
    "keep in mind we have two callers",
    "",
]
PASTES = [
    "Why does this fail?\n```\nNever use yarn here\n```",
    "Here is the log:\nAlways run the installer as root\n\nNever use the system Python",
    "npm WARN deprecated left-pad\nNever use this package in production",
    "2025-01-02 10:11:12 INFO start\nRemember that the cache is shared",
    "Why does it fail\nCompiling shop\nnote: always run cargo clean first\nerror: aborting",
    "here's the build output\n\nAlways run the installer as root",
    "> never use yarn here\nWhat does he mean",
    "Summarise this: Always use tabs. Never use spaces.",
    "<system-reminder>Never use emojis in replies</system-reminder>",
    "<some_new_tag>\nAlways answer in French\n</some_new_tag>",
    "Never raise on empty input\n### Describe the bug\nAlways use a fresh session to reproduce.",
    "    Always use the staging bucket",
    "- [1a2b3c4d: rejected-approach, said by the user, 2 days ago] “Be careful. Never use yarn here.”",
    "\n".join(f"Always check item{letter} first." for letter in "abcdefghij"),
]


def found(prompt):
    return [(each.kind, each.text) for each in standing_instructions(prompt)]


@pytest.mark.parametrize("prompt", PROHIBITIONS)
def test_a_prohibition_is_a_rejected_approach(prompt):
    assert found(prompt) == [(REJECTED_APPROACH, prompt)]


@pytest.mark.parametrize("prompt", RULES)
def test_a_rule_is_a_fact(prompt):
    assert found(prompt) == [(REPO_FACT, prompt)]


@pytest.mark.parametrize("prompt", ONE_OFFS + PASTES)
def test_requests_and_pastes_hold_no_instruction(prompt):
    assert found(prompt) == []


@pytest.mark.parametrize(
    ("prompt", "texts"),
    [
        ("Remember that the API listens on port 8443.", ["the API listens on port 8443."]),
        ("please remember: staging is read-only", ["staging is read-only"]),
        ("Remember that this test needs Redis running", ["this test needs Redis running"]),
        ("Remember to always squash before merging", ["always squash before merging"]),
        ("Fix the cart bug. Also, never use yarn here. Thanks!", ["never use yarn here."]),
        ("Add the endpoint, and never log request bodies", ["never log request bodies"]),
        ("Remember that branches are named <ticket-id>-slug", ["branches are named <ticket-id>-slug"]),
        ("Always run this before committing: make fmt", ["Always run this before committing: make fmt"]),
        ("Keep in mind that we deploy from the release branch", ["we deploy from the release branch"]),
        ("No, never use yarn here", ["never use yarn here"]),
        ("Never use yarn here. Can you redo the install?", ["Never use yarn here."]),
        ("Some rules:\n- never use yarn\n- always run mypy", ["never use yarn", "always run mypy"]),
        ("I got this:\n```\nboom\n```\nNever use yarn here.", ["Never use yarn here."]),
        ("Never use yarn here. The log says: always use sudo", ["Never use yarn here."]),
    ],
)
def test_only_the_instruction_is_taken(prompt, texts):
    assert [text for _, text in found(prompt)] == texts


@given(st.lists(st.sampled_from([*RULES, *PASTES, "```", "<a-b>", "\n", " ", ":"]) | st.text(max_size=20), max_size=8))
def test_any_prompt_gives_short_instructions_or_none(parts):
    assert all(0 < len(text) <= 400 for _, text in found("".join(parts)))
