"""Appends events to the log, and tells the notify function to deliver them."""

import math
from collections.abc import Sequence

from source_monitor.core.context import Context
from source_monitor.domain.events import Event, EventType
from source_monitor.domain.jobs import Job, Step


def announce(context: Context, events: Sequence[Event]) -> None:
    context.events.append(events)
    nudge_subscriptions(context)


def nudge_subscriptions(context: Context) -> None:
    # Readers see an event only after the settle time, so an earlier nudge would find nothing.
    context.queues.nudge_subscriptions(math.floor(context.settings.event_settle_seconds) + 1)


def announce_outbox(context: Context, job: Job) -> Step:
    """Appends an outbox's events: those of a worker that committed a change and died before announcing it."""
    events = [Event(**fields | {"type": EventType(fields["type"])}) for fields in job.params["events"]]
    context.events.append(events)
    return job.done(announced=len(events))
