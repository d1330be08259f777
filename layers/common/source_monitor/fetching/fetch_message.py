"""Fetches the sources of one message side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context

from source_monitor.core.announce import nudge_subscriptions
from source_monitor.core.context import Context
from source_monitor.core.time_left import TimeLeft
from source_monitor.domain.scheduling import SOURCES_PER_MESSAGE, FetchHint
from source_monitor.fetching.fetch_source import Fetched, fetch_source
from source_monitor.scheduling.domain_holds import hints_to_fetch

# One nudge usually serves a whole message, but the others' items do not wait longer than this for a server that hangs.
_PATIENCE_SECONDS = 3


def fetch_message(
    context: Context, hints: Sequence[FetchHint], time_left: TimeLeft, report: Callable[[Fetched], None]
) -> None:
    """An error of ours is raised once every source has had its turn."""

    def fetch(hint: FetchHint) -> bool:
        fetched = fetch_source(context, hint.source_id, time_left)
        if fetched:
            report(fetched)
        return bool(fetched and (fetched.entry.items_created or fetched.entry.items_updated))

    due = hints_to_fetch(context, hints)
    if len(due) > 1:
        _fetch_side_by_side(context, fetch, due)
    elif due and fetch(due[0]):
        nudge_subscriptions(context)


def _fetch_side_by_side(context: Context, fetch: Callable[[FetchHint], bool], due: Sequence[FetchHint]) -> None:
    """`fetch` returns whether there are items to deliver."""
    with ThreadPoolExecutor(SOURCES_PER_MESSAGE) as pool:
        fetches = [pool.submit(copy_context().run, fetch, hint) for hint in due]
        running = set(fetches)
        while running:
            finished, running = wait(running, _PATIENCE_SECONDS)
            if any(not each.exception() and each.result() for each in finished):
                nudge_subscriptions(context)
    for each in fetches:
        each.result()
