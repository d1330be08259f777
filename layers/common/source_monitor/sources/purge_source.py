"""Deletes what a deleted source left behind: its logs, items, objects, jobs and hub subscription."""

from source_monitor.adapters.storage import object_keys
from source_monitor.core.context import Context
from source_monitor.core.run_job import request_job
from source_monitor.domain.jobs import SOURCE_JOBS, Job, JobKind, Step, job_for
from source_monitor.domain.pushes import HubRecord
from source_monitor.domain.settings import LEASE_SECONDS
from source_monitor.domain.times import after


def purge_step(context: Context, job: Job) -> Step:
    """Goes over the data twice, a lease apart, since a job on the source may still be writing the first time."""
    source_id = job.source_id or ""
    if context.sources.get(source_id):
        return job.done()
    if (hub := context.hubs.get(source_id)) and hub != HubRecord(ending=hub.ending):
        request_job(context, job_for(JobKind.WEBSUB, source_id, context.now(), bulk=True))
    deleted = (
        context.logs.delete_some(source_id)
        + context.items.delete_some(source_id)
        + context.bucket.delete_some(object_keys.of_source(source_id))
        + sum(context.tasks(kind, source_id).delete_some() for kind in (JobKind.SCRAPE, JobKind.IMAGES))
    )
    if deleted:
        return job.continued(job.position, deleted=deleted)
    if not job.position:
        return job.continued({"second_pass": True}, after(context.now(), LEASE_SECONDS))
    context.jobs.delete([job_for(kind, source_id, 0).id for kind in SOURCE_JOBS])
    return job.done(deleted=0)
