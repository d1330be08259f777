"""Builds the context once per process, and tells a use case how long its Lambda invocation has left."""

import os
from functools import cache

from aws_lambda_powertools.utilities.typing import LambdaContext

from source_monitor.core.context import Context
from source_monitor.core.time_left import TimeLeft
from source_monitor.runtime.environment import load_resources, load_settings


@cache
def current_context() -> Context:
    return Context(load_settings(os.environ), load_resources(os.environ))


def time_left_of(invocation: LambdaContext) -> TimeLeft:
    return TimeLeft(lambda: invocation.get_remaining_time_in_millis() / 1000)
