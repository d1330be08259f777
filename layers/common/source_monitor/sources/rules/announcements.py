"""The log entries and events for a source's failures, pauses, recoveries, moves and warnings."""

from source_monitor.domain.causes import Cause
from source_monitor.domain.decisions import Decision
from source_monitor.domain.errors import ErrorCode, Failure
from source_monitor.domain.events import EventType, error_fields, source_event, time_field
from source_monitor.domain.logs import Evidence, Level, LogEntry, LogKind, LogOutcome
from source_monitor.domain.source import Source
from source_monitor.domain.times import Instant, rfc3339
from source_monitor.domain.urls import masked


def decision_after_success(before: Source, after: Source, now: Instant) -> Decision:
    logs, events = [], []
    if (since := before.health.announced_outage_since) is not None:
        error = before.health.last_error
        outage = {"failing_since": rfc3339(since), "error": error and error_fields(error)}
        events.append(source_event(EventType.SOURCE_RECOVERED, after, now, before.revision, **outage))
    if after.config.feed_url != before.config.feed_url:
        old, new = masked(before.config.feed_url), masked(after.config.feed_url)
        logs.append(_notice(after, now, Level.INFO, f"Moved from {old} to {new}"))
        events.append(source_event(EventType.SOURCE_MOVED, after, now, before.revision, previous_feed_url=old))
    events += [
        source_event(EventType.SOURCE_WARNING, after, now, (before.revision, warning), warning=warning)
        for warning in after.polling.warnings
        if warning not in before.polling.warnings
    ]
    return Decision(after, tuple(logs), tuple(events))


def decision_after_pause(before: Source, source: Source, failure: Failure, now: Instant) -> Decision:
    health = source.health
    failures = f"{health.failures} consecutive failure{'s' * (health.failures != 1)}"
    rate = f"a success rate of {health.success_rate or 0:.0%}"
    message = f"{source.label} was auto-paused after {failures}, with {rate}: {failure.message}"
    event = source_event(
        EventType.SOURCE_AUTO_PAUSED,
        source,
        now,
        source.revision,
        consecutive_fetch_failures=health.failures,
        failing_since=time_field(health.failing_since),
        auto_paused_until=time_field(health.paused_until),
        error=error_fields(failure),
        repeated=before.health.paused_at is not None,
    )
    return Decision(source, (_notice(source, now, Level.WARNING, message),), (event,))


def stall_entry(source: Source, now: Instant) -> LogEntry:
    failure = Failure(ErrorCode.STALLED, Cause.WORKER_DIED, "The worker stopped before it finished this fetch.")
    return failure_entry(source, LogKind.FETCH, failure, None, now)


def failure_entry(source: Source, kind: LogKind, failure: Failure, evidence: Evidence | None, now: Instant) -> LogEntry:
    return LogEntry(
        source_id=source.id,
        at=now,
        kind=kind,
        level=Level.ERROR,
        message=failure.message,
        outcome=LogOutcome.FAILED,
        http_status=failure.http_status,
        error=failure,
        evidence=evidence,
        source_name=source.label,
    )


def _notice(source: Source, now: Instant, level: Level, message: str) -> LogEntry:
    return LogEntry(source.id, now, LogKind.NOTICE, level, message, source_name=source.label)
