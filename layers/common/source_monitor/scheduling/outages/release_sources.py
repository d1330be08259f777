"""Finds the sources that an outage holds, and lets them go once it has ended."""

from collections.abc import Iterator
from itertools import islice

from source_monitor.core.context import Context
from source_monitor.core.thread_pool import map_in_threads
from source_monitor.domain.decisions import Released
from source_monitor.domain.outages import TrackedOutage
from source_monitor.domain.scheduling import DueSource
from source_monitor.domain.settings import DUE_SLACK_SECONDS, LEASE_SECONDS
from source_monitor.domain.times import Instant, after
from source_monitor.sources.commit_transition import commit_if_it_changes
from source_monitor.sources.rules.outage_holds import HOLD_SECONDS

_RELEASED_A_STEP = 1000


def release_sources(context: Context) -> bool:
    """Makes some of the sources due that ended outages still hold. Returns whether more are left."""
    everything, now = context.outages.tracked(), context.now()

    def is_still_held(source: DueSource) -> bool:
        return any(
            each.outage.ended_at is None and each.outage.covers(source.domain) and each.held_since <= source.planned_at
            for each in everything
        )

    for tracked in everything:
        if (ended_at := tracked.outage.ended_at) is None:
            continue
        held = (source for source in held_since(context, tracked, tracked.held_since) if not is_still_held(source))
        ids = [source.id for source in islice(held, _RELEASED_A_STEP)]
        sources = list(context.source_queries.by_id(ids).values())
        map_in_threads(lambda source: commit_if_it_changes(context, source, Released()), sources)
        if len(ids) == _RELEASED_A_STEP:
            return True
        # A worker that looked just before the end may hold a source until its lease is over.
        if not ids and now > ended_at + LEASE_SECONDS:
            context.outages.forget(tracked)
    return False


def held_since(context: Context, tracked: TrackedOutage, since: Instant) -> Iterator[DueSource]:
    # The clocks of two functions differ a little, hence the margins.
    first, last = after(since, HOLD_SECONDS - DUE_SLACK_SECONDS), after(context.now(), HOLD_SECONDS + DUE_SLACK_SECONDS)
    return context.source_samples.held_by_outage(tracked.outage.domain, first, last)
