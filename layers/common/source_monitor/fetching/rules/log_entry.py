"""The log entry that tells how one fetch went."""

from dataclasses import replace

from source_monitor.domain.fetch_outcomes import Failed, Outcome
from source_monitor.domain.logs import Level, LogEntry, LogKind, LogOutcome
from source_monitor.domain.source import Source
from source_monitor.domain.times import Instant
from source_monitor.sources.rules.announcements import failure_entry


def fetch_log_entry(source: Source, outcome: Outcome, now: Instant, seconds_taken: float) -> LogEntry:
    return replace(_entry(source, outcome, now), duration_ms=round(1000 * seconds_taken))


def _entry(source: Source, outcome: Outcome, now: Instant) -> LogEntry:
    if isinstance(outcome, Failed):
        entry = failure_entry(source, LogKind.FETCH, outcome.failure, outcome.evidence, now)
        return replace(entry, outage_id=outcome.outage_id)
    entry = LogEntry(source.id, now, LogKind.FETCH, Level.INFO, "Unchanged", LogOutcome.FETCHED, outcome.http_status)
    if outcome.not_modified:
        return replace(entry, message="Not modified", outcome=LogOutcome.NOT_MODIFIED)
    if (reading := outcome.reading) is None:
        return entry
    remarks = [f"{reading.created} new", f"{reading.updated} updated"]
    remarks += [f"{reading.failed} unreadable"] * bool(reading.failed) + ["the feed was cut short"] * reading.cut_short
    return replace(
        entry,
        level=Level.WARNING if reading.failed or reading.cut_short else Level.INFO,
        message=", ".join(remarks),
        items_created=reading.created,
        items_updated=reading.updated,
        items_failed=reading.failed,
    )
