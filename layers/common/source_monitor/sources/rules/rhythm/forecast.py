"""How many entries a feed is expected to publish, and when. The constants were fitted with benchmarks/freshness."""

import math
from collections.abc import Iterator
from functools import lru_cache

from source_monitor.domain.rhythm import HOURS_A_WEEK, Rhythm, hour_of_week
from source_monitor.domain.times import DAY, HOUR, MINUTE, Instant
from source_monitor.sources.rules.rhythm.hourly_counts import HALF_LIFE_SECONDS, counts_in, share_left_after

TIMES_NEEDED = 4
_SPAN_NEEDED_SECONDS = 30 * MINUTE
# An entry is "quick" if it comes within this part of the feed's usual gap after the one before.
QUICK_PART_OF_GAP = 0.35
# The percentage of quick entries in a feed that publishes at random.
QUICK_PERCENT_AT_RANDOM = round(100 * (1 - math.exp(-QUICK_PART_OF_GAP)))
_LEAST_QUICK_FACTOR = 0.1
# Polls would count from the end of a shorter lull, and feeds that publish on the hour would all be polled in step.
_SHORTEST_LULL_SECONDS = 3 * HOUR

_NEIGHBOUR_WEIGHT = 0.15
# How many entries it takes to outweigh each assumption: that all hours of the day are alike, that all days are
# alike, and that each day has the same hours as the others.
_HOURS_ALIKE, _DAYS_ALIKE, _SAME_HOURS_DAILY = 2, 6, 70
_SHARE_AT_ANY_HOUR = 0.035


def is_learned(rhythm: Rhythm) -> bool:
    span = rhythm.newest_entry_at - rhythm.first_entry_at
    return rhythm.distinct_times >= TIMES_NEEDED and span >= _SPAN_NEEDED_SECONDS


def entries_per_day(rhythm: Rhythm, now: Instant) -> float:
    # The time watched fades as the entries do, so a feed that we have known for an hour gets its true rate.
    watched = HALF_LIFE_SECONDS / math.log(2) * (1 - share_left_after(max(now - rhythm.watched_since, MINUTE)))
    return max(rhythm.entries * share_left_after(now - rhythm.updated_at) * DAY / watched, 1e-6)


def hourly_shares(rhythm: Rhythm, now: Instant) -> tuple[float, ...]:
    """For each hour of the week, its share of the entries. They add up to 1."""
    return _smoothed(rhythm.hours, int(min(max(now - rhythm.watched_since, 0), 7 * DAY) // HOUR))


def expected_rates(rhythm: Rhythm, start: Instant, as_of: Instant) -> Iterator[tuple[float, float]]:
    """The time from `start` on, without end, as stretches: each one's length in days, and its entries a day."""
    rate, shares = entries_per_day(rhythm, as_of), hourly_shares(rhythm, as_of)
    # Just after an entry, a feed that publishes in bursts is likelier than usual to have another, and a regular one
    # is less likely.
    quick_seconds = QUICK_PART_OF_GAP * DAY / rate
    least_factor = _LEAST_QUICK_FACTOR if quick_seconds > _SHORTEST_LULL_SECONDS else 1
    quick_until = rhythm.newest_entry_at + quick_seconds
    quick_factor = max(rhythm.quick_percent / QUICK_PERCENT_AT_RANDOM, least_factor)
    while True:
        end, expected = (start // HOUR + 1) * HOUR, rate * HOURS_A_WEEK * shares[hour_of_week(start)]
        if start < quick_until:
            end, expected = min(end, quick_until), expected * quick_factor
        yield (end - start) / DAY, expected
        start = end


# One decision asks for the same shares several times.
@lru_cache(maxsize=32)
def _smoothed(hours: bytes, hours_watched: int) -> tuple[float, ...]:
    raw = counts_in(hours)
    counts = [
        (count + _NEIGHBOUR_WEIGHT * (before + later)) / (1 + 2 * _NEIGHBOUR_WEIGHT)
        for before, count, later in zip(raw[-1:] + raw[:-1], raw, raw[1:] + raw[:1], strict=True)
    ]
    total = sum(counts)
    by_hour = [(sum(counts[hour::24]) + _HOURS_ALIKE / 24) / (total + _HOURS_ALIKE) for hour in range(24)]
    by_day = [(sum(counts[24 * day : 24 * day + 24]) + _DAYS_ALIKE / 7) / (total + _DAYS_ALIKE) for day in range(7)]
    # An hour or a day that we have not watched yet has no entries, and must not pass for a quiet one.
    flat = max(1 - hours_watched / 48, _SHARE_AT_ANY_HOUR)
    weekly = (hours_watched / HOURS_A_WEEK) ** 2
    own = (1 - flat) * weekly / (total + _SAME_HOURS_DAILY)
    days = [own * _SAME_HOURS_DAILY * day + (1 - flat) * (1 - weekly) / 7 for day in by_day]
    usual = [day * hour + flat / HOURS_A_WEEK for day in days for hour in by_hour]
    return tuple([own * count + share for count, share in zip(counts, usual, strict=True)])
