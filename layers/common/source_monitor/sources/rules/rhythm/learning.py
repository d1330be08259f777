"""Adds the entries that a poll found to a source's rhythm: by their dates, or else by when they turned up."""

from collections import defaultdict
from collections.abc import Sequence

from source_monitor.domain.fetch_outcomes import Reading
from source_monitor.domain.rhythm import Rhythm, hour_of_week
from source_monitor.domain.times import DAY, HOUR, MINUTE, Instant
from source_monitor.sources.rules.rhythm import forecast
from source_monitor.sources.rules.rhythm.hourly_counts import faded, share_left_after, with_added

# Some servers date every entry with the time of the request.
_REQUEST_SECONDS = MINUTE
# A cache can show an entry a little after its date.
_LATE_SECONDS = 5 * MINUTE
_MOST_DATES = 2000
_MOST_WINDOW = 2**16 - 1
# A quiet feed's hours fade by the entry rather than by the day, or it would never have enough of them to go by.
_FADING_STEPS_PER_ENTRY = 2
_QUICK_PERCENT_STEP = 0.06


def rhythm_after_reading(rhythm: Rhythm | None, reading: Reading, arrived_after: Instant, now: Instant) -> Rhythm:
    """The reading's new entries turned up between `arrived_after` and `now`."""
    # A feed whose first document was empty or cut short shows its past only later.
    if rhythm is None or (not rhythm.distinct_times and reading.created > reading.news):
        rhythm = _from_dates(reading.entry_dates, now)
    elif reading.news_dates:
        rhythm = _with_news(rhythm, reading.news_dates, max(arrived_after, now - 7 * DAY), now, reading.entry_count)
    # A document that is empty or cut short says nothing of how many entries the feed shows.
    if reading.cut_short or not reading.entry_count:
        return rhythm
    return rhythm._replace(window=min(reading.entry_count, _MOST_WINDOW))


def _from_dates(dates: Sequence[Instant], now: Instant) -> Rhythm:
    times = sorted(date for date in dates if DAY < date < now - _REQUEST_SECONDS)[-_MOST_DATES:]
    empty = Rhythm(watched_since=int(times[0] if times else now), quick_percent=forecast.QUICK_PERCENT_AT_RANDOM)
    if not times:
        return empty
    # The hours fade from the newest entry back, so that those of a feed that has gone quiet can still be shown.
    additions: dict[int, float] = defaultdict(float)
    for time in times:
        additions[hour_of_week(time)] += share_left_after(times[-1] - time)
    return _with_times(empty, times, len(set(times)), additions, now, len(dates))


def _with_news(rhythm: Rhythm, dates: Sequence[Instant | None], start: Instant, now: Instant, window: int) -> Rhythm:
    dated = [date for date in dates if date and start - _LATE_SECONDS <= date < now - _REQUEST_SECONDS]
    undated = len(dates) - len(dated)
    additions = _spread(undated, rhythm, start, now)
    for date in dated:
        additions[hour_of_week(date)] += 1
    times = sorted(dated + [start + (now - start) * (number + 0.5) / undated for number in range(undated)])
    # Entries that turned up together and have no usable date tell of one time only.
    distinct = len({int(date) for date in dated} - {rhythm.newest_entry_at}) + bool(undated)
    rhythm = rhythm._replace(goes_by_arrival=undated > len(dated))
    return _with_times(rhythm, times[-_MOST_DATES:], distinct, additions, now, window)


def _spread(entries: int, rhythm: Rhythm, start: Instant, end: Instant) -> dict[int, float]:
    """Shares out entries of unknown time over the hours in which they may have come, the likelier hours first."""
    weights: dict[int, float] = defaultdict(float)
    if entries:
        shares, start = forecast.hourly_shares(rhythm, end), min(start, end - 1)
        while start < end:
            hour, hour_end = hour_of_week(start), min((start // HOUR + 1) * HOUR, end)
            weights[hour] += (hour_end - start) * shares[hour]
            start = hour_end
    total = sum(weights.values())
    return defaultdict(float, {hour: entries * weight / total for hour, weight in weights.items()})


def _with_times(
    rhythm: Rhythm, times: Sequence[Instant], distinct: int, additions: dict[int, float], now: Instant, window: int
) -> Rhythm:
    """`times` are sorted, and `additions` are the same entries by hour of the week."""
    hours = faded(rhythm.hours, rhythm.updated_at, now, _FADING_STEPS_PER_ENTRY * len(times))
    earlier = rhythm.entries * share_left_after(now - rhythm.updated_at)
    half_window = max(window // 2, 2)
    counted = rhythm._replace(
        hours=with_added(hours, additions, now),
        entries=earlier + sum(share_left_after(now - time) for time in times),
        updated_at=int(now),
        first_entry_at=rhythm.first_entry_at or int(times[0]),
        newest_entry_at=max(rhythm.newest_entry_at, int(times[-1])),
        distinct_times=min(rhythm.distinct_times + distinct, forecast.TIMES_NEEDED),
        rush_began_at=int(times[-half_window]) if len(times) >= half_window else rhythm.rush_began_at,
    )
    if not forecast.is_learned(counted):
        return counted
    return counted._replace(quick_percent=_quick_percent(counted, rhythm.newest_entry_at, times, now))


def _quick_percent(rhythm: Rhythm, previous: Instant, times: Sequence[Instant], now: Instant) -> int:
    quick_seconds = forecast.QUICK_PART_OF_GAP * DAY / forecast.entries_per_day(rhythm, now)
    percent = float(rhythm.quick_percent)
    for time in times:
        percent += _QUICK_PERCENT_STEP * (100 * (time - previous < quick_seconds) - percent)
        previous = time
    return round(percent)
