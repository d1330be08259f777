"""Fleets that can go down together: many sources on one site, or each on a site of its own."""

from tests.support.site import Reply, entry, rss

MISSING = Reply(status=404)
BACK = rss(entry("back"))


class Platform:
    """One domain, whose sources have each been fetched once, with success."""

    def __init__(self, stack, count, site=None, **fields):
        self.stack, self.site = stack, site or stack.site(rss())
        self.sources = [stack.add(f"{self.site.feed_url}?n={number}", **fields) for number in range(count)]
        self.site.requests.clear()

    def fail(self, reply=MISSING, count=None):
        """The site goes down, and the first `count` sources are fetched."""
        self.site.serve(reply)
        force(self.stack, self.sources[:count])


def force(stack, sources):
    for source in sources:
        stack.ok("POST", f"/v1/sources/{source['id']}/fetch")
    stack.drain("fetch")


def outages(stack):
    return stack.listing("/v1/outages")


def open_scopes(stack):
    return [outage["scope"] for outage in stack.listing("/v1/outages", open="true")]


def told(stack):
    """The types of the events about outages and about the health of sources."""
    types = "outage.started,outage.ended,source.down,source.up,source.auto_paused,source.recovered"
    return list({event["id"]: event["type"] for event in stack.events(types)}.values())


def standings(stack):
    fields = ("health_status", "consecutive_fetch_failures", "rolling_success_rate")
    return {tuple(source[field] for field in fields) for source in stack.listing("/v1/sources")}


UNBLAMED = {("healthy", 0, 1)}
