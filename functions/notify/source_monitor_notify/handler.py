"""Delivers events to webhooks, the EventBridge bus and the alerts topic, and keeps the search index up to date."""

import threading
from typing import Any

from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.typing import LambdaContext

from source_monitor.adapters.aws.queues import job_id_in
from source_monitor.core.announce import announce_outbox
from source_monitor.core.context import Context
from source_monitor.core.run_job import Steps, run_job
from source_monitor.core.thread_pool import map_in_threads
from source_monitor.core.time_left import TimeLeft
from source_monitor.delivery.serve_subscriptions import serve_subscriptions
from source_monitor.domain.jobs import JobKind
from source_monitor.runtime.messages import process_batch
from source_monitor.runtime.telemetry import emit
from source_monitor.runtime.wiring import current_context, time_left_of
from source_monitor.search.rebuild_index import rebuild_step
from source_monitor.search.update_index import update_index

STEPS: Steps = {JobKind.ANNOUNCE: announce_outbox, JobKind.SEARCH_REBUILD: rebuild_step}


def handle(event: dict[str, Any], invocation: LambdaContext) -> PartialItemFailureResponse:
    context, time_left = current_context(), time_left_of(invocation)
    # A nudge is a message that says only "look for new events", so one in each batch is enough.
    first_nudge = threading.Lock()

    def work(body: str) -> None:
        if job_id := job_id_in(body):
            run_job(context, job_id, STEPS, time_left)
        elif first_nudge.acquire(blocking=False):
            # Side by side, so that a slow receiver does not hold up the index, nor a rebuild the receivers.
            map_in_threads(lambda follow: follow(context, time_left), [_deliver, update_index])

    return process_batch(event, work)


def _deliver(context: Context, time_left: TimeLeft) -> None:
    if (lag := serve_subscriptions(context, time_left)) is not None:
        emit(context, {"SubscriptionLagSeconds": lag})
