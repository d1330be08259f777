from email.utils import formatdate
from time import time

import pytest

from source_monitor.domain.times import DAY, HOUR
from tests.cli.invoking import data, run
from tests.client.running import running
from tests.support.site import entry, rss


@pytest.fixture(scope="module")
def local():
    with running() as started:
        yield started


def test_show_tells_the_rhythm_in_words(local):
    midnight = time() // DAY * DAY
    dates = (midnight - day * DAY + hour * HOUR for day in range(1, 29) for hour in (9.5, 11.5, 14.5))
    source_id = local.fetched(rss(*(entry(n, published=formatdate(at)) for n, at in enumerate(dates))), poll_effort=2)
    shown = run("show", source_id).stdout
    assert "about 3 entries a day, mostly from 09:00 to 15:00 UTC\n" in shown
    assert "which find a new entry after" in shown
    assert "effort 2" in shown
    run("edit", source_id, "--interval", "1")
    assert "about 1,440 a day" in run("show", source_id).stdout
    assert "not learned yet" in run("show", local.fetched(rss())).stdout


def test_ping_takes_more_addresses_than_one_request_does(local):
    url = local.client.sources.get(local.fetched(rss()))["feed_url"]
    others = [f"{url}?n={number}" for number in range(1000)]
    assert data("ping", *others, url, "ftp://example.com/") == {"matched": 1, "invalid": 1}
    assert run("ping", url).stdout == "Pinged 1 source\n"
