"""Runs one schedule over a trace, and adds up its polls, its delays and the entries that it missed."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from random import Random
from statistics import mean
from typing import Any, NamedTuple

from benchmarks.freshness.schedules import WINDOW, Schedule
from benchmarks.freshness.traces import WARM_UP_SECONDS, Trace
from source_monitor.domain.times import DAY, MINUTE, Instant

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class FeedResult(NamedTuple):
    """All of it is counted after the warm-up."""

    days: float
    polls: int
    entries: int
    missed: int
    # A missed entry's delay counts too, up to the poll that no longer showed it.
    delay_minutes: float


def replay(schedule: Schedule, trace: Trace, mapper: Mapper = map) -> list[FeedResult]:
    return list(mapper(partial(_replay_feed, schedule, trace.start, trace.seconds), enumerate(trace.feeds)))


def summary(feeds: Sequence[FeedResult]) -> dict[str, float]:
    entries = sum(feed.entries for feed in feeds)
    return {
        "polls_per_feed_day": round(mean(feed.polls / feed.days for feed in feeds), 3),
        "item_delay_minutes": round(sum(feed.delay_minutes for feed in feeds) / entries, 2),
        "feed_delay_minutes": round(mean(feed.delay_minutes / feed.entries for feed in feeds if feed.entries), 2),
        "missed_share": round(sum(feed.missed for feed in feeds) / entries, 6),
    }


def _replay_feed(schedule: Schedule, start: Instant, end: float, feed: tuple[int, Sequence[float]]) -> FeedResult:
    number, times = feed
    first, last = bisect_left(times, WARM_UP_SECONDS), bisect_left(times, end)
    polls, missed, delay, seen = 0, 0, 0.0, first
    # The first poll past the end is not counted, but finds the last entries.
    for at in schedule.polls(times, start, Random(number)):
        published = bisect_right(times, at)
        for index in range(seen, min(published, last)):
            delay += at - times[index]
            missed += index < published - WINDOW
        seen = max(seen, published)
        if at >= end:
            break
        polls += at >= WARM_UP_SECONDS
    return FeedResult((end - WARM_UP_SECONDS) / DAY, polls, last - first, missed, delay / MINUTE)
