"""The price of one poll, from what it was measured to use."""

from dataclasses import dataclass
from typing import Any

from benchmarks.modelled import prices
from benchmarks.simulation.fleet import SITE_SECONDS
from source_monitor_cli.local.functions import functions_of
from source_monitor_cli.local.template import Template

# A message is sent, received and deleted. The saving from batched sends is left out.
_SQS_REQUESTS_PER_MESSAGE = 3


@dataclass(frozen=True)
class Invocation:
    function: str
    cpu_seconds: float
    waiting_seconds: float

    @property
    def limits(self) -> dict[str, Any]:
        return functions_of(Template())[self.function].properties

    @property
    def seconds(self) -> float:
        cores: float = min(self.limits["MemorySize"] / prices.MB_PER_CORE, 1)
        return self.cpu_seconds / cores + self.waiting_seconds

    @property
    def dollars(self) -> float:
        gigabytes: float = self.limits["MemorySize"] / 1024
        return self.seconds * gigabytes * prices.LAMBDA_GB_SECOND + prices.LAMBDA_REQUEST


def message_of(results: dict[str, Any], case: str, sources: float, site_seconds: float = SITE_SECONDS) -> Invocation:
    """Models the invocation for one message.

    Its sources wait in parallel, but their CPU adds up, and no CPU is assumed to overlap the waiting.
    """
    cpu_ms = results["speed"]["cpu_ms"]["https"][case]
    cpu_seconds = (cpu_ms["one_source"] + (sources - 1) * cpu_ms["full_message"]) / 1000
    calls_in_a_row = 1 + results["usage"][case]["calls"]
    return Invocation("fetch", cpu_seconds, site_seconds + calls_in_a_row * prices.AWS_CALL_SECONDS)


def dollars_per_poll(
    results: dict[str, Any], case: str, sources: float, site_seconds: float = SITE_SECONDS
) -> dict[str, float]:
    """Returns the price of one poll by AWS service, when a message carries `sources` sources."""
    usage = results["usage"][case]
    metrics_bytes = results["usage"]["not_modified_alone"]["log_bytes"] - results["usage"]["not_modified"]["log_bytes"]
    shared_log_bytes = prices.LOG_BYTES_PER_INVOCATION + metrics_bytes + prices.LOG_BYTES_PER_LINE
    log_bytes = usage["log_bytes"] + prices.LOG_BYTES_PER_LINE + shared_log_bytes / sources
    return {
        "dynamodb": usage["write_units"] * prices.WRITE_UNIT + usage["read_units"] * prices.READ_UNIT,
        "lambda": message_of(results, case, sources, site_seconds).dollars / sources,
        "sqs": _SQS_REQUESTS_PER_MESSAGE / sources * prices.SQS_REQUEST,
        "logs": log_bytes / prices.GB * (prices.LOG_GB + prices.LOG_GB_MONTH),
    }


def dollars_per_million_304s(results: dict[str, Any]) -> dict[str, dict[str, float]]:
    sizes = {"large_fleet": results["simulation"]["steady"]["1000000"]["sources_per_message"], "one_source": 1}
    return {
        name: {service: 1e6 * dollars for service, dollars in dollars_per_poll(results, "not_modified", size).items()}
        for name, size in sizes.items()
    }
