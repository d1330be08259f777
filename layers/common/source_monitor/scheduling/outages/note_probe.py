"""Stores what a probe found, for the outage job's next step."""

from dataclasses import replace

from source_monitor.core.context import Context
from source_monitor.domain.fetch_outcomes import Failed
from source_monitor.domain.outages import OWN_NETWORK, ScopeRecord
from source_monitor.domain.source import Source
from source_monitor.sources.rules.failures import report_of


def note_probe(context: Context, source: Source, failed: Failed | None) -> None:
    now = context.now()
    if failed is None:
        context.outages.save_record(source.domain, ScopeRecord(worked_at=now))
    else:
        context.failure_reports.add(replace(report_of(source, failed, now), is_probe=True))
    # Any answer, even an error, has come through our network.
    if failed is None or failed.failure.http_status is not None:
        context.outages.save_record(OWN_NETWORK, ScopeRecord(worked_at=now))
