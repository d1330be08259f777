"""Makes sources part of an outage: counts them, tells their tags, takes their failures back and holds them."""

from collections.abc import Sequence
from dataclasses import replace

from source_monitor.core.announce import deliver_outbox, outbox_for
from source_monitor.core.context import Context
from source_monitor.core.thread_pool import map_in_threads
from source_monitor.domain.decisions import Excused
from source_monitor.domain.events import Event, EventType
from source_monitor.domain.outages import FailureReport, TrackedOutage, outage_event
from source_monitor.domain.refusals import ConflictError
from source_monitor.domain.source import Source
from source_monitor.scheduling.rules.outage_course import with_tags_of
from source_monitor.sources.commit_transition import commit_if_it_changes
from source_monitor.sources.rules.outage_holds import is_blamed_for


def excuse_failures(
    context: Context, tracked: TrackedOutage, reports: Sequence[FailureReport], others: Sequence[Source] = ()
) -> TrackedOutage:
    """Of the `others`, those that were blamed for the outage are excused too, and all add their tags."""
    excuses = {
        source.id: Excused(tracked, source.polling.last_fetched_at or 0)
        for source in others
        if is_blamed_for(source, tracked)
    }
    for report in sorted(reports, key=lambda report: report.at):
        excuses[report.source_id] = Excused(tracked, report.at, report.retry_after)
    sources = list(context.source_queries.by_id(list(excuses)).values())
    # The outage is saved first. Once a source is excused, nothing would bring it here again.
    noted = _note_members(context, tracked, list(excuses), [*sources, *others])
    map_in_threads(lambda source: commit_if_it_changes(context, source, excuses[source.id]), sources)
    return noted


def with_tags(context: Context, tracked: TrackedOutage, sources: Sequence[Source]) -> TrackedOutage:
    if all(tag in tracked.tags for source in sources for tag in source.config.tags):
        return tracked
    listened_for = {tag for each in context.subscriptions.all() for tag in each.receiver.filter.tags}
    return with_tags_of(tracked, sources, listened_for)


def save_outage(context: Context, before: TrackedOutage | None, after: TrackedOutage, *events: Event) -> None:
    outbox = outbox_for(events, context.now()) if events else None
    if not context.outages.save(before, after, outbox):
        raise ConflictError(f"Another worker has changed the outage of {after.outage.scope}")
    if outbox:
        deliver_outbox(context, outbox)


def _note_members(
    context: Context, tracked: TrackedOutage, failed_ids: Sequence[str], sources: Sequence[Source]
) -> TrackedOutage:
    outage = tracked.outage
    # Tags that joined after the end would hear of a start and never of an end.
    noted = tracked if outage.ended_at else with_tags(context, tracked, sources)
    if failed_ids:
        count = context.outages.count_failed(outage, failed_ids)
        noted = replace(noted, outage=replace(outage, sources=max(count, outage.sources)))
    if noted.tags != tracked.tags:
        again = outage_event(EventType.OUTAGE_STARTED, noted, context.now(), earlier_tags=list(tracked.tags))
        save_outage(context, tracked, noted, again)
    elif noted != tracked:
        save_outage(context, tracked, noted)
    return noted
