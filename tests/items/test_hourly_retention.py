"""The sweep that applies retention with nobody asking, on a clock that the test moves."""

from source_monitor.domain.times import DAY, HOUR, MINUTE, rfc3339
from tests.support.jobs import work
from tests.support.site import entry, rss


def test_each_hour_the_items_that_have_grown_too_old_are_deleted(stack):
    work(stack)
    minutes_left = (20, 90, 600)
    entries = [entry(left, published=rfc3339(stack.clock() - DAY + left * MINUTE)) for left in minutes_left]
    source = stack.add(stack.site(rss(*entries)).feed_url, items_retention_days=1)
    kept = []
    for seconds in (HOUR - MINUTE, 2 * MINUTE, HOUR - 2 * MINUTE, 3 * MINUTE):
        work(stack, seconds)
        kept.append(len(stack.items(source)))
    assert kept == [3, 2, 2, 1]
