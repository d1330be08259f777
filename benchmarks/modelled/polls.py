"""The price of one poll, from what it was measured to use."""

from dataclasses import dataclass
from typing import Any

from benchmarks.modelled import prices
from benchmarks.simulation.world import WorkerTimes
from source_monitor_cli.local.functions import functions_of
from source_monitor_cli.local.template import Template

NEWS_SHARE = 0.05
POLL_MIX = {"not_modified": 1 - NEWS_SHARE, "one_new_item": NEWS_SHARE}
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


def message_of(results: dict[str, Any], case: str, sources: float, site_seconds: float) -> Invocation:
    """Models the invocation for one message.

    Its sources wait in parallel, but their CPU adds up, and no CPU is assumed to overlap the waiting.
    """
    cpu_ms = {who: spread["median"] for who, spread in results["speed"]["cpu_ms"]["https"][case].items()}
    cpu_seconds = (cpu_ms["one_source"] + (sources - 1) * cpu_ms["full_message"]) / 1000
    calls_in_a_row = 1 + results["usage"][case]["calls"]
    return Invocation("fetch", cpu_seconds, site_seconds + calls_in_a_row * prices.AWS_CALL_SECONDS)


def dollars_per_poll(results: dict[str, Any], case: str, sources: float, site_seconds: float) -> dict[str, float]:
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


def worker_times(results: dict[str, Any]) -> WorkerTimes:
    none, one = (
        sum(share * message_of(results, case, sources, 0).seconds for case, share in POLL_MIX.items())
        for sources in (0, 1)
    )
    return WorkerTimes(per_message=none, per_fetch=one - none)


def dollars_per_million_304s(results: dict[str, Any]) -> dict[str, dict[str, float]]:
    """For each simulated fleet, with the size and the waiting of its messages, as in the bill."""
    prices_of_one = {
        size: dollars_per_poll(
            results, "not_modified", fleet["sources_per_message"], fleet["waiting_seconds_per_message"]
        )
        for size, fleet in results["simulation"]["steady"].items()
    }
    return {size: {name: 1e6 * dollars for name, dollars in price.items()} for size, price in prices_of_one.items()}
