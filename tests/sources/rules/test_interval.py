from dataclasses import replace

import pytest

from tests.support.story import NOT_MODIFIED, Story, failed, read

FIXED = {"adaptive_fetching_enabled": False}


def test_the_adaptive_interval_starts_at_an_hour_and_follows_the_news():
    story = Story()
    waits = [story.then(outcome).wait[0] for outcome in (read(news=1), NOT_MODIFIED, read(news=3), read(created=2))]
    assert waits == [60, 75, 56.25, 70.312]


def test_it_stays_between_five_minutes_and_a_day():
    assert Story().then(*[read(news=1)] * 20).wait == (5, "interval")
    assert Story().then(*[NOT_MODIFIED] * 20).wait == (24 * 60, "interval")


def test_failures_leave_the_interval_alone():
    assert Story().then(failed(), read(), failed(), failed(), NOT_MODIFIED).wait[0] == 75


@pytest.mark.parametrize(
    ("seconds", "wait"),
    [(3600, (60, "interval")), (3660, (61, "cache_hint")), (10**8, (24 * 60, "cache_hint"))],
)
def test_a_cache_hint_lengthens_one_wait(seconds, wait):
    story = Story().then(replace(read(), cache_seconds=seconds))
    assert story.wait == wait
    assert story.then(NOT_MODIFIED).wait == (75, "interval")


def test_a_ttl_holds_for_as_long_as_the_document_does():
    story = Story().then(read(ttl_minutes=360), NOT_MODIFIED)
    assert story.wait == (360, "cache_hint")
    assert story.then(read()).wait[1] == "interval"


def test_the_sources_maximum_caps_the_interval_the_hint_and_their_jitter():
    story = Story({"jitter_percent": 0.1}, 0.99, max_interval_minutes=30)
    assert story.then(read(ttl_minutes=360), *[NOT_MODIFIED] * 5).wait[0] == 30
    assert Story(max_interval_minutes=2).then(read()).wait[0] == 2
    assert Story(max_interval_minutes=90).then(read(ttl_minutes=360)).wait == (90, "cache_hint")


def test_a_fixed_interval_ignores_news_and_hints():
    story = Story(**FIXED, fetch_interval_minutes=1).then(read(news=1), read(ttl_minutes=360))
    assert story.wait == (1, "interval")


@pytest.mark.parametrize("config", [{}, FIXED])
@pytest.mark.parametrize(("chance", "minutes"), [(0, 54), (0.5, 60), (0.9999999, 66)])
def test_both_kinds_get_a_tenth_of_jitter_either_way(config, chance, minutes):
    assert Story({"jitter_percent": 0.1}, chance, **config).then(read()).wait[0] == minutes
