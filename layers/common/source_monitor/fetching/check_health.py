"""A health check: requests and parses the feed, stores no item and counts in no window."""

from dataclasses import replace

from source_monitor.core.context import Context
from source_monitor.core.proxies import proxy_url
from source_monitor.domain.decisions import CheckPassed
from source_monitor.domain.errors import FetchError
from source_monitor.domain.fetch_outcomes import Failed
from source_monitor.domain.jobs import Job, Step
from source_monitor.domain.logs import Level, LogEntry, LogKind, LogOutcome
from source_monitor.domain.source import HealthStatus, Source
from source_monitor.domain.times import Instant
from source_monitor.fetching.check_url import Verdict, check_url
from source_monitor.scheduling.domain_holds import hold_domain_if_asked
from source_monitor.sources.commit_transition import commit_transition
from source_monitor.sources.manage_sources import send_if_forced
from source_monitor.sources.rules.announcements import failure_entry


def health_check_step(context: Context, job: Job) -> Step:
    source = context.sources.get(job.source_id or "")
    if source is None:
        return job.done()
    verdict = check_source(context, source)
    entry = check_entry(source, verdict, context.now())
    context.logs.add(entry)
    if verdict.failure:
        hold_domain_if_asked(context, source.domain, Failed(verdict.failure, verdict.retry_after_seconds))
    elif source.health.status is not HealthStatus.HEALTHY:
        send_if_forced(context, commit_transition(context, source, lambda _: CheckPassed()))
    return job.done(detail=entry.message, passed=int(verdict.failure is None))


def check_source(context: Context, source: Source) -> Verdict:
    try:
        return check_url(context.web, context.settings, source.config, proxy_url(context, source.config.proxy))
    except FetchError as error:
        return Verdict(failure=error.failure)


def check_entry(source: Source, verdict: Verdict, now: Instant) -> LogEntry:
    return replace(_entry(source, verdict, now), duration_ms=verdict.duration_ms)


def _entry(source: Source, verdict: Verdict, now: Instant) -> LogEntry:
    if verdict.failure:
        return failure_entry(source, LogKind.HEALTH_CHECK, verdict.failure, verdict.evidence, now)
    message = f"The feed works and has {verdict.item_count} {'entry' if verdict.item_count == 1 else 'entries'}"
    return LogEntry(source.id, now, LogKind.HEALTH_CHECK, Level.INFO, message, LogOutcome.FETCHED, verdict.http_status)
