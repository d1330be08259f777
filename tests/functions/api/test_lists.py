from urllib.parse import urlencode

from tests.support.fleet import seed_sources
from tests.support.site import Reply, entry, page, rss


def ids(rows):
    return sorted(row["id"] for row in rows)


def test_pages_hold_every_source_once(stack):
    healthy, paused = seed_sources(range(45)), seed_sources(range(45, 60), paused=True)
    assert len(stack.ok("GET", "/v1/sources")["data"]) == 50
    assert stack.ok("GET", "/v1/sources?limit=60")["next_cursor"] is None
    assert ids(stack.listing("/v1/sources", limit=7)) == sorted(healthy + paused)
    assert ids(stack.listing("/v1/sources", limit=7, health_status="auto_paused")) == sorted(paused)


def test_a_cursor_outlives_the_source_it_points_at(stack):
    seed_sources(range(10))
    first = stack.ok("GET", "/v1/sources?limit=4")
    stack.ok("DELETE", f"/v1/sources/{first['data'][-1]['id']}")
    assert len(stack.listing("/v1/sources", cursor=first["next_cursor"])) == 6


def test_a_cursor_of_another_list_is_refused(stack):
    seed_sources(range(2))
    cursor = stack.ok("GET", "/v1/sources?limit=1")["next_cursor"]
    assert stack.call("GET", f"/v1/webhooks?cursor={cursor}").status == 422


def test_sources_are_filtered(stack):
    good = stack.add(stack.site(rss(title="Tide Tables")).feed_url, tags=["Land, mostly"], external_id="ext-1")
    parse = stack.add(stack.site(page()).feed_url, name="Straße")
    paused = stack.fetch(stack.add(stack.site(Reply(status=500)).feed_url, tags=["Land, mostly"]), 4)
    off = stack.create("http://localhost/feed", active=False)
    for query, expected in [
        ({"health_status": "healthy"}, [good, off]),
        ({"health_status": "auto_paused"}, [paused]),
        ({"health_status": "declining"}, []),
        ({"unhealthy": "true"}, [parse, paused]),
        ({"error_category": "parse"}, [parse]),
        ({"tag": "Land, mostly"}, [good, paused]),
        ({"tag": "Land, mostly", "error_category": "network"}, [paused]),
        ({"tag": "Land"}, []),
        ({"q": "tide t"}, [good]),
        ({"q": "STRASSE"}, [parse]),
        ({"q": "ext-1"}, [good]),
        ({"domain": "LocalHost"}, [off]),
        ({"active": "false"}, [off]),
        ({"has_warnings": "true"}, []),
    ]:
        assert ids(stack.listing("/v1/sources", **query)) == ids(expected), query


def test_a_filter_looks_at_2000_sources_a_request_and_then_gives_a_cursor(stack):
    seed_sources(range(2000))
    assert stack.ok("GET", "/v1/sources?tag=rare") == {"data": [], "next_cursor": None}
    rare = seed_sources([2000], tags=("rare",))
    first = stack.ok("GET", "/v1/sources?tag=rare")
    second = stack.ok("GET", "/v1/sources?" + urlencode({"tag": "rare", "cursor": first["next_cursor"]}))
    assert (ids(first["data"] + second["data"]), second["next_cursor"]) == (rare, None)


def test_a_page_of_very_long_rows_is_shorter_than_asked(stack):
    seeded = seed_sources(range(200), tags=tuple(f"{number:02}" + '"' * 198 for number in range(50)))
    assert 0 < len(stack.ok("GET", "/v1/sources?limit=200")["data"]) < 200
    assert ids(stack.listing("/v1/sources")) == sorted(seeded)


def test_logs_come_newest_first_and_are_filtered(stack):
    site = stack.site(rss(entry(1)))
    source, other = stack.add(site.feed_url), stack.add(stack.site(page()).feed_url)
    site.serve(Reply(b"Out of order", 500, {"Server": "ours"}))
    stack.fetch(source, 5)
    entries = stack.listing(f"/v1/sources/{source['id']}/logs", limit=2)
    assert [each["outcome"] for each in entries] == [None, *["failed"] * 3, None, *["failed"] * 2, "fetched"]
    assert (entries[1]["response_body"], entries[1]["response_headers"]["server"]) == ("Out of order", "ours")
    assert stack.logs(source, "notice") == entries[:1]
    assert stack.logs(source, error_category="network") == entries[1:4] + entries[5:7]
    assert stack.listing("/v1/logs", limit=2) == entries[:7] + stack.logs(other)
    assert stack.listing("/v1/logs", error_category="parse") == stack.logs(other)
    assert stack.listing("/v1/logs", kind="notice") == entries[:1]
