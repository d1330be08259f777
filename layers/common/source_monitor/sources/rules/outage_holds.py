"""How an outage holds a source, takes its failures back, and lets it go."""

from dataclasses import replace

from source_monitor.domain.decisions import Excused
from source_monitor.domain.outages import TrackedOutage
from source_monitor.domain.source import Reason, Schedule, Source
from source_monitor.domain.times import DAY, Instant, after
from source_monitor.sources.rules import health
from source_monitor.sources.rules.schedules import due_after_holds

# A held source is due this long after it was held. That is past the end of any outage, and past nearly every other
# source's next fetch, so the index of due sources doubles as the list of those that are held.
HOLD_SECONDS = 2 * DAY


def outage_schedule(now: Instant) -> Schedule:
    """It does not depend on the source, which the tick never reads."""
    return Schedule(after(now, HOLD_SECONDS), Reason.OUTAGE, now)


def held_by_outage(source: Source, now: Instant) -> Source:
    return replace(source, schedule=outage_schedule(now) if source.config.active else None)


def is_held_by_outage(source: Source, now: Instant) -> bool:
    return source.schedule is not None and source.schedule.reason is Reason.OUTAGE and source.schedule.at > now


def is_blamed_for(source: Source, tracked: TrackedOutage) -> bool:
    """Whether the source was working before the outage, and has failures counted that the outage explains."""
    error, since = source.health.last_error, source.health.failing_since
    if not (error and since and source.health.worked_before_failing):
        return False
    is_within = tracked.worked_at < since <= (tracked.outage.ended_at or since)
    return is_within and tracked.outage.explains(source.domain, error)


def source_after_excuse(source: Source, excused: Excused, now: Instant) -> Source:
    """Returns the source unchanged if it has worked since, or if there is nothing left to do."""
    if (source.polling.last_success_at or 0) > excused.failed_at or not excused.tracked.outage.covers(source.domain):
        return source
    fair = health.with_failures_taken_back(source.health) if is_blamed_for(source, excused.tracked) else source.health
    changed = replace(
        source,
        health=replace(fair, retry_after=max(fair.retry_after or 0, excused.retry_after or 0) or None),
        polling=replace(source.polling, last_fetched_at=max(source.polling.last_fetched_at or 0, excused.failed_at)),
    )
    someone_waits = source.schedule is not None and source.schedule.forced
    return changed if someone_waits or is_held_by_outage(source, now) else held_by_outage(changed, now)


def source_after_release(source: Source, now: Instant) -> Source:
    """All fall due at once, and the tick spreads them within their domains' budgets."""
    return due_after_holds(source, now, Reason.OUTAGE, now) if is_held_by_outage(source, now) else source
