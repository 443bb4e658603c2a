import pytest

from sapwood.erase.words import Words, telling_words


def words_of(text):
    return Words(telling_words([text]), [text])


@pytest.mark.parametrize(
    ("forgotten", "other", "masked"),
    [
        (
            "The codename is Zanzibar",
            "Renamed zanzibarClient to ZANZIBAR_2",
            "Renamed [forgotten]Client to [forgotten]_2",
        ),
        ("The codename is Zanzibar", "so the  codename\nis zanzibar.", "so [forgotten]."),
        ("Use the old one", "I said use the old one, not the new one", "I said [forgotten], not the new one"),
        ("Ask Mira first", "Mira saw a miracle", "[forgotten] saw a miracle"),
        ("部署密码在保险柜里", "他说密码在保险柜", "他说[forgotten]险柜"),
        ("The Überweisung job", "ÜBERWEISUNG failed", "[forgotten] failed"),
        ("It is at 10.2.33.7:5432", "ping 10.2.33.7, not 10.2.33.70", "ping [forgotten], not 10.2.33.70"),
        ("Ask bob@ex.io first", "mail Bob@ex.io.", "mail [forgotten]."),
        ("Use https://db.ex.io/x", "curl db.ex.io", "curl [forgotten]"),
        ("Dumps go to s3://ab-cd/x.", "cp s3://ab-cd/x s3://ab-cd/xy", "cp [forgotten] s3://ab-cd/xy"),
        ("Use fd0::a:1 or db-01", "ssh db-01 or [fd0::a:1]", "ssh [forgotten] or [[forgotten]]"),
        ("Call 020 555 010", "I rang 020 555 010", "I rang [forgotten]"),
        ("Keep app.py read-only", "app.py is read-only", "app.py is read-only"),
        ("Always run the tests", "The test run failed", "The test run failed"),
    ],
)
def test_masking(forgotten, other, masked):
    words = words_of(forgotten)
    assert words.mask(other) == masked
    assert not words.found_in(masked)
