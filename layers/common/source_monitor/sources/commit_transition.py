"""Stores what the decider makes of a change to a source, however often another writer gets in first."""

import secrets
from collections.abc import Callable, Sequence

from source_monitor.core.announce import announce
from source_monitor.core.context import Context
from source_monitor.domain.decisions import Decision, Happening
from source_monitor.domain.events import Event
from source_monitor.domain.jobs import Job, JobKind
from source_monitor.domain.refusals import ConflictError
from source_monitor.domain.source import Lease, Source
from source_monitor.domain.times import Instant, after
from source_monitor.sources.rules.decider import decide

_TRIES = 25
# The committing worker announces at once. Its outbox job runs only if it died first.
_OUTBOX_DELAY_SECONDS = 20


def commit_transition(
    context: Context, source: Source, happening: Callable[[Source], Happening], release: Lease | None = None
) -> Source | None:
    """Asks `happening` what has happened to the source as it now is, and commits the decider's answer."""

    def decide_from(current: Source, now: Instant) -> Decision:
        return decide(current, happening(current), now, context.settings, context.chance())

    return commit_decision(context, source, decide_from, release)


def commit_decision(
    context: Context, source: Source, decide_from: Callable[[Source, Instant], Decision], release: Lease | None
) -> Source | None:
    """If the row has changed meanwhile, decides again from the new one. Returns None if it or the lease is gone."""
    for _ in range(_TRIES):
        now = context.now()
        decision = decide_from(source, now)
        outbox = _outbox(decision.events, now) if decision.events else None
        if stored := context.sources.commit(source, decision, release, outbox):
            if outbox:
                announce(context, decision.events)
                context.jobs.delete([outbox.id])
            return stored
        current = context.sources.get(source.id)
        if current is None or (release and current.lease != release):
            return None
        source = current
    raise ConflictError(f"Source {source.id} keeps changing; try again")


def _outbox(events: Sequence[Event], now: Instant) -> Job:
    """A job that holds the events, and is written in the same transaction as the source.

    The events themselves cannot be: if the transaction stalled, readers would have passed their place in the log.
    """
    params = {"events": [event.fields() for event in events]}
    return Job(f"announce-{secrets.token_hex(8)}", JobKind.ANNOUNCE, after(now, _OUTBOX_DELAY_SECONDS), params=params)
