"""Use cases of pings and WebSub. They need a stack with a public URL."""

from source_monitor.domain.jobs import Role
from tests.support.crashes.fetches import titles
from tests.support.crashes.sweep import Case
from tests.support.hub import ScriptedHub
from tests.support.site import entry


def subscribing(world):
    hub, stack = ScriptedHub(world.stack, world.site), world.stack
    source = stack.create(hub.site.feed_url)

    def act():
        world.work("fetch")
        stack.clock.advance(5)
        stack.context.queues.send_jobs(Role.MAINTENANCE, [f"websub-{source['id']}"])
        world.work("maintenance")

    def check(events):
        assert len({form["hub.callback"] for form in hub.asked()}) == 1
        assert hub.verify(hub.asked()[-1]).status == 200
        assert stack.get(source)["push"]["state"] == "active"

    return Case(act, check)


def unsubscribing_a_deleted_source(world):
    hub = ScriptedHub(world.stack, world.site)
    source = hub.subscribed_source()
    (subscribed,) = hub.asked()
    world.stack.ok("DELETE", f"/v1/sources/{source['id']}")
    world.stack.run(10)
    world.stack.clock.advance(10)
    world.tick()

    def check(events):
        assert {form["hub.callback"] for form in hub.asked("unsubscribe")} == {subscribed["hub.callback"]}

    return Case(lambda: world.work("maintenance"), check)


def ping(world):
    hub = ScriptedHub(world.stack, world.site)
    source = hub.subscribed_source()
    hub.publish(entry(1))

    def check(events):
        assert titles(world, source) == ["Entry 1"]

    return Case(lambda: world.request("POST", "/v1/pings", {"urls": [hub.site.feed_url]}), check)
