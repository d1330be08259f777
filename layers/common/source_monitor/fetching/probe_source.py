"""The outage job's step, and its probe: a health check whose result is evidence about a domain and our network."""

from dataclasses import replace

from source_monitor.adapters.storage.source_samples import IndexNotReadyError
from source_monitor.core.context import Context
from source_monitor.domain.fetch_outcomes import Failed
from source_monitor.domain.jobs import Job, Step
from source_monitor.domain.logs import LogKind
from source_monitor.domain.source import Source
from source_monitor.fetching.check_health import check_entry, check_source
from source_monitor.scheduling.domain_holds import DomainBusyError, hold_domain_if_asked, wait_for_turn
from source_monitor.scheduling.outages.note_probe import note_probe
from source_monitor.scheduling.outages.review_outages import review_outages


def outage_step(context: Context, job: Job) -> Step:
    try:
        return job.continued({}) if review_outages(context, probe_source) else job.done()
    except IndexNotReadyError:
        # The reports stay, so each tick asks again.
        return job.done(detail="DynamoDB is still building the index of sources by domain.")


def probe_source(context: Context, source: Source) -> bool:
    """Returns False if the source's domain may not be asked now."""
    try:
        wait_for_turn(context, source.domain)
    except DomainBusyError:
        return False
    verdict = check_source(context, source)
    entry = check_entry(source, verdict, context.now())
    failed = Failed(verdict.failure, verdict.retry_after_seconds) if verdict.failure else None
    if failed:
        hold_domain_if_asked(context, source.domain, failed)
        # In an outage the probe takes the place of the source's fetch.
        if outage_id := context.outages.explaining(source.domain, failed.failure):
            entry = replace(entry, kind=LogKind.FETCH, outage_id=outage_id)
    context.logs.add(entry)
    note_probe(context, source, failed)
    return True
