"""Reads the event log by cursor."""

from source_monitor.core.context import Context
from source_monitor.delivery.rules.batches import take_wanted_events
from source_monitor.domain.events import EventFilter, LoggedEvent
from source_monitor.domain.refusals import CursorExpiredError
from source_monitor.domain.times import DAY, Instant, instant_of, sortable

# Lambda limits a reply to 6 MB after JSON escaping, so a page stays well below that.
_PAGE_BYTES = 2_500_000
_FILTERED_PAGE = 200


def read_events(
    context: Context, cursor: str | None, since: Instant | None, wanted: EventFilter, limit: int
) -> tuple[list[LoggedEvent], str]:
    oldest = oldest_kept(context)
    if cursor is not None and instant_of(cursor) < oldest:
        days = context.settings.event_retention_days
        raise CursorExpiredError(f"The cursor is older than the {days:g} days for which events are kept")
    return events_after(context, max(cursor or "", sortable(max(since or 0, oldest))), wanted, limit, _PAGE_BYTES)


def events_after(
    context: Context, position: str, wanted: EventFilter, limit: int, max_bytes: int
) -> tuple[list[LoggedEvent], str]:
    """The next settled events, and the position to go on from."""
    settled = context.events.settled_position()
    # A page's events are spread over the shards, so each query asks for a part of it and reads on if needed.
    page_size = limit // 2 + 2 if wanted == EventFilter() else _FILTERED_PAGE
    return take_wanted_events(
        context.events.between(position, settled, wanted, page_size), wanted, position, settled, limit, max_bytes
    )


def oldest_kept(context: Context) -> Instant:
    return context.now() - context.settings.event_retention_days * DAY
