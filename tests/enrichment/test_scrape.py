import threading
from itertools import pairwise

import pytest

from source_monitor.domain.times import DAY, MINUTE, rfc3339
from source_monitor_cli.local.aws.queue import Message
from source_monitor_cli.local.event_sources import sqs_event
from tests.support.jobs import job_of, work
from tests.support.site import Reply, entry, page, rss
from tests.support.stack import running_stack


def article(words=120, extra=""):
    text = " ".join(f"word{number}" for number in range(words))
    return page(f"<nav><a href='/'>Subscribe today</a></nav><article><p>{text}{extra}</p></article>")


def source_linking(stack, pages, auto_scrape=True):
    site = stack.site(routes={f"/{number}": each for number, each in enumerate(pages)})
    site.serve(rss(*(entry(number, link=site.url(f"/{number}")) for number in range(len(pages)))))
    return site, stack.add(site.feed_url, auto_scrape=auto_scrape)


def statuses(stack, source):
    return [item["scrape_status"] for item in stack.items(source)]


def scrape(stack, item):
    return stack.call("POST", f"/v1/sources/{item['source_id']}/items/{item['id']}/scrape")


def test_a_new_items_article_is_extracted_sanitised_and_announced_once(stack, hamper):
    hamper(stack)
    extra = " See <a href='javascript:x()'>this</a> and <a href='/more' onclick='x()'>that</a>.<script>x()</script>"
    site, source = source_linking(stack, [article(extra=extra)])
    assert statuses(stack, source) == ["pending"]
    work(stack)
    item = stack.item(stack.items(source)[0])
    assert (item["scrape_status"], item["content"]) == ("success", "Text of entry 0.")
    assert "word119" in item["scraped_text"]
    assert "Subscribe" not in item["scraped_text"]
    assert f'href="{site.url("/more")}"' in item["scraped_html"]
    assert "x()" not in item["scraped_html"]
    assert len(stack.events("item.scraped")) == 1


def test_under_100_words_is_partial(stack):
    _, source = source_linking(stack, [article(100), article(99), page(f"<p>{'港口新闻' * 60}</p>")])
    work(stack)
    assert statuses(stack, source) == ["success", "partial", "success"]


@pytest.mark.parametrize(
    ("reply", "cause", "tries"),
    [
        (Reply(status=404), "not_found", 1),
        (page(title="Just a moment..."), "challenge", 1),
        (Reply(b"%PDF", headers={"Content-Type": "application/pdf"}), "not_an_article", 1),
        (page("<img src='/photo.png'>"), "not_an_article", 1),
        (Reply(status=503), "server_error", 4),
    ],
)
def test_a_failure_is_logged_retried_only_if_it_may_pass_and_leaves_health_alone(stack, reply, cause, tries):
    site, source = source_linking(stack, [reply])
    for _ in range(6):
        work(stack, DAY)
    logs = stack.logs(source, "scrape")
    assert (statuses(stack, source), len(site.hits("/0"))) == (["failed"], tries)
    assert [(log["error"]["cause"], log["item_id"]) for log in logs] == [(cause, stack.items(source)[0]["id"])] * tries
    assert stack.get(source) == source | {"fetch_status": "queued"}


def test_a_dead_link_is_explained_on_its_item_and_in_the_log_until_a_scrape_works(stack):
    site, source = source_linking(stack, [Reply(status=404)])
    work(stack)
    (item,), (log,) = stack.items(source), stack.logs(source, "scrape")
    error = stack.item(item)["scrape_error"]
    assert (log["error"], log["message"]) == (error, f"Could not scrape “Entry 0”: {error['message']}")
    assert "The item's link is dead" in error["advice"]
    site.serve(article(), "/0")
    scrape(stack, item)
    work(stack)
    assert stack.item(item)["scrape_error"] is None
    assert stack.logs(source, "scrape")[0]["message"] == "Scraped 120 words of “Entry 0”"


def test_a_scraped_article_keeps_inline_code_and_the_numbers_of_its_lists(stack):
    steps = "<ol start='4'><li>Tie the <b>bow</b> line</li><li>Cast off</li></ol>"
    _, source = source_linking(
        stack, [article(extra=f" Run <code>a &lt; b</code>.</p><pre><code>c\n d</code></pre>{steps}<p>")]
    )
    work(stack)
    html = stack.item(stack.items(source)[0])["scraped_html"]
    for markup in ("Run <code>a &lt; b</code>.</p>", "<pre><code>c\n d</code></pre>", '<ol start="4">'):
        assert markup in html


