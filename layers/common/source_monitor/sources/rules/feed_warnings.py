"""Warnings about a feed that answers but is wrong. Each clears itself once the feed is right again."""

from source_monitor.domain.fetch_outcomes import Reading, Succeeded
from source_monitor.domain.source import FeedWarning, Polling
from source_monitor.domain.times import DAY, Instant

_STALE_RHYTHMS = 10
# A busy feed may still rest over a holiday.
_STALE_AT_LEAST_SECONDS = 7 * DAY


def warnings_after(before: Polling, after: Polling, succeeded: Succeeded, now: Instant) -> tuple[FeedWarning, ...]:
    reading, had = succeeded.reading, before.warnings
    # A 304 does not check again where a podcast says it has moved to, so its `duplicate` warning stays.
    unchecked_move = succeeded.not_modified and after.announced_url is not None
    # The first document from a new URL is not expected to continue the last one.
    continues = reading if before.last_body_at is not None else None
    holds = {
        FeedWarning.EMPTIED: _is_emptied(before, reading),
        FeedWarning.STALE: _is_stale(after, now),
        FeedWarning.GAP: bool(continues and continues.disjoint and not continues.is_another_feed),
        FeedWarning.UNDECODABLE_TEXT: reading.undecodable if reading else FeedWarning.UNDECODABLE_TEXT in had,
        FeedWarning.BAD_VALIDATORS: _validators_mislead(before, succeeded),
        FeedWarning.DUPLICATE: succeeded.move_taken or (unchecked_move and FeedWarning.DUPLICATE in had),
        FeedWarning.REPLACED: bool(continues and continues.is_another_feed) or _stays_replaced(before, after, reading),
    }
    return tuple(warning for warning, held in holds.items() if held)


def warnings_after_reset(polling: Polling) -> tuple[FeedWarning, ...]:
    """Only a person can say that the feed which took the old one's place is wanted."""
    return tuple(warning for warning in polling.warnings if warning is not FeedWarning.REPLACED)


def _stays_replaced(before: Polling, after: Polling, reading: Reading | None) -> bool:
    # The old feed is taken to be back when the title changes again and known entries come with it.
    is_back = bool(reading and reading.entry_count and not reading.disjoint) and after.title != before.title
    return FeedWarning.REPLACED in before.warnings and not is_back


def _is_emptied(before: Polling, reading: Reading | None) -> bool:
    if reading is None or (reading.cut_short and not reading.entry_count):
        return FeedWarning.EMPTIED in before.warnings
    return before.had_entries and not reading.entry_count


def _is_stale(polling: Polling, now: Instant) -> bool:
    if polling.rhythm_seconds is None or polling.newest_entry_at is None:
        return False
    return now - polling.newest_entry_at > max(_STALE_RHYTHMS * polling.rhythm_seconds, _STALE_AT_LEAST_SECONDS)


def _validators_mislead(before: Polling, succeeded: Succeeded) -> bool:
    warned = FeedWarning.BAD_VALIDATORS in before.warnings
    if not (succeeded.reading and succeeded.reading.created):
        return warned
    # New entries came under the validators that we already had, so sending those would have got a 304.
    # A server that gets an ETag decides by it alone.
    same = succeeded.etag == before.etag if before.etag else succeeded.last_modified == before.last_modified
    return same and bool(before.etag or before.last_modified) and not succeeded.conditional
