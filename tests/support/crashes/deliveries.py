"""Use cases of the notify function."""

import json

from tests.support.crashes.faults import death
from tests.support.crashes.fetches import failed
from tests.support.crashes.soundness import distinct
from tests.support.crashes.sweep import Case
from tests.support.site import Reply, entry, rss


def _notifying(world, check, accepted=None):
    def act():
        if accepted is not None:
            accepted.clear()
        world.work("notify")

    return Case(act, check)


def _accepted_by(world, operation, entries):
    """What AWS took in, whether or not the caller got to hear of it."""
    accepted = []

    def note(call, apply):
        answer = apply()
        if call.operation == operation:
            accepted.extend(entries(call.params))
        return answer

    world.closing.enter_context(world.stack.aws.intercepted(note))
    return accepted


def webhook(world):
    receiver = world.site(routes={"/hook": Reply()})
    world.stack.ok("POST", "/v1/webhooks", {"url": receiver.url("/hook")})
    world.stack.add(world.site(rss(entry(2), entry(1))).feed_url)

    def check(events):
        assert len(events) == 2
        assert {request.headers["webhook-id"] for request in receiver.requests} == {
            receiver.requests[0].headers["webhook-id"]
        }
        assert all(json.loads(request.body)["events"] == events for request in receiver.requests)

    return _notifying(world, check)


def chat_with_each_story_once(world):
    receiver = world.site(routes={"/hook": Reply()})
    fields = {"format": "slack", "backfill": True, "query": "entry", "once_per_story": True}
    world.stack.ok("POST", "/v1/webhooks", {"url": receiver.url("/hook"), **fields})
    world.stack.add(world.site(rss(entry(1))).feed_url)
    world.stack.add(world.site(rss(entry(2, link="https://example.com/1"))).feed_url)

    def check(events):
        # A message whose acceptance went unheard is sent once more.
        (text,) = {json.loads(request.body)["text"] for request in receiver.requests}
        assert ("Entry 1" in text, "Entry 2" in text) == (True, False)

    return _notifying(world, check)


def edit_of_a_failing_webhook(world):
    receiver = world.site(routes={"/hook": Reply(status=500), "/mended": Reply()})
    webhook = world.stack.ok("POST", "/v1/webhooks", {"url": receiver.url("/hook")})
    world.stack.add(world.site(rss(entry(1))).feed_url)
    world.work("notify")

    def act():
        changes = {"url": receiver.url("/mended"), "name": "mended"}
        assert world.request("PATCH", f"/v1/webhooks/{webhook['id']}", changes).status == 200

    def check(events):
        assert [json.loads(request.body)["events"] for request in receiver.hits("/mended")] == [events]

    return Case(act, check)


def event_bridge(world):
    """Needs a bus."""
    on_the_bus = _accepted_by(world, "PutEvents", lambda params: [json.loads(e["Detail"]) for e in params["Entries"]])
    world.stack.add(world.site(rss(entry(2), entry(1))).feed_url)

    def check(events):
        assert len(events) == 2
        assert distinct(on_the_bus) == events

    return _notifying(world, check, on_the_bus)


def alert(world):
    """Needs an e-mail address."""
    digests = _accepted_by(world, "Publish", lambda params: [params["Message"]])
    _, source = failed(world, 5)
    world.stack.clock.advance(6 * 60)

    def check(events):
        # A digest whose acceptance went unheard is sent once more.
        assert len(digests) in (1, 2)
        assert all(source["id"] in digest for digest in digests)

    return _notifying(world, check, digests)


def outbox(world):
    """The worker that paused a source could not write the event, so the notify function does."""
    _, source = failed(world, 4)
    world.stack.ok("POST", f"/v1/sources/{source['id']}/fetch")
    events_table = world.stack.aws.template.name("EventsTable")

    def hook(call, apply):
        dies = events_table in call.params.get("RequestItems", ())
        return world.hook(call, lambda: death(call, apply)) if dies else apply()

    with world.stack.aws.intercepted(hook):
        world.work("fetch")
    assert world.stack.events() == []
    world.stack.clock.advance(60)
    world.tick()

    def check(events):
        assert [event["type"] for event in events] == ["source.auto_paused"]

    return _notifying(world, check)
