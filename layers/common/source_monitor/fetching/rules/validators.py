"""When a fetch sends its validators (ETag and Last-Modified), and when it must read the feed regardless."""

from source_monitor.domain.settings import Settings
from source_monitor.domain.source import FeedWarning, Source
from source_monitor.domain.times import DAY, Instant


def conditional_headers(source: Source, now: Instant, settings: Settings) -> dict[str, str]:
    polling = source.polling
    only_304s_for_long = now - (polling.last_body_at or now) >= settings.revalidate_after_days * DAY
    if must_read_again(source) or only_304s_for_long or FeedWarning.BAD_VALIDATORS in polling.warnings:
        return {}
    headers = {"If-None-Match": polling.etag, "If-Modified-Since": polling.last_modified}
    return {name: value for name, value in headers.items() if value}


def must_read_again(source: Source) -> bool:
    """An unfinished fetch may have stored items that still have to be announced."""
    return source.polling.unfinished > 0 or bool(source.schedule and source.schedule.full)
