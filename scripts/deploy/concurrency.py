"""Compares the functions that may run at once with the number that the account allows."""

from source_monitor_cli.local.functions import functions_of
from source_monitor_cli.local.template import Template, read_template

# A page of the dashboard makes a few requests at once.
_ROOM_FOR_THE_API = 4


def needed_executions(template: Template) -> int:
    functions = functions_of(template).values()
    triggers = filter(None, (function.trigger("SQS") for function in functions))
    workers = sum(int(float(trigger["ScalingConfig"]["MaximumConcurrency"])) for trigger in triggers)
    return workers + sum(function.trigger("Schedule") is not None for function in functions) + _ROOM_FOR_THE_API


def fitting_fetch_concurrency(template: Template, quota: int) -> int:
    """The other workers are at their least by default, so only the fetch workers can give way."""
    excess = max(needed_executions(template) - quota, 0)
    least: int = read_template()["Parameters"]["FetchConcurrency"]["MinValue"]
    return max(int(template.parameters["FetchConcurrency"]) - excess, least)


def quota_warning(template: Template, quota: int, region: str) -> str | None:
    if (needed := needed_executions(template)) <= quota:
        return None
    return (
        f"This account may run {quota} functions at once in {region}, and the stack can use {needed}. While the "
        "workers are busy, the API may answer 500. In Service Quotas, ask for more of Lambda's Concurrent executions.\n"
    )
