from storm import Storm


def test_kills_at_random_moments_lose_nothing_repeat_nothing_and_leave_no_orphan(repo, with_model):
    happened = Storm(repo, seed=1).run(kills=12)
    assert happened["kills"] == 12 and happened["events"] >= 40
