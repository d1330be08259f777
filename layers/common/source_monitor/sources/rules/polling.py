"""What a source remembers after a successful fetch: validators, the feed's description, its pace and warnings."""

from dataclasses import replace

from source_monitor.domain.fetch_outcomes import Reading, Succeeded
from source_monitor.domain.settings import Settings
from source_monitor.domain.source import Polling, Source
from source_monitor.domain.text import clip
from source_monitor.domain.times import Instant
from source_monitor.domain.urls import is_usable
from source_monitor.sources.rules.feed_warnings import warnings_after
from source_monitor.sources.rules.interval import adapted_interval
from source_monitor.sources.rules.moves import redirect_count

_GAPS_THAT_MAKE_A_RHYTHM = 3
_DATES_CONSIDERED = 50
# Both are kept in the source's row, and every poll pays for that row's size.
_TITLE_BYTES = 200
_VALIDATOR_LENGTH = 1024


def polling_after_success(source: Source, succeeded: Succeeded, now: Instant, settings: Settings) -> Polling:
    reading = succeeded.reading
    polling = replace(
        source.polling,
        last_fetched_at=now,
        last_success_at=now,
        interval_seconds=adapted_interval(source.config, source.polling, bool(reading and reading.news), settings),
        redirect_url=succeeded.redirect_url,
        redirect_count=redirect_count(source.polling, succeeded),
        icon_requested=source.polling.icon_requested or settings.favicons_enabled,
        unfinished=0,
        stalls=0,
    )
    if not succeeded.not_modified:
        polling = _with_validators(polling, succeeded, now)
    if reading:
        polling = _with_usual_gap(_with_description(polling, reading), reading, source.created_at, now)
    return replace(polling, warnings=warnings_after(source.polling, polling, succeeded, now))


def kept_title(title: str | None) -> str | None:
    return title and clip(title, _TITLE_BYTES)


def _with_validators(polling: Polling, succeeded: Succeeded, now: Instant) -> Polling:
    # A 304 for a document that was cut short would hide the rest of it for good.
    if succeeded.reading and succeeded.reading.cut_short:
        return replace(polling, etag=None, last_modified=None, body_hash=None, last_body_at=now)
    etag, last_modified = (
        value if value and len(value) <= _VALIDATOR_LENGTH else None
        for value in (succeeded.etag, succeeded.last_modified)
    )
    return replace(polling, etag=etag, last_modified=last_modified, body_hash=succeeded.body_hash, last_body_at=now)


def _with_description(polling: Polling, reading: Reading) -> Polling:
    return replace(
        polling,
        title=kept_title(reading.title),
        website_url=_if_usable(reading.website_url),
        announced_url=_if_usable(reading.announced_url),
        ttl_minutes=reading.ttl_minutes,
        had_entries=polling.had_entries or reading.entry_count > 0,
    )


def _with_usual_gap(polling: Polling, reading: Reading, watched_since: Instant, now: Instant) -> Polling:
    """For the warning `stale`: from the entries' dates where there are enough, else from when we saw news arrive."""
    if reading.news:
        polling = replace(polling, newest_entry_at=now, polls_with_news=polling.polls_with_news + 1)
    dates = sorted({date for date in reading.entry_dates if 0 < date <= now})[-_DATES_CONSIDERED:]
    if len(dates) > _GAPS_THAT_MAKE_A_RHYTHM:
        rhythm = (dates[-1] - dates[0]) / (len(dates) - 1)
        return replace(
            polling, rhythm_seconds=round(rhythm), newest_entry_at=max(dates[-1], polling.newest_entry_at or 0)
        )
    if reading.news and polling.polls_with_news >= _GAPS_THAT_MAKE_A_RHYTHM:
        return replace(polling, rhythm_seconds=round((now - watched_since) / polling.polls_with_news))
    return polling


def _if_usable(url: str | None) -> str | None:
    return url if url and is_usable(url) else None
