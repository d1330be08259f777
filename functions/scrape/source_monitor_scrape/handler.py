"""Runs the jobs of the scrape queue."""

from functools import partial
from typing import Any

from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.typing import LambdaContext

from source_monitor.core.run_job import Steps
from source_monitor.domain.jobs import JobKind
from source_monitor.enrichment.request_scrapes import scrape_backlog_step
from source_monitor.enrichment.scrape import scrape_step
from source_monitor.runtime.messages import process_jobs
from source_monitor_scrape.extraction import extract_article

STEPS: Steps = {
    JobKind.SCRAPE: partial(scrape_step, extract=extract_article),
    JobKind.SCRAPE_BACKLOG: scrape_backlog_step,
}


def handle(event: dict[str, Any], invocation: LambdaContext) -> PartialItemFailureResponse:
    return process_jobs(event, invocation, STEPS)
