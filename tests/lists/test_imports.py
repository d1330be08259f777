"""Nothing here drains the fetch queue, so the sample lists' addresses are never requested."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from source_monitor.lists import export
from tests.support.fleet import seed_sources
from tests.support.jobs import work
from tests.support.site import Reply, page, redirect, rss
from tests.support.stack import running_stack

CASES = sorted((Path(__file__).parents[1] / "cases" / "opml").glob("*.opml"))


def start(stack, body, query="", content_type="application/octet-stream"):
    data = body if isinstance(body, bytes) else "\n".join(body).encode()
    return f"/v1/imports/{stack.ok('POST', f'/v1/imports?{query}', data, content_type=content_type)['id']}"


def imported(stack, *given):
    path = start(stack, *given)
    work(stack)
    assert stack.ok("GET", path)["status"] == "done"
    return stack.listing(f"{path}/rows")


def results(rows):
    return [row["result"] for row in rows]


def urls(count):
    return [f"http://127.0.0.1:9/{number}" for number in range(count)]


def by_url(stack, field):
    return {source["feed_url"]: source[field] for source in stack.listing("/v1/sources")}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_lists_as_readers_export_them(stack, case):
    expected, rows = json.loads(case.with_suffix(".json").read_text()), imported(stack, case.read_bytes())
    tags = {url: sorted(tags) for url, tags in by_url(stack, "tags").items()}
    assert sorted(tags) == sorted(expected["feed_urls"])
    assert tags.items() >= expected.get("tags", {}).items()
    assert results(rows).count("rejected") == expected.get("rejected", 0)
    assert all(row["detail"] for row in rows if row["result"] != "created")


@pytest.mark.parametrize("content_type", ["application/octet-stream", "text/x-opml"])
def test_a_declared_encoding_is_obeyed(stack, content_type):
    for url, encoding in zip(urls(3), ["ISO-8859-1", "UTF-16", "UTF-8"], strict=True):
        body = f"<outline text='Café'><outline xmlUrl='{url}'/></outline>"
        document = f"<?xml version='1.0' encoding='{encoding}'?><opml><body>{body}</body></opml>"
        assert imported(stack, document.encode(encoding), "", content_type)[0]["tags"] == ["Café"]


def test_every_line_of_a_plain_list_gets_a_result_and_a_bad_one_stops_nothing(stack):
    known, new, last = urls(3)
    source = stack.create(known)
    rows = imported(stack, ["My feeds", "", known, new, "gopher://127.0.0.1/", f" {new}\r", "# later", last])
    assert results(rows) == ["duplicate", "created", "rejected", "duplicate", "created"]
    assert (rows[0]["source_id"], rows[1]["source_id"]) == (source["id"], by_url(stack, "id")[new])
    assert "must start with http" in rows[2]["detail"]


def test_a_dry_run_foretells_the_results_and_stores_and_requests_nothing(stack):
    site = stack.site(rss())
    stack.create(site.url("/known"), active=False)
    lines = [site.feed_url, site.url("/known"), site.feed_url, "ftp://127.0.0.1/"]
    foretold = imported(stack, lines, "dry_run=true")
    stack.run()
    assert (len(stack.listing("/v1/sources")), site.requests) == (1, [])
    assert results(foretold) == results(imported(stack, lines)) == ["created", "duplicate", "duplicate", "rejected"]


def test_a_long_list_shows_progress_and_spreads_its_first_fetches(stack, hamper):
    hamper(stack)
    path = start(stack, [*urls(210), "ftp://127.0.0.1/"])
    assert stack.ok("GET", path).items() >= {"status": "running", "total": 211, "processed": 0}.items()
    assert stack.listing(f"{path}/rows") == []
    stack.drain("maintenance")
    due = sorted(datetime.fromisoformat(at).timestamp() for at in by_url(stack, "next_fetch_at").values())
    assert due[199] - due[0] == pytest.approx(20, abs=1)
    assert stack.ok("GET", path)["processed"] == len(due) + (len(due) > 200)
    work(stack)
    assert stack.ok("GET", path).items() >= {"status": "done", "created": 210, "duplicate": 0, "rejected": 1}.items()
    assert sorted(by_url(stack, "id")) == sorted(urls(210))
    assert [row["number"] for row in stack.listing(f"{path}/rows", limit=90)] == list(range(1, 212))
    assert [row["number"] for row in stack.listing(f"{path}/rows", result="rejected")] == [211]


def test_a_health_check_creates_only_the_feeds_that_work(stack, hamper):
    hamper(stack)
    good, bad, known = stack.site(rss()), stack.site(page()), stack.site(rss())
    stack.create(known.feed_url, active=False)
    lines = [site.feed_url for site in (good, bad, known)]
    for query, sources in (("health_check=true&dry_run=true", [known]), ("health_check=true", [good, known])):
        rows = imported(stack, lines, query)
        assert results(rows) == ["created", "rejected", "duplicate"]
        assert set(by_url(stack, "id")) == {site.feed_url for site in sources}
    assert "web page" in rows[1]["detail"]
    assert not known.requests


def test_a_health_check_keeps_to_a_domains_budget():
    with running_stack(domain_fetches_per_minute=1) as stack:
        site = stack.site(routes={f"/{number}": rss() for number in range(3)})
        path = start(stack, [site.url(f"/{number}") for number in range(3)], "health_check=true")
        for minute in range(3):
            work(stack, 61)
            assert len(site.requests) == minute + 1
        assert stack.ok("GET", path).items() >= {"status": "done", "created": 3}.items()


@pytest.mark.parametrize(("held_seconds", "result", "requests"), [(110, "created", 1), (130, "rejected", 0)])
def test_a_health_check_sits_out_a_short_hold_and_never_creates_a_feed_untried(stack, held_seconds, result, requests):
    site = stack.site(rss(), routes={"/busy": Reply(status=429, headers={"Retry-After": str(held_seconds)})})
    assert results(imported(stack, [site.url("/busy")], "health_check=true")) == ["rejected"]
    path = start(stack, [site.feed_url], "health_check=true")
    work(stack)
    assert not site.hits()
    work(stack, held_seconds)
    assert (results(stack.listing(f"{path}/rows")), len(site.hits())) == ([result], requests)


def test_export_then_import_gives_the_same_sources_and_tags(stack):
    tag_lists = [[], ["Sea & <sky>"], ["a/b", "c,d", '"e"', "100%25"], ["港", "🌊"], ["b", "a"]]
    for number, tags in enumerate(tag_lists):
        stack.create(f"http://127.0.0.1:9/?n={number}&copy=1", tags=tags, name=f"<{number}> & 'co'" if tags else None)
    before, answer = [by_url(stack, "tags"), by_url(stack, "name")], stack.call("GET", "/v1/export")
    assert "link" not in answer.headers
    stack.ok("POST", "/v1/sources/bulk", {"action": "delete", "all": True})
    work(stack)
    assert results(imported(stack, answer.body)) == ["created"] * len(tag_lists)
    assert [by_url(stack, "tags"), by_url(stack, "name")] == before


@pytest.mark.parametrize(
    ("limits", "sizes"), [({"SOURCES_PER_PART": 20, "_SOURCES_PER_READ": 10}, [20, 20, 5]), ({}, [22, 23])]
)
def test_an_export_past_its_count_or_size_comes_in_parts_chained_by_links(stack, monkeypatch, limits, sizes):
    for name, limit in (limits or {"MAX_IMPORT_BYTES": 3500}).items():
        monkeypatch.setattr(export, name, limit)
    seed_sources(range(45))
    path, parts = "/v1/export", []
    while path:
        answer = stack.call("GET", path)
        parts.append([row["feed_url"] for row in imported(stack, answer.body, "dry_run=true")])
        path = answer.headers.get("link", "").removeprefix("<http://127.0.0.1").removesuffix('>; rel="next"')
    assert [len(part) for part in parts] == sizes
    assert sorted(url for part in parts for url in part) == sorted(urls(45))


def test_a_rejected_row_shows_its_line_and_text(stack):
    rows = imported(stack, ["Mine", "", urls(1)[0], "Sea: htp://me:a/b@127.0.0.1/", "http://127.0.0.1:9/?token=***"])
    assert [(row["line"], row["text"], row["result"]) for row in rows] == [
        (3, None, "created"),
        (4, "Sea: htp://me:***@127.0.0.1/", "rejected"),
        (5, "http://127.0.0.1:9/?token=***", "rejected"),
    ]


def test_another_readers_settings_reach_the_source_and_the_rest_is_reported(stack):
    attributes = 'frss:ttl="-900" frss:CURLOPT_COOKIE="a=hidden" frss:priority="important"'
    (row,) = imported(stack, f'<opml><body><outline xmlUrl="{urls(1)[0]}" {attributes}/></body></opml>'.encode())
    config = stack.context.sources.get(row["source_id"]).config
    assert (config.active, config.fetch_interval_minutes, config.custom_headers) == (False, 15, {"Cookie": "a=hidden"})
    assert row["settings"]["custom_headers"] == {"Cookie": "***"}
    (run,) = stack.listing("/v1/imports")
    assert run["notes"] == {"The setting frss:priority has no counterpart here, and was left out": 1}


def test_an_existing_source_gets_tags_only_on_request(stack):
    known, new = urls(2)
    source, sheet = stack.create(known, tags=["own", "sea"]), ["URL;Tags", f"{known};sea", f"{new};"]
    row, _ = imported(stack, sheet, "tag=a,b")
    assert (row["tags"], row["missing_tags"], "not added: a, b" in row["detail"]) == (["sea"], ["a", "b"], True)
    row, _ = imported(stack, sheet, "tag=a&tag=b&add_tags=true&dry_run=true")
    assert (row["added_tags"], stack.get(source)["tags"]) == (["a", "b"], ["own", "sea"])
    imported(stack, sheet, "tag=a,b&add_tags=true&name=ours.csv")
    assert by_url(stack, "tags") == {known: ["own", "sea", "a", "b"], new: ["a", "b"]}
    past = stack.listing("/v1/imports", limit=2)
    assert [(run["name"], run["lacking_tags"], run["tagged"], run["processed"]) for run in past] == [
        ("ours.csv", 0, 1, 2),
        (None, 0, 1, 2),
        (None, 1, 0, 2),
    ]


def test_a_feed_that_has_moved_is_not_added_again_under_an_old_address(stack):
    site = stack.site(redirect("/second", 301), routes={"/second": rss(), "/third": rss()})
    source = stack.fetch(stack.add(site.feed_url), 2)
    site.serve(redirect("/third", 301), "/second")
    assert stack.fetch(source, 3)["feed_url"] == site.url("/third")
    for query in ("dry_run=true", ""):
        rows = imported(stack, [site.feed_url, site.url("/second")], query)
        assert [(row["source_id"], "moved to" in row["detail"]) for row in rows] == [(source["id"], True)] * 2
    assert stack.call("POST", "/v1/sources", {"feed_url": site.feed_url}).json["source_id"] == source["id"]
    stack.edit(source, feed_url=site.url("/another-feed"))
    assert results(imported(stack, [site.feed_url])) == ["created"]


def test_an_export_keeps_the_inactive_state_and_says_what_it_leaves_out(stack):
    source = stack.add(stack.site(rss(title="Tides")).feed_url.replace("//", "//me:hidden@"))
    stack.edit(source, active=False)
    exported = stack.call("GET", "/v1/export").body
    stack.ok("DELETE", f"/v1/sources/{source['id']}")
    (row,) = imported(stack, exported)
    again = stack.get({"id": row["source_id"]})
    assert (b'text="Tides"' in exported, again["name"], again["active"]) == (True, None, False)
    assert row["notes"] == ["The export left out the feed's password"]
