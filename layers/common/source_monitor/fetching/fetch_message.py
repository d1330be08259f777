"""Fetches the sources of one message side by side."""

from collections.abc import Callable, Sequence

from source_monitor.core.announce import nudge_subscriptions
from source_monitor.core.context import Context
from source_monitor.core.thread_pool import map_in_threads
from source_monitor.core.time_left import TimeLeft
from source_monitor.domain.scheduling import SOURCES_PER_MESSAGE, FetchHint
from source_monitor.fetching.fetch_source import Fetched, fetch_source


def fetch_message(
    context: Context, hints: Sequence[FetchHint], time_left: TimeLeft, report: Callable[[Fetched], None]
) -> None:
    """An error of ours is raised once every source has had its turn."""

    def fetch(hint: FetchHint) -> bool:
        fetched = fetch_source(context, hint.source_id, time_left)
        if fetched:
            report(fetched)
        return bool(fetched and (fetched.entry.items_created or fetched.entry.items_updated))

    # A domain may have asked us to wait since the message was sent. Its sources stay due, and the tick moves them.
    held = context.domains.holds_on({hint.domain for hint in hints if hint.domain}, context.now())
    if any(map_in_threads(fetch, [hint for hint in hints if hint.domain not in held], SOURCES_PER_MESSAGE)):
        nudge_subscriptions(context)
