"""Answers whose status or content type hides what is really the matter."""

import gzip

import pytest

from tests.support.site import Reply, entry, page, rss


def error_of(stack, reply):
    return stack.add(stack.site(reply).feed_url)["last_error"]


def test_a_server_that_insists_on_html_is_offered_it_last(stack):
    site = stack.site(lambda request: rss(entry(1)) if "text/html" in request.headers["Accept"] else Reply(status=406))
    assert stack.add(site.feed_url)["last_error"] is None
    assert site.hits()[0].headers["Accept"].endswith("text/html;q=0.6, */*;q=0.5")


def test_a_403_with_retry_after_is_a_rate_limit(stack):
    error = error_of(stack, Reply(status=403, headers={"Retry-After": "60"}))
    assert (error["cause"], "DOMAIN_OVERRIDES" in error["advice"]) == ("rate_limited", True)
    assert error_of(stack, Reply(status=403))["cause"] == "forbidden"


def test_gzip_with_no_header_is_named(stack):
    error = error_of(stack, Reply(gzip.compress(rss(entry(1)).body)))
    assert (error["cause"], "gzip" in error["message"]) == ("undeclared_compression", True)


@pytest.mark.parametrize("content", ["0; url=/new?a=1&amp;b", "5;URL='/new?a=1&b'", "0, /new?a=1&b"])
def test_a_meta_refresh_is_named_with_its_target(stack, content):
    site = stack.site(page(f'<META HTTP-EQUIV="Refresh" content="{content}"><p>Redirecting'))
    error = stack.add(site.feed_url)["last_error"]
    assert (error["cause"], site.url("/new?a=1&b") in error["message"]) == ("meta_refresh", True)


@pytest.mark.parametrize(("content", "words"), [("300", 1), ("0; url=javascript:go()", 1), ("300; url=/", 100)])
def test_a_page_that_only_reloads_itself_is_a_page(stack, content, words):
    assert (
        error_of(stack, page(f'<meta http-equiv="refresh" content="{content}">{"news " * words}'))["cause"]
        == "html_page"
    )
