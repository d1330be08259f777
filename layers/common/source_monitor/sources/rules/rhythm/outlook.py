"""What a source's schedule comes to over a week: how many polls, and how long a new entry waits for one."""

from dataclasses import dataclass

from source_monitor.domain.settings import Settings
from source_monitor.domain.source import Source
from source_monitor.domain.times import DAY, MINUTE, Instant
from source_monitor.sources.rules.interval import scheduled_wait
from source_monitor.sources.rules.rhythm import forecast
from source_monitor.sources.rules.rhythm.timing import expected_waiting

_MOST_POLLS = 2500


@dataclass(frozen=True)
class Outlook:
    items_per_day: float
    polls_per_day: float
    expected_delay_minutes: float
    by_hour: tuple[float, ...]


def outlook_of(source: Source, now: Instant, settings: Settings) -> Outlook | None:
    """None until the rhythm is learned. Pushes, failures and the cache headers of later answers are left out."""
    if source.rhythm is None or not forecast.is_learned(source.rhythm):
        return None
    # The coming week's entries are unknown, so what follows from the last one and from the last rush is left out.
    rhythm = source.rhythm._replace(quick_percent=forecast.QUICK_PERCENT_AT_RANDOM, rush_began_at=0)
    at, polls, entries, waiting = now, 0, 0.0, 0.0
    while at < now + 7 * DAY and polls < _MOST_POLLS:
        wait = max(scheduled_wait(source.config, source.polling, rhythm, at, now, settings), 1)
        more_entries, more_waiting = expected_waiting(rhythm, at, wait, now)
        at, polls, entries, waiting = at + wait, polls + 1, entries + more_entries, waiting + more_waiting
    return Outlook(
        items_per_day=forecast.entries_per_day(rhythm, now),
        polls_per_day=polls * DAY / (at - now),
        expected_delay_minutes=waiting / entries * DAY / MINUTE,
        by_hour=forecast.hourly_shares(rhythm, now),
    )
