"""Says once that a source is down, and once that it is up again."""

from dataclasses import replace

from source_monitor.domain.decisions import Decision, DownConfirmed
from source_monitor.domain.events import Event, EventType, error_fields, source_event, time_field
from source_monitor.domain.logs import Level, LogEntry, LogKind
from source_monitor.domain.settings import Settings
from source_monitor.domain.source import Source
from source_monitor.domain.times import Instant

_UP_MESSAGES = {
    "success": "is up again",
    "reset": "no longer counts as down, since its health was reset",
    "deactivated": "no longer counts as down, since it was deactivated",
}


def is_due_a_down(source: Source, settings: Settings) -> bool:
    threshold = source.config.alert_after_failures or settings.alert_after_failures
    return source.config.active and source.health.down_since is None and source.health.failures >= threshold


def with_down(decision: Decision, now: Instant) -> Decision:
    source, health = decision.source, decision.source.health
    down = replace(source, health=replace(health, down_since=health.failing_since))
    event = _event(EventType.SOURCE_DOWN, source, down, now)
    message = f"is down: {health.last_error.message}" if health.last_error else "is down"
    entry = _state_entry(down, now, Level.ERROR, message)
    return replace(decision, source=down, logs=(entry, *decision.logs), events=(event, *decision.events))


def decision_after_confirmed_down(
    source: Source, confirmed: DownConfirmed, now: Instant, settings: Settings
) -> Decision:
    """The source may have recovered, or been reset, while others were probed."""
    still_due = source.health.failing_since == confirmed.failing_since and is_due_a_down(source, settings)
    return with_down(Decision(source), now) if still_due else Decision(source)


def with_up(before: Source, decision: Decision, reason: str, now: Instant) -> Decision:
    """Adds nothing unless the source was down, or has recovered from a pause."""
    source = decision.source
    if before.health.down_since is None:
        if not any(event.type is EventType.SOURCE_RECOVERED for event in decision.events):
            return decision
        return replace(decision, logs=(_state_entry(source, now, Level.INFO, "has recovered"), *decision.logs))
    up = replace(source, health=replace(source.health, down_since=None))
    event = _event(EventType.SOURCE_UP, before, up, now, reason=reason)
    entry = _state_entry(up, now, Level.INFO, _UP_MESSAGES[reason])
    return replace(decision, source=up, logs=(entry, *decision.logs), events=(event, *decision.events))


def _event(kind: EventType, failing: Source, source: Source, now: Instant, **data: object) -> Event:
    health = failing.health
    spell = {
        "failing_since": time_field(health.down_since or health.failing_since),
        "error": health.last_error and error_fields(health.last_error),
    }
    return source_event(kind, source, now, failing.revision, **spell, **data)


def _state_entry(source: Source, now: Instant, level: Level, predicate: str) -> LogEntry:
    name = source.display_name
    return LogEntry(source.id, now, LogKind.STATE, level, f"{name} {predicate}", source_name=name)
