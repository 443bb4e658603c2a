import time

from sapwood.manage.remember import remember
from sapwood.model import SESSION, Memory
from sapwood.recall.brief import brief
from sapwood.recall.listing import newest
from sapwood.store.database import transaction


def test_the_last_session_is_not_one_that_was_dated_ahead(ws):
    now = time.time()
    for name, offset in {"ahead": 3600, "latest": -5}.items():
        summary = Memory(name, SESSION, f"Asked: {name}", source="auto", branch="main", last_seen=now + offset)
        with transaction(ws.db):
            ws.memories.put(summary)
    assert "Asked: latest" in brief(ws, now).text


def test_a_clock_that_was_put_back_does_not_reorder_the_list(ws):
    now = time.time()
    saved = {"Prices are in cents": -9, "Mail goes out at noon": 3600, "Logs rotate daily": 3601, "Staging is slow": -5}
    for text, offset in saved.items():
        remember(ws, text, None, None, None, now + offset)
    assert [memory.text for memory in newest(ws)] == list(reversed(saved))
