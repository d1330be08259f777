"""A source is announced as down once and as up once, and never for a fault of our own configuration."""

import pytest
from pydantic import SecretStr

from source_monitor.domain.times import MINUTE
from tests.support.platforms import MISSING, Platform, told
from tests.support.site import Reply, rss


@pytest.fixture
def feed(stack):
    platform = Platform(stack, 1)
    platform.site.serve(MISSING)
    return platform.site, platform.sources[0]


def states(stack):
    return [entry["message"].removeprefix("Test feed ") for entry in reversed(stack.listing("/v1/logs", kind="state"))]


def test_down_comes_with_the_second_failure_and_up_with_the_next_success(stack, feed):
    site, source = feed
    first = stack.fetch(source)
    assert told(stack) == []
    stack.fetch(source, 2)
    site.serve(rss())
    stack.fetch(source, 2)
    down, up = stack.events("source.down,source.up")
    assert (down["data"]["failing_since"], down["data"]["error"]) == (first["failing_since"], first["last_error"])
    assert (up["type"], up["data"]["reason"]) == ("source.up", "success")
    assert states(stack) == [f"is down: {first['last_error']['message']}", "is up again"]
    assert (len(stack.logs(source, "state")), stack.listing("/v1/logs", kind="notice")) == (2, [])
    assert stack.events() == []


@pytest.mark.parametrize(
    ("method", "path", "body", "reason"),
    [
        ("POST", "/health-reset", None, "reset"),
        ("PATCH", "", {"feed_url": "http://127.0.0.1:9/new"}, "reset"),
        ("PATCH", "", {"active": False}, "deactivated"),
    ],
)
def test_a_reset_a_new_url_and_deactivating_each_answer_a_down_once(stack, feed, method, path, body, reason):
    source = stack.fetch(feed[1], 2)
    for _ in range(2):
        stack.ok(method, f"/v1/sources/{source['id']}{path}", body)
    assert [event["data"]["reason"] for event in stack.events("source.up")] == [reason]


def test_an_inactive_source_is_not_called_down_until_it_fails_while_active(stack, feed):
    source = stack.fetch(stack.edit(feed[1], active=False), 3)
    assert told(stack) == []
    stack.fetch(stack.edit(source, active=True))
    assert told(stack) == ["source.down"]


def test_a_recovery_from_a_pause_is_logged_once_whether_or_not_the_source_was_down(stack, feed):
    site, source = feed
    for threshold in (1, 9):
        site.serve(MISSING)
        stack.fetch(stack.edit(source, alert_after_failures=threshold), 5)
        site.serve(rss())
        stack.fetch(source)
    assert states(stack)[1:] == ["is up again", "has recovered"]
    assert len(stack.logs(source, "notice")) == 2


def test_with_others_on_its_domain_a_down_follows_one_probe_that_stores_and_counts_nothing(stack):
    platform = Platform(stack, 3)
    platform.site.serve(lambda request: MISSING if request.target.endswith("=0") else rss())
    before = stack.listing("/v1/sources")
    stack.fetch(platform.sources[0], 2)
    assert told(stack) == []
    stack.drain()
    assert (told(stack), len(platform.site.requests)) == (["source.down"], 3)
    assert sum(source in before for source in stack.listing("/v1/sources")) == 2


def test_a_source_that_recovers_while_its_down_waits_is_not_announced(stack):
    platform = Platform(stack, 2)
    platform.fail(count=1)
    platform.fail(count=1)
    platform.fail(rss(), 1)
    stack.drain()
    assert told(stack) == []


def test_a_down_does_not_wait_for_a_domain_that_may_not_be_probed(stack):
    platform = Platform(stack, 2)
    for _ in range(2):
        platform.fail(Reply(status=429, headers={"Retry-After": "3600"}), 1)
    stack.drain()
    assert (told(stack), len(platform.site.requests)) == (["source.down"], 2)


@pytest.mark.parametrize("fault", ["undefined", "credentials"])
def test_a_fault_of_our_proxy_is_shown_and_never_counted(stack, fault):
    proxy, without_proxies = stack.site(rss()), stack.context.settings
    with_proxy = without_proxies.model_copy(update={"proxies": {"office": SecretStr(proxy.base)}})
    stack.context.settings = with_proxy
    source = stack.add(stack.site().feed_url, proxy="office")
    if fault == "undefined":
        stack.context.settings = without_proxies
    proxy.serve(Reply(status=407))
    source = stack.fetch(source, 6)
    stack.run()
    assert (source["health_status"], source["rolling_success_rate"], told(stack)) == ("healthy", 1, [])
    assert (source["last_error"]["cause"], stack.logs(source)[0]["outcome"]) == ("proxy", "failed")
    (problem,) = stack.ok("GET", "/v1/status")["problems"]
    assert (problem["code"], source["last_error"]["message"] in problem["detail"]) == ("configuration", True)

    stack.context.settings = with_proxy
    proxy.serve(rss())
    stack.run(11 * MINUTE)
    assert stack.ok("GET", "/v1/status")["problems"] == []
