"""DynamoDB's indexes are eventually consistent, so a tick can miss a write or see a row that has changed."""

import pytest

from tests.support.ticks import START, Ticks, due, sent


@pytest.mark.parametrize(("others", "within_seconds"), [(0, 130), (2400, 360)], ids=["idle", "busy"])
def test_a_source_that_the_index_showed_late_is_fetched_once_within_minutes(others, within_seconds):
    ticks = Ticks(due(others, at=0, apart=0.5))
    before_the_write = dict(ticks.index)
    ticks.index["late-0"] = due(1, name="late", at=-1)[0]._replace(planned_at=START - 1)

    assert "late-0" not in sent(ticks.tick(before_the_write))
    ticks.work(60)
    ticks.run(540)

    (fetched_at,) = ticks.times("late-0.example")
    assert fetched_at - START <= within_seconds
    assert ticks.wasted == 0


def test_sources_that_the_index_still_lists_after_their_fetch_are_not_sent_again_while_the_queue_is_busy():
    ticks = Ticks(due(240, at=0, apart=0.5))
    before_the_fetches = dict(ticks.index)
    first = sent(ticks.tick())
    ticks.work(60)

    second = sent(ticks.tick(before_the_fetches))

    assert len(first) + len(second) == len({*first, *second}) == 240
