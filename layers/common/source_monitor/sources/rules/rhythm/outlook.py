"""What a source's schedule comes to over a week: how many polls, and how long a new entry waits for one."""

from dataclasses import dataclass

from source_monitor.domain.settings import Settings
from source_monitor.domain.source import Source
from source_monitor.domain.times import DAY, MINUTE, Instant
from source_monitor.sources.rules.interval import scheduled_wait
from source_monitor.sources.rules.rhythm import forecast
from source_monitor.sources.rules.rhythm.timing import expected_waiting, has_gone_quiet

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
    rhythm = source.rhythm._replace(rush_began_at=0)
    usual = rhythm._replace(quick_percent=forecast.QUICK_PERCENT_AT_RANDOM)
    at, polls, entries, waiting = now, 0, 0.0, 0.0
    while at < now + 7 * DAY and polls < _MOST_POLLS:
        wait = max(scheduled_wait(source.config, source.polling, rhythm, at, now, settings), 1)
        more_entries, more_waiting = expected_waiting(usual, at, wait, now)
        # The schedule reacts to each entry, so the week is played through with as many as are expected.
        if int(entries + more_entries) > int(entries) and not has_gone_quiet(usual, now):
            rhythm = rhythm._replace(newest_entry_at=int(at + wait - more_waiting / more_entries * DAY))
        at, polls, entries, waiting = at + wait, polls + 1, entries + more_entries, waiting + more_waiting
    return Outlook(
        items_per_day=forecast.entries_per_day(rhythm, now),
        polls_per_day=polls * DAY / (at - now),
        expected_delay_minutes=waiting / entries * DAY / MINUTE,
        by_hour=forecast.hourly_shares(rhythm, now),
    )
