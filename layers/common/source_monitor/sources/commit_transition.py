"""Stores what the decider makes of a change to a source, however often another writer gets in first."""

from collections.abc import Callable

from source_monitor.core.announce import deliver_outbox, outbox_for
from source_monitor.core.context import Context
from source_monitor.core.run_job import request_job
from source_monitor.domain.decisions import Decision, Happening
from source_monitor.domain.jobs import JobKind, job_for
from source_monitor.domain.refusals import ConflictError
from source_monitor.domain.source import Lease, Source
from source_monitor.domain.times import Instant
from source_monitor.sources.rules.decider import decide
from source_monitor.sources.rules.hints import wanted_subscription_key

_TRIES = 25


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
        outbox = outbox_for(decision.events, now) if decision.events else None
        if stored := context.sources.commit(source, decision, release, outbox):
            if outbox:
                deliver_outbox(context, outbox)
            # If this call is lost, the next commit finds the same difference.
            if wanted_subscription_key(stored, context.settings) != stored.pushes.handled_key:
                request_job(context, job_for(JobKind.WEBSUB, stored.id, now, bulk=True))
            return stored
        current = context.sources.get(source.id)
        if current is None or (release and current.lease != release):
            return None
        source = current
    raise ConflictError(f"Source {source.id} keeps changing; try again")
