"""Logs and metrics. No metric has a dimension per source, and no record holds a URL's secrets."""

from collections.abc import Mapping

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from source_monitor.core.context import Context

_SERVICE = "source_monitor"
_NAMESPACE = "SourceMonitor"

# The rest of the package logs through the standard library, to children of this logger.
logger = Logger(service=_SERVICE)


def emit(context: Context, values: Mapping[str, float]) -> None:
    """A metric whose name ends in Seconds is a duration; any other is a count."""
    if not values:
        return
    metrics = EphemeralMetrics(namespace=_NAMESPACE, service=_SERVICE)
    metrics.add_dimension("stack", context.resources.stack_name)
    for name, value in values.items():
        metrics.add_metric(name, MetricUnit.Seconds if name.endswith("Seconds") else MetricUnit.Count, value)
    metrics.flush_metrics()
