"""When to poll a feed whose rhythm is known.

Entries that are published before the next poll wait for it. The poll comes when their expected waiting, added up,
reaches what one poll is worth. So it comes soon after a likely hour begins, and late through an unlikely one.
"""

import math

from source_monitor.domain.rhythm import Rhythm
from source_monitor.domain.times import DAY, Instant
from source_monitor.sources.rules.rhythm.forecast import entries_per_day, expected_rates

# What a day's delay costs, in polls, doubled. Each entry has the first price. A feed as a whole has the second, which
# its entries share, so that a quiet feed is not left for hours because it has few. Fitted with benchmarks/freshness.
_PRICE_PER_ENTRY, _PRICE_PER_FEED = 14.5, 53.0
# Below about this many entries a day, a feed's own price fades too.
_FAINT_RATE = 0.01
# Arrival times blur a feed's hours, and the same prices would then buy more polls. This keeps the count level.
_EFFORT_BY_ARRIVAL = 0.96
# Between these lengths of silence, the polls thin out to the longest interval.
_SILENCE_BEGINS_SECONDS, _SILENCE_SECONDS = 35 * DAY, 60 * DAY
# At an even rate the usual jitter stays within this, and so is left whole.
_ROOM_FOR_JITTER = 1.15


def has_gone_quiet(rhythm: Rhythm, now: Instant) -> bool:
    return now - rhythm.newest_entry_at > _SILENCE_BEGINS_SECONDS


def learned_wait(rhythm: Rhythm, effort: float, start: Instant, as_of: Instant, longest: float) -> float:
    """Seconds from a poll at `start` to the next, `longest` at most, by what is known at `as_of`."""
    silence = as_of - rhythm.newest_entry_at
    alive = min((_SILENCE_SECONDS - silence) / (_SILENCE_SECONDS - _SILENCE_BEGINS_SECONDS), 1)
    if alive <= 0:
        return longest
    price = _PRICE_PER_ENTRY + _PRICE_PER_FEED / (entries_per_day(rhythm, as_of) + _FAINT_RATE)
    effort *= _EFFORT_BY_ARRIVAL if rhythm.goes_by_arrival else 1
    # Polls go with the square root of the price, so the effort is squared.
    waiting_left = 1 / (2 * price * (effort * alive) ** 2)
    days, entries = 0.0, 0.0
    for length, rate in expected_rates(rhythm, start, as_of):
        # This solves entries * x + rate * x^2 / 2 = waiting_left for x.
        enough = 2 * waiting_left / (entries + math.sqrt(entries**2 + 2 * rate * waiting_left))
        days += min(enough, length)
        if enough <= length or days * DAY >= longest:
            break
        waiting_left = max(waiting_left - entries * length - rate * length**2 / 2, 0)
        entries += rate * length
    return min(days * DAY, longest)


def wait_before_turnover(rhythm: Rhythm, start: Instant, as_of: Instant, longest: float) -> float:
    """The longest wait, up to `longest`, after which the feed is all but sure to still show every new entry."""
    if not rhythm.window or as_of - rhythm.newest_entry_at >= _SILENCE_SECONDS:
        return longest
    # After a rush, each wait is at most as long as the time since it began, so the polls back off by doubling.
    longest = min(longest, max(start - rhythm.rush_began_at, 0))
    return _wait_for_entries(rhythm, _room_in(rhythm.window), start, as_of, longest)


def longest_with_jitter(rhythm: Rhythm, start: Instant, longest: float) -> float:
    """A tenth of a night's wait can reach far into the busy morning, where the window turns over."""
    if not rhythm.window:
        return longest
    return _wait_for_entries(rhythm, _ROOM_FOR_JITTER * _room_in(rhythm.window), start, start, longest)


def _room_in(window: int) -> float:
    # Entries come unevenly, and the fewer the window holds, the more that matters.
    return window / (2 + 4 / math.sqrt(window))


def _wait_for_entries(rhythm: Rhythm, room: float, start: Instant, as_of: Instant, longest: float) -> float:
    days = 0.0
    for length, rate in expected_rates(rhythm, start, as_of):
        days += min(room / rate, length)
        room -= rate * length
        if room <= 0 or days * DAY >= longest:
            break
    return min(days * DAY, longest)


def expected_waiting(rhythm: Rhythm, start: Instant, seconds: float, as_of: Instant) -> tuple[float, float]:
    """The entries that are expected between two polls, and the days that they wait for the second, added up."""
    days_left, entries, waiting = seconds / DAY, 0.0, 0.0
    for length, rate in expected_rates(rhythm, start, as_of):
        days = min(length, days_left)
        entries += rate * days
        waiting += rate * days * (days_left - days / 2)
        if (days_left := days_left - days) <= 0:
            break
    return entries, waiting
