"""Deletes log entries that are past their retention, for one source or for all."""

from source_monitor.core.context import Context
from source_monitor.domain.jobs import Job, Step
from source_monitor.domain.times import DAY
from source_monitor.sources.queue_cleanups import queue_cleanups

# DynamoDB deletes expired rows for free, within a few days. Looking for older ones only, we pay for what it missed.
_LEFT_TO_DYNAMODB_SECONDS = 3 * DAY


def log_cleanup_step(context: Context, job: Job) -> Step:
    if job.source_id is None:
        as_of = context.now() - _LEFT_TO_DYNAMODB_SECONDS
        return queue_cleanups(context, job, DAY, lambda source: context.logs.has_expired(source.id, as_of))
    deleted = context.logs.delete_expired(job.source_id, context.now())
    return job.continued({}, deleted=deleted) if deleted else job.done(deleted=0)
