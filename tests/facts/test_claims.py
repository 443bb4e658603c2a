import pytest

from sapwood.facts.claims import claim


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Never use yarn here.", "don't use `yarn` in this repo"),
        ("Always run the tests before a commit", "Run tests before commits!"),
        ("We use pnpm, not npm", "Use pnpm"),
        ("Retry three times", "retry 3 times"),
    ],
)
def test_restatements_make_one_claim(one, other):
    assert claim(one) == claim(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The API listens on port 8443", "The API listens on port 9443"),
        ("Use Python 3.10", "Use Python 3.1"),
        ("The cache is safe to delete", "The cache isn't safe to delete"),
        ("Always use yarn", "Never use yarn"),
        ("超时是30秒", "超时是60秒"),
    ],
)
def test_a_changed_number_or_a_negation_is_another_claim_on_the_same_topic(one, other):
    assert claim(one).words != claim(other).words
    assert claim(one).topic == claim(other).topic


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Run lint before build", "Run build before lint"),
        ("Pass -v to the runner", "Pass -V to the runner"),
        ("The core is written in C", "The core is written in C++"),
        ("Keep the pool size < 5", "Keep the pool size > 5"),
        ("Fetch over http", "Fetch over https"),
        ("Use pnpm, not npm", "Use npm, not pnpm"),
    ],
)
def test_small_differences_that_matter_are_kept(one, other):
    assert claim(one).topic != claim(other).topic


def test_an_accent_is_the_same_however_it_is_encoded():
    assert claim("The caf\u00e9 opens at noon") == claim("The cafe\u0301 opens at noon")
