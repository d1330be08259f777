"""Starts the work that a fetch calls for outside its own source's row."""

from source_monitor.core.context import Context
from source_monitor.domain.fetch_outcomes import Failed, Outcome
from source_monitor.domain.jobs import JobKind, job_for
from source_monitor.domain.source import Source
from source_monitor.domain.times import after
from source_monitor.scheduling.domain_holds import hold_domain_if_asked

# The favicon job is queued before the commit, but needs the website that the commit stores.
_COMMIT_SECONDS = 3


def follow_up(context: Context, source: Source, outcome: Outcome) -> None:
    if isinstance(outcome, Failed):
        hold_domain_if_asked(context, source.domain, outcome)
    elif context.settings.favicons_enabled and not source.polling.icon_requested:
        due_at = after(context.now(), _COMMIT_SECONDS)
        context.jobs.request(job_for(JobKind.FAVICON, source.id, context.now(), bulk=True), due_at)
