"""The totals behind the status. A small fleet is counted on the spot, a large one by a job."""

from dataclasses import asdict, replace

from source_monitor.core.context import Context
from source_monitor.domain.fleet import ROWS_PER_REQUEST, SourceFilter, Totals
from source_monitor.domain.jobs import Job, JobKind, Role, Step, job_for
from source_monitor.domain.times import DAY, HOUR, after
from source_monitor.sources.rules.totals import totals_including

_COUNTED_ON_THE_SPOT = 500
# Counting reads every source, so the larger the fleet the longer its totals are good for.
_FRESH_SECONDS_PER_SOURCE = 0.003
_FRESH_AT_LEAST_SECONDS = 10
# The same for when nobody asks for the status.
_UNWATCHED_SECONDS_PER_SOURCE = 0.1


def current_totals(context: Context, *, may_recount: bool = True) -> Totals:
    """Totals that have aged are returned as they are, and counted anew for the next caller."""
    now, stored = context.now(), context.stack_rows.load_totals()
    if stored is None or stored.total <= _COUNTED_ON_THE_SPOT:
        page = context.source_queries.matching(SourceFilter(), None, _COUNTED_ON_THE_SPOT)
        if page.next_key is None:
            return totals_including(Totals(now), page.rows)
        stored = replace(totals_including(Totals(now), page.rows), complete=False)
    fresh_for = max(stored.total * _FRESH_SECONDS_PER_SOURCE, _FRESH_AT_LEAST_SECONDS)
    job_id = job_for(JobKind.TOTALS, None, now).id
    is_stale = not stored.complete or now - stored.counted_at > fresh_for
    if is_stale and may_recount and context.jobs.hasten(job_id, now):
        context.queues.send_jobs(Role.MAINTENANCE, [job_id])
    return stored


def totals_step(context: Context, job: Job) -> Step:
    page = context.source_queries.matching(SourceFilter(), job.position.get("after"), ROWS_PER_REQUEST)
    totals = totals_including(Totals(**job.position.get("totals", {"counted_at": 0})), page.rows)
    if page.next_key:
        return job.continued({"after": page.next_key, "totals": asdict(totals)}, sources=len(page.rows))
    context.stack_rows.save_totals(replace(totals, counted_at=context.now()))
    rest = min(max(totals.total * _UNWATCHED_SECONDS_PER_SOURCE, HOUR), DAY)
    return job.done(again_at=after(context.now(), rest), sources=len(page.rows))
