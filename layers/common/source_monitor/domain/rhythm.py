"""What a source has learned about when its feed publishes. It is part of the source's row, so it is small."""

from typing import NamedTuple

from source_monitor.domain.times import HOUR, Instant

HOURS_A_WEEK = 168
# The epoch began on a Thursday.
_EPOCH_HOUR_OF_WEEK = 72


class Rhythm(NamedTuple):
    """Times are whole seconds, and zero where there is none yet."""

    # For each hour of the week from Monday 00:00 UTC, a fading count of entries, on a logarithmic scale of 0 to 255.
    hours: bytes = bytes(HOURS_A_WEEK)
    # A fading count of all entries, as it stood at `updated_at`.
    entries: float = 0
    updated_at: int = 0
    # Since when we know of every entry that the feed published.
    watched_since: int = 0
    first_entry_at: int = 0
    newest_entry_at: int = 0
    # Counted only as far as it takes to trust the rest.
    distinct_times: int = 0
    # Of the recent entries, the percentage that came soon after the one before.
    quick_percent: int = 0
    # How many entries the feed shows at once.
    window: int = 0
    # When the last rush began: one poll found that half of the window had been published since this time.
    rush_began_at: int = 0
    # Most of the last new entries had no date that we could believe.
    goes_by_arrival: bool = False


def hour_of_week(at: Instant) -> int:
    return (int(at // HOUR) + _EPOCH_HOUR_OF_WEEK) % HOURS_A_WEEK