def test_a_retry_waits_and_holds_up_no_other_item(stack):
    site, source = source_linking(stack, [Reply(status=503), article()])
    work(stack)
    site.serve(article(), "/0")
    work(stack, MINUTE)
    assert statuses(stack, source) == ["failed", "success"]
    work(stack, MINUTE)
    assert statuses(stack, source) == ["success", "success"]


def test_a_late_retry_that_fails_does_not_undo_a_scrape_on_request(stack):
    site, source = source_linking(stack, [Reply(status=503)])
    work(stack)
    site.serve(article(), "/0")
    scrape(stack, stack.items(source)[0])
    work(stack)
    site.serve(Reply(status=503), "/0")
    for _ in range(2):
        work(stack, DAY)
    assert (statuses(stack, source), len(site.hits("/0"))) == (["success"], 3)


def test_one_item_or_all_that_lack_an_article_are_scraped_on_request(stack, hamper):
    hamper(stack)
    site, source = source_linking(stack, [article()] * 3, auto_scrape=False)
    assert scrape(stack, stack.items(source)[1]).status == 202
    work(stack)
    assert statuses(stack, source) == [None, "success", None]
    stack.ok("POST", f"/v1/sources/{source['id']}/scrape")
    work(stack)
    assert statuses(stack, source) == ["success"] * 3
    assert [len(site.hits(f"/{number}")) for number in range(3)] == [1, 1, 1]
    assert job_of(stack, source, "scrape_backlog")["counts"] == {"queued": 2}


def test_an_item_with_no_link_cannot_be_scraped(stack):
    (item,) = stack.items(stack.add(stack.site(rss(entry(1, link=""))).feed_url, auto_scrape=True))
    assert (item["scrape_status"], scrape(stack, item).status) == (None, 409)


def test_of_a_backfill_only_the_newest_25_are_scraped_but_all_news_is(stack):
    def entries(hours):
        return [entry(n, link=site.url(f"/{n}"), published=rfc3339(started - n * 3600)) for n in reversed(hours)]

    site, started = stack.site(), stack.clock()
    site.serve(rss(*entries(range(30, 60))))
    source = stack.add(site.feed_url, auto_scrape=True)
    site.serve(rss(*entries(range(60))))
    stack.fetch(source)
    assert statuses(stack, source) == ["pending"] * 55 + [None] * 5


@pytest.mark.parametrize("limit", [1, 3])
def test_the_limit_counts_running_scrapes_and_the_queued_ones_wait(limit):
    running, most, together = [], [], threading.Barrier(limit, timeout=10)

    def counting(request):
        running.append(request)
        together.wait()
        site.closing.wait(0.02)
        most.append(len(running))
        running.remove(request)
        return article()

    with running_stack(scrape_max_running_per_source=limit) as stack:
        site, source = source_linking(stack, [counting] * 6, auto_scrape=False)
        assert [scrape(stack, item).status for item in stack.items(source)] == [202] * 6
        queue = stack.aws.queue("scrape")
        stack.aws.functions["scrape"].invoke(sqs_event(queue.arn, [Message(each.body) for each in queue.purge()]))
        assert (max(most), statuses(stack, source)) == (limit, ["success"] * 6)


def test_scrapes_keep_to_the_domains_budget():
    times = []
    with running_stack(domain_fetches_per_minute=12) as stack:
        source_linking(stack, [lambda _: (times.append(stack.clock()), page())[1]] * 4)
        work(stack)
    assert [round(later - earlier) for earlier, later in pairwise(times)] == [5, 5, 5]


def test_after_a_429_the_domain_is_left_alone_for_as_long_as_it_asks(stack):
    site, source = source_linking(stack, [Reply(status=429, headers={"Retry-After": "1800"})] * 3)
    work(stack)
    site.routes |= {f"/{number}": article() for number in range(3)}
    work(stack, 1790)
    assert len(site.requests) == 2
    work(stack, 20)
    assert statuses(stack, source) == ["success"] * 3
