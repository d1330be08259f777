"""A fetch worker's part in outages: it tells the decider, which can look nothing up, whether a failure is one's."""

from dataclasses import replace

from source_monitor.core.context import Context
from source_monitor.domain.errors import ErrorCode
from source_monitor.domain.fetch_outcomes import Failed, Outcome, Succeeded
from source_monitor.domain.outages import got_no_answer
from source_monitor.domain.source import Source
from source_monitor.scheduling.outages.request_review import request_outage_review
from source_monitor.sources.rules.down_and_up import is_due_a_down


def with_its_outage(context: Context, source: Source, outcome: Outcome) -> Outcome:
    if isinstance(outcome, Succeeded) or outcome.failure.is_our_fault:
        return outcome
    failure = outcome.failure
    if outage_id := context.outages.explaining(source.domain, failure):
        return replace(outcome, outage_id=outage_id)
    if failure.code is ErrorCode.AUTHENTICATION or source.health.down_since:
        return outcome
    return replace(outcome, may_be_outage=got_no_answer(failure) or context.source_samples.has_company(source))


def ask_for_probes_if_down(context: Context, stored: Source | None, outcome: Outcome) -> None:
    """A `source.down` waits for the outage job, so that need not wait for the tick."""
    may_be_outage = isinstance(outcome, Failed) and outcome.may_be_outage
    if stored and may_be_outage and is_due_a_down(stored, context.settings):
        request_outage_review(context)
