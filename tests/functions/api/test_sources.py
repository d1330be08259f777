import pytest

from tests.support.site import Reply, entry, page, rss

URL = "http://127.0.0.1:9/feed"
WRITABLE = {
    "name": "Harbour <b>news</b> 港",
    "website_url": "http://127.0.0.1:9/",
    "tags": ["sea", "Land, mostly"],
    "external_id": "mine-7",
    "active": False,
    "fetch_interval_minutes": 1,
    "max_interval_minutes": 30,
    "adaptive_fetching_enabled": False,
    "auto_scrape": True,
    "download_images": True,
    "items_retention_days": 0,
    "max_items": 10,
}


def test_a_source_keeps_every_writable_field(stack):
    answer = stack.call("POST", "/v1/sources", {"feed_url": URL, **WRITABLE})
    assert answer.status == 201
    assert stack.get(answer.json).items() >= WRITABLE.items()


def test_unset_fields_are_null_and_empty_lists_are_lists(stack):
    source = stack.create(URL)
    assert [source[name] for name in ("name", "last_error", "last_fetched_at", "rolling_success_rate")] == [None] * 4
    assert (source["tags"], source["warnings"], source["health_status"]) == ([], [], "healthy")
    assert source["next_fetch_at"].endswith("Z")


def test_an_edit_changes_only_what_is_sent_and_null_clears(stack):
    source = stack.create(URL, **WRITABLE)
    changes = {"name": None, "tags": ["new"], "max_items": None, "website_url": None}
    assert stack.edit(source, **changes).items() >= (WRITABLE | changes).items()


def test_fetch_now_false_leaves_the_first_fetch_to_the_scheduler(stack):
    site = stack.site(rss())
    stack.add(site.feed_url, fetch_now=False)
    assert not site.hits()
    stack.run()
    assert len(site.hits()) == 1


def test_one_url_is_one_source_however_it_is_spelt(stack):
    first, second = stack.create("http://localhost/feed"), stack.create(URL)
    for answer in (
        stack.call("POST", "/v1/sources", {"feed_url": " feed://LOCALHOST:80/feed#top"}),
        stack.call("PATCH", f"/v1/sources/{second['id']}", {"feed_url": "http://localhost/feed"}),
    ):
        assert (answer.status, answer.json["code"], answer.json["source_id"]) == (409, "duplicate_source", first["id"])


def test_deleting_frees_the_url_but_not_the_id(stack):
    source = stack.create(URL)
    assert stack.call("DELETE", f"/v1/sources/{source['id']}").status == 204
    assert stack.call("GET", f"/v1/sources/{source['id']}").status == 404
    assert stack.create(URL)["id"] != source["id"]


def test_fetch_now_during_a_fetch_is_refused_and_queues_nothing(stack):
    source = stack.create(URL, fetch_now=False)
    stack.context.sources.claim(source["id"], stack.context.new_lease(), stack.context.now())
    answer = stack.call("POST", f"/v1/sources/{source['id']}/fetch")
    assert (answer.status, answer.json["code"]) == (409, "already_fetching")
    assert answer.json["detail"] == "Fetch already in progress"
    assert not stack.aws.queue("fetch").messages()


@pytest.mark.parametrize(("query", "body"), [("?full=true", None), ("", {"full": True})])
def test_full_can_be_asked_for_in_the_query_or_the_body(stack, query, body):
    site = stack.site(rss(headers={"ETag": '"1"'}))
    source = stack.fetch(stack.add(site.feed_url))
    assert stack.call("POST", f"/v1/sources/{source['id']}/fetch{query}", body).status == 202
    stack.drain("fetch")
    assert [request.headers["If-None-Match"] for request in site.hits()] == [None, '"1"', None]


def test_new_headers_are_tried_at_the_next_tick_and_other_edits_fetch_nothing(stack):
    site = stack.site(lambda request: rss() if request.headers["X-Key"] else Reply(status=401))
    source = stack.add(site.feed_url)
    for changes in ({"custom_headers": {"X-Key": "k"}}, {"custom_headers": {"X-Key": "***"}, "name": "Other"}):
        stack.edit(source, **changes)
        stack.run(1)
    assert (len(site.hits()), stack.get(source)["last_error"]) == (2, None)


def test_a_duplicate_is_refused_with_the_name_of_the_source_that_has_the_url(stack):
    stack.create(URL, name="The first", active=False)
    assert "The first" in stack.call("POST", "/v1/sources", {"feed_url": URL}).json["detail"]


def test_a_reset_answers_with_the_healthy_source(stack):
    source = stack.fetch(stack.add(stack.site(Reply(status=500)).feed_url), 4)
    assert source["health_status"] == "auto_paused"
    reset = stack.ok("POST", f"/v1/sources/{source['id']}/health-reset")
    assert (reset["health_status"], reset["auto_paused_until"], reset["fetch_status"]) == ("healthy", None, "queued")


def test_a_check_describes_a_feed_and_stores_nothing(stack):
    check = stack.ok("POST", "/v1/checks", {"url": stack.site(rss(entry(1), entry(2))).feed_url})
    assert (check["ok"], check["error"], check["item_count"], check["title"]) == (True, None, 2, "Test feed")
    assert not stack.aws.rows("SourcesTable") + stack.aws.rows("LogsTable")


def test_a_check_of_a_page_names_its_feeds(stack):
    site = stack.site(page(head="<link rel='alternate' type='application/rss+xml' href='/rss'>"))
    check = stack.ok("POST", "/v1/checks", {"url": site.feed_url})
    assert (check["ok"], check["error"]["cause"], check["feeds"]) == (False, "html_page", [site.url("/rss")])
