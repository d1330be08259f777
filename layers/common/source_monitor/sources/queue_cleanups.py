"""Goes over all sources, and gives each that has something to delete a clean-up job of its own."""

from collections.abc import Callable

from source_monitor.core.context import Context
from source_monitor.core.run_job import request_job
from source_monitor.core.thread_pool import map_in_threads
from source_monitor.domain.fleet import SourceFilter
from source_monitor.domain.jobs import Job, Step, job_for
from source_monitor.domain.source import Source
from source_monitor.domain.times import DAY, after

_SOURCES_PER_STEP = 200


def queue_cleanups(context: Context, job: Job, shortest_rest: float, needs_work: Callable[[Source], bool]) -> Step:
    """One step of the pass. Once it is through, the next starts after `shortest_rest` seconds or more."""

    def visit(source: Source) -> bool:
        if needed := needs_work(source):
            request_job(context, job_for(job.kind, source.id, context.now(), bulk=True))
        return needed

    page = context.source_queries.matching(SourceFilter(), job.position.get("after"), _SOURCES_PER_STEP)
    sources, cleaned = len(page.rows), sum(map_in_threads(visit, page.rows))
    if page.next_key:
        return job.continued({"after": page.next_key}, sources=sources, sources_to_clean=cleaned)
    # The rest grows by a second for each source, so that these passes stay a small part of a large fleet's bill.
    rest = min(max(job.counts.get("sources", 0), shortest_rest), DAY)
    return job.done(again_at=after(context.now(), rest), sources=sources, sources_to_clean=cleaned)
