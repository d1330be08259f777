"""PagerDuty, against a stand-in that keeps alerts as the service does."""

from source_monitor.domain.events import EventType
from tests.support import services
from tests.support.site import Reply, entry
from tests.support.webhooks import edit, publish, seed_samples, shown, subscribe

KEY = "R" * 32


def pager_of(stack, **fields):
    pager = services.pagerduty(stack.clock, KEY)
    return pager, subscribe(stack, pager, **{"format": "pagerduty", "routing_key": KEY} | fields)[1]


def test_each_trigger_is_resolved_by_its_own_event_and_no_other(stack):
    pager, _ = pager_of(stack)
    seed_samples(stack, [EventType.SOURCE_DOWN] * 2, ["a", "b"])
    seed_samples(stack, [EventType.OUTAGE_STARTED, EventType.ITEM_CREATED])
    stack.run()
    assert [alert["severity"] for alert in pager.alerts.values()] == ["error", "error", "critical"]
    for kind, source_id, left in [
        (EventType.SOURCE_UP, "a", 2),
        (EventType.SOURCE_DELETED, "b", 1),
        (EventType.OUTAGE_ENDED, None, 0),
    ]:
        seed_samples(stack, [kind], [source_id])
        stack.run()
        assert len(pager.alerts) == left


def test_many_events_go_one_a_call_within_the_rate_and_every_type_is_taken(stack):
    pager, _ = pager_of(stack, types=["*"])
    seed_samples(stack, EventType)
    stack.run()
    assert (len(pager.accepted), pager.refused) == (len(EventType), [])


def test_an_item_that_matches_pages_with_its_link(stack):
    pager, _ = pager_of(stack, types=["item.created"], query="CVE*")
    publish(stack, entry(1, title="Patch for CVE-2031-1"), entry(2), name="Vendor")
    stack.run()
    (call,) = pager.accepted
    assert (call["payload"]["summary"], call["links"][0]["href"]) == (
        "Patch for CVE-2031-1 — Vendor",
        "https://example.com/1",
    )


def test_a_refused_event_is_never_skipped(stack):
    pager, webhook = pager_of(stack, routing_key="W" * 32)
    seed_samples(stack, [EventType.SOURCE_DOWN])
    stack.run()
    assert (pager.refused, "Event object is invalid" in shown(stack, webhook)["last_error"]) == ([400] * 3, True)
    edit(stack, webhook, routing_key=KEY)
    stack.drain()
    assert len(pager.alerts) == 1


def test_a_test_is_a_resolve(stack):
    pager, webhook = pager_of(stack)
    assert stack.ok("POST", f"/v1/webhooks/{webhook['id']}/test")["http_status"] == 202
    assert [call["event_action"] for call in pager.accepted] == ["resolve"]


def test_a_source_that_goes_down_pages_once_and_deactivating_it_resolves_the_page(stack):
    pager, _ = pager_of(stack)
    source = stack.fetch(stack.add(stack.site(Reply(status=500)).feed_url, name="Vendor"), 2)
    stack.run(60)
    assert [alert["summary"] for alert in pager.alerts.values()] == [
        f"Vendor is down — {source['last_error']['message']}"
    ]
    stack.edit(source, active=False)
    stack.run(60)
    assert ([call["event_action"] for call in pager.accepted], pager.alerts) == (["trigger", "resolve"], {})
