"""A new table takes fewer writes than a large import makes."""

from types import SimpleNamespace

import pytest

from source_monitor.domain.times import MINUTE
from source_monitor_cli.local.aws.routing import AwsError
from tests.support.site import entry, rss


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    for module in ("aws.batches", "storage.rows"):
        monkeypatch.setattr(f"source_monitor.adapters.{module}.time", SimpleNamespace(sleep=lambda _: None))


def start_import(stack, *sites):
    return stack.ok(
        "POST", "/v1/imports", "\n".join(site.feed_url for site in sites).encode(), content_type="text/plain"
    )


@pytest.mark.parametrize(
    "refusal",
    [
        AwsError("ThrottlingException", "Slow down"),
        AwsError(
            "TransactionCanceledException",
            "Transaction cancelled",
            CancellationReasons=[{"Code": "ThrottlingError"}, {"Code": "None"}],
        ),
    ],
    ids=["call", "transaction"],
)
def test_an_import_outlasts_any_amount_of_throttling(stack, refusal):
    refused_in = set()

    def throttle(call, apply):
        if call.operation == "TransactWriteItems":
            refused_in.add(stack.clock() // MINUTE)
            raise refusal
        return apply()

    job = start_import(stack, stack.site(rss()), stack.site(rss()))
    with stack.aws.intercepted(throttle):
        for _ in range(15):
            stack.run(5 * MINUTE, may_fail=True)
    assert len(refused_in) >= 15
    assert "throttling" in stack.ok("GET", f"/v1/jobs/{job['id']}")["detail"]
    stack.run(5 * MINUTE)
    done = stack.ok("GET", f"/v1/jobs/{job['id']}")
    assert (done["status"], done["detail"], len(stack.listing("/v1/sources"))) == ("done", None, 2)


def test_a_long_feeds_first_fetch_goes_on_where_throttling_stopped_it_and_no_failure_is_logged(stack):
    items_table, allowed = stack.context.resources.items_table, []

    def throttle(call, apply):
        batch = call.params.get("RequestItems", {}) if call.operation == "BatchWriteItem" else {}
        if items_table in batch:
            return {"UnprocessedItems": batch}
        if call.operation == "UpdateItem" and call.params["TableName"] == items_table:
            try:
                allowed.pop()
            except IndexError:
                raise AwsError("ProvisionedThroughputExceededException", "Slow down") from None
        return apply()

    start_import(stack, stack.site(rss(*map(entry, range(40)))))
    with stack.aws.intercepted(throttle):
        for _ in range(10):
            allowed[:] = range(8)
            stack.run(16 * MINUTE, may_fail=True)
    (source,) = stack.listing("/v1/sources")
    assert (len(stack.items(source)), source["health_status"], source["last_error"]) == (40, "healthy", None)
    assert "failed" not in {log["outcome"] for log in stack.logs(source)}
    assert len({event["id"] for event in stack.events("item.created")}) == 40
