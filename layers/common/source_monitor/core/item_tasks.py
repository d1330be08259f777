"""Queues items for their source's scrape job or image job."""

from collections.abc import Sequence

from source_monitor.core.context import Context
from source_monitor.core.run_job import request_job
from source_monitor.domain.jobs import Job, JobKind, Task, job_for


def add_tasks(context: Context, kind: JobKind, source_id: str, item_ids: Sequence[str], *, bulk: bool) -> Job:
    now = context.now()
    job = job_for(kind, source_id, now, bulk=bulk)
    if item_ids:
        context.tasks(kind, source_id).add([Task(item_id, now) for item_id in item_ids])
        request_job(context, job)
    return job
