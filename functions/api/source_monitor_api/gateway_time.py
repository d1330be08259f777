"""How long the request in hand may still work before API Gateway gives up on it."""

from source_monitor.core.time_left import TimeLeft
from source_monitor.runtime.wiring import time_left_of
from source_monitor_api.app import app

# The gateway's 30 s include a cold start, which the function's own 29 s do not, and the reply must be written too.
_SPARE_SECONDS = 3


def time_to_answer() -> TimeLeft:
    invocation = time_left_of(app.lambda_context)
    return TimeLeft(lambda: invocation.seconds() - _SPARE_SECONDS)
