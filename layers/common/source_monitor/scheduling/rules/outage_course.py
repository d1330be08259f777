"""An outage from its opening to its end: what belongs to it, whom it probes, and which tags hear of it."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from source_monitor.domain.outages import OWN_NETWORK, FailureReport, Outage, TrackedOutage, kind_of
from source_monitor.domain.source import Source
from source_monitor.domain.text import digest
from source_monitor.domain.times import Instant, sortable
from source_monitor.domain.urls import without_queries
from source_monitor.scheduling.rules.outage_inquiry import Finding, can_be_probed, may_be_asked

_WITNESSES_KEPT = 20
# An event has a limited size. Past this many, it names only the tags that a webhook listens for.
_TAGS_KEPT = 100


def new_outage(scope: str, finding: Finding, earlier: TrackedOutage | None, now: Instant) -> TrackedOutage:
    """`earlier` is the scope's last outage, if it is still letting its sources go. This one takes them over."""
    witnesses = finding.witnesses
    ((usual, _),) = Counter(kind_of(witness.failure) for witness in witnesses).most_common(1)
    error = next(witness.failure for witness in witnesses if kind_of(witness.failure) == usual)
    outage = Outage(
        id=sortable(witnesses[0].at) + digest(scope, size=3),
        domain=None if scope == OWN_NETWORK else scope,
        error=replace(error, message=without_queries(error.message)),
        sources=len(witnesses),
        started_at=witnesses[0].at,
    )
    held_since = earlier.held_since if earlier else now
    witness_ids = tuple(witness.source_id for witness in witnesses[:_WITNESSES_KEPT])
    return TrackedOutage(outage, finding.worked_at, now, held_since, held_since, witness_ids)


def belongs_to(report: FailureReport, tracked: TrackedOutage) -> bool:
    outage = tracked.outage
    if not tracked.worked_at < report.at <= (outage.ended_at or report.at):
        return False
    # A probe is the outage's however it fails, unless it shows that our own network is back.
    is_in_vain = outage.domain == report.domain if outage.domain else report.failure.http_status is None
    return outage.explains(report.domain, report.failure) or (report.is_probe and is_in_vain)


def with_tags_of(tracked: TrackedOutage, sources: Iterable[Source], listened_for: Container[str]) -> TrackedOutage:
    """Every webhook hears of an outage of our own, so that needs no tags."""
    if tracked.outage.domain is None:
        return tracked
    tags = dict.fromkeys([*tracked.tags, *sorted({tag for source in sources for tag in source.config.tags})])
    room = max(_TAGS_KEPT, len(tracked.tags))
    return replace(tracked, tags=tuple(tag for place, tag in enumerate(tags) if place < room or tag in listened_for))


def next_probe(tracked: TrackedOutage, sample: Sequence[Source], now: Instant) -> Source | None:
    """The working source that was asked longest ago. A probe counts as asking, so they take turns."""
    working = [source for source in sample if can_be_probed(source, tracked.worked_at, now)]
    candidates = working or [source for source in sample if may_be_asked(source, now)]
    return min(candidates, key=lambda source: source.polling.last_fetched_at or 0, default=None)
