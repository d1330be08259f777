"""Starts the work that a fetch calls for outside its own source's row."""

from dataclasses import replace

from source_monitor.core.context import Context
from source_monitor.domain.fetch_outcomes import Failed, Outcome
from source_monitor.domain.jobs import JobKind, job_for
from source_monitor.domain.pushes import HubLinks
from source_monitor.domain.source import Source
from source_monitor.domain.times import after
from source_monitor.fetching.rules.validators import must_read_again
from source_monitor.scheduling.domain_holds import hold_domain_if_asked

# The favicon job is queued before the commit, but needs the website that the commit stores.
_COMMIT_SECONDS = 3


def follow_up(context: Context, source: Source, outcome: Outcome) -> None:
    if isinstance(outcome, Failed):
        hold_domain_if_asked(context, source.domain, outcome)
        return
    if outcome.hub_links:
        _note_hub(context, source, outcome.hub_links)
    if context.settings.favicons_enabled and not source.polling.icon_requested:
        due_at = after(context.now(), _COMMIT_SECONDS)
        context.jobs.request(job_for(JobKind.FAVICON, source.id, context.now(), bulk=True), due_at)


def _note_hub(context: Context, source: Source, links: HubLinks) -> None:
    # An unfinished fetch may have noted another hub, and not committed its key.
    if links.key != source.pushes.hub_key or (links.key and must_read_again(source)):
        context.hubs.change(source.id, lambda record: replace(record, named=links))
