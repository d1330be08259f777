"""The decider's ways of giving a source its next fetch."""

from dataclasses import replace

from source_monitor.domain.source import Reason, Schedule, Source
from source_monitor.domain.times import Instant


def due_at(source: Source, at: Instant, reason: Reason, now: Instant) -> Source:
    return replace(source, schedule=Schedule(at, reason, now) if source.config.active else None)


def due_after_holds(source: Source, at: Instant, reason: Reason, now: Instant) -> Source:
    """As `due_at`, unless the source's own failures or its server hold it for longer."""
    backoff_until, retry_after = source.health.backoff_until or 0, source.health.retry_after or 0
    if retry_after > max(at, backoff_until):
        return due_at(source, retry_after, Reason.RETRY_AFTER, now)
    if backoff_until > at:
        return due_at(source, backoff_until, _backoff_reason(source), now)
    return due_at(source, at, reason, now)


def _backoff_reason(source: Source) -> Reason:
    if source.health.paused_until:
        return Reason.AUTO_PAUSE
    return Reason.CIRCUIT if source.health.circuit_until else Reason.RETRY
