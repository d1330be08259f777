from dataclasses import dataclass

import pytest

from benchmarks.freshness.replay import replay, summary
from benchmarks.freshness.schedules import Ours
from benchmarks.freshness.traces import WARM_UP_SECONDS, WEEK, Trace, generated_trace
from source_monitor.domain.settings import Settings
from source_monitor.domain.times import DAY, HOUR, MINUTE


@dataclass
class Daily:
    def polls(self, times, start, random):
        return (day * DAY for day in range(100))


def test_delays_and_misses_count_from_the_end_of_the_warm_up_to_the_next_poll():
    crowded = [WARM_UP_SECONDS + 23 * HOUR] * 25
    sparse = [5, WARM_UP_SECONDS + 7 * DAY - 10 * MINUTE]
    assert summary(replay(Daily(), Trace(0, 7 * WEEK, [crowded, sparse, [5]]))) == {
        "polls_per_feed_day": 1,
        "item_delay_minutes": pytest.approx((25 * 60 + 10) / 26, abs=0.01),
        "feed_delay_minutes": 35,
        "missed_share": pytest.approx(5 / 26, abs=1e-6),
    }


def test_the_learned_schedule_finds_generated_entries_sooner_than_the_multiplicative_rule():
    trace = generated_trace(weeks=8)
    trace = trace._replace(feeds=trace.feeds[4::7])
    old, new = (summary(replay(Ours(Settings(learned_schedule_enabled=on)), trace)) for on in (False, True))
    assert new["item_delay_minutes"] < 0.6 * old["item_delay_minutes"]
    assert new["feed_delay_minutes"] < 0.25 * old["feed_delay_minutes"]
