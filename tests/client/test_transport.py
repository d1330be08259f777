"""The client against a scripted server, for the answers that only a gateway or a fault gives."""

import json
import socket

import pytest

from source_monitor_cli import client as api
from source_monitor_cli.client import Client, transport
from source_monitor_cli.local.discovery import announced
from tests.support.proxy import Proxy
from tests.support.site import Reply, Site, page, redirect

DROPPED = Reply(raw=True)


def answer(body, status=200, **headers):
    return Reply(json.dumps(body).encode(), status, headers)


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr("tests.support.site._Handler.do_DELETE", lambda self: self.answer(), raising=False)
    with Site() as started:
        yield started


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(transport.time, "sleep", asked.append)
    return asked


def scripted(site, path, *replies):
    rest = iter(replies)
    site.serve(lambda _: next(rest), path)
    return Client(site.base, "secret")


def test_only_a_null_cursor_ends_a_list(site):
    pages = [([], "a"), ([1], "b"), ([], "c"), ([2], None)]
    client = scripted(site, "/v1/sources", *(answer({"data": rows, "next_cursor": after}) for rows, after in pages))
    assert list(client.sources.list()) == [1, 2]
    assert "cursor=c" in site.requests[-1].target


def test_following_waits_only_when_caught_up(site, waits):
    pages = [{"data": [], "next_cursor": str(number), "caught_up": number == 1} for number in range(3)]
    following = scripted(site, "/v1/events", *map(answer, pages)).events.follow(poll_seconds=7)
    assert ([next(following), next(following)], waits) == (pages[:2], [])
    assert (next(following), waits) == (pages[2], [7])


def test_a_read_is_repeated_after_the_wait_that_is_asked_for(site, waits):
    client = scripted(
        site, "/v1/status", DROPPED, answer({}, 503, **{"Retry-After": "3"}), answer({}, 429), answer({"a": 1})
    )
    assert client.status() == {"a": 1}
    assert (len(waits), waits[0]) == (2, 3)


def test_a_read_outlasts_a_throttled_function_and_a_write_is_not_repeated(site, waits):
    throttled = answer({"message": "Internal Server Error"}, 500)
    assert scripted(site, "/v1/status", throttled, throttled, answer({"a": 1})).status() == {"a": 1}
    with pytest.raises(api.UnavailableError):
        scripted(site, "/v1/sources/a/fetch", throttled, answer({})).sources.fetch("a")


def test_retries_end(site, waits):
    with pytest.raises(api.UnavailableError, match="too many requests"):
        scripted(site, "/v1/status", *[answer({"message": "Too Many Requests"}, 429)] * 9).status()
    assert len(site.requests) == 5


@pytest.mark.parametrize(("fault", "error"), [(answer({}, 503), api.UnavailableError), (DROPPED, api.UnreachableError)])
def test_a_creation_is_repeated_only_if_it_was_throttled(site, waits, fault, error):
    with pytest.raises(error):
        scripted(site, "/v1/webhooks", answer({}, 429), fault, answer({})).webhooks.add(site.base)
    assert len(site.requests) == 2


def test_a_deletion_whose_reply_was_lost_is_a_success(site, waits):
    gone = answer({"code": "not_found", "detail": "No such source"}, 404)
    client = scripted(site, "/v1/sources/a", answer({}, 503), gone, answer({}, 429), gone)
    client.sources.remove("a")
    with pytest.raises(api.NotFoundError):
        client.sources.remove("a")


def test_the_token_stays_behind_when_an_image_is_elsewhere(site, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login user password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with Site(Reply(b"image", headers={"Content-Type": "image/png"})) as bucket:
        client = scripted(site, "/v1/sources/a/favicon", redirect(bucket.feed_url, 307))
        assert client.sources.favicon("a") == (b"image", "image/png")
    assert [each.requests[0].headers["Authorization"] for each in (site, bucket)] == ["Bearer secret", None]


def test_no_other_redirect_or_link_is_followed(site):
    opml = b'<opml><body><outline xmlUrl="https://example.com/%d"/></body></opml>'
    with Site() as other:
        with pytest.raises(api.UnreachableError, match="302"):
            scripted(site, "/v1/status", redirect(other.feed_url)).status()
        headers = {"Content-Type": "text/x-opml"}
        first = Reply(opml % 1, headers=headers | {"Link": f'<{other.base}/v1/export?cursor=a>; rel="next"'})
        assert scripted(site, "/v1/export", first, Reply(opml % 2, headers=headers)).export().count(b"xmlUrl") == 2
    assert other.requests == []


def test_loopback_goes_through_no_proxy(site, monkeypatch):
    with Proxy() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        assert scripted(site, "/v1/status", answer({})).status() == {}
    assert proxy.heads == []


def test_another_server_is_named_as_such(site):
    with pytest.raises(api.UnreachableError, match="not as Source Monitor"):
        scripted(site, "/v1/status", page()).status()


def test_a_silent_server_is_given_up():
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(api.UnreachableError, match="in time"):
        Client(f"http://127.0.0.1:{silent.getsockname()[1]}", "secret", timeout=0.05).status()


def test_waiting_can_be_bounded(site):
    with pytest.raises(api.WaitTimeoutError):
        scripted(site, "/v1/jobs/a", answer({"status": "running"})).jobs.wait("a", timeout=0)


def test_local_modes_token_goes_to_local_mode_only(site):
    with announced(site.base, "local"):
        site.serve(answer({}), "/v1/status")
        Client().status()
        with pytest.raises(api.ConfigurationError, match="SOURCE_MONITOR_API_TOKEN"):
            Client("https://example.com")
    assert site.requests[0].headers["Authorization"] == "Bearer local"


@pytest.mark.parametrize(
    "typed", ["https://example.com/", " HTTPS://example.com/v1/\n", "https://example.com/#token=a"]
)
def test_the_url_is_taken_as_it_is_pasted(typed):
    assert Client(typed, "secret\n").url == "https://example.com"


@pytest.mark.parametrize(
    "typed", ["example.com", "http://", "http://[", "http://a:b", "http://u:p@a", "http://a/?b", "http://a b"]
)
def test_a_malformed_url_names_its_variable(typed, monkeypatch):
    monkeypatch.setenv("SOURCE_MONITOR_URL", typed)
    with pytest.raises(api.ConfigurationError, match="SOURCE_MONITOR_URL must"):
        Client(token="secret")
