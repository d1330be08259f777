"""Builds the headers of one hop (a request, or a redirect of it), and tidies the headers of its response."""

import re
import urllib.request
from base64 import b64encode
from collections.abc import Mapping
from http.cookiejar import CookieJar
from urllib.parse import unquote_to_bytes, urlsplit

from requests.structures import CaseInsensitiveDict
from urllib3 import HTTPResponse

from source_monitor.adapters.web.bodies import ACCEPT_ENCODING
from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import UnexpectedResponseError
from source_monitor.domain.urls import origin_of
from source_monitor.domain.web import USER_AGENT, Request

_DEFAULTS = {
    "User-Agent": USER_AGENT,
    # Some servers answer 406 for a feed unless HTML is named.
    "Accept": "application/rss+xml, application/atom+xml, application/feed+json, application/rdf+xml, "
    "application/xml;q=0.9, text/xml;q=0.9, application/json;q=0.8, text/html;q=0.6, */*;q=0.5",
}
# The client must be able to read the response, so a caller cannot override these headers.
_FIXED = {"Accept-Encoding": ACCEPT_ENCODING, "Connection": "close"}
_FRAMING = frozenset({"content-length", "transfer-encoding"})
# A server repeats these headers only by mistake. Joining the values would spoil them, so the first is kept.
_SINGLE_VALUED = frozenset(
    {"age", "content-type", "date", "etag", "expires", "last-modified", "location", "retry-after"}
)
_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_BREAKS = re.compile("[\r\n\0]")


def outgoing(request: Request, url: str, cookies: CookieJar) -> dict[str, bytes]:
    """Returns the headers to send to `url`. Credentials go only to the origin of the request's own URL."""
    headers = CaseInsensitiveDict({**_DEFAULTS})
    headers.update(request.headers)
    if origin_of(url) == origin_of(request.url):
        headers.update(basic_credentials("Authorization", request.url))
        headers.update(request.secret_headers)
    headers.update(_FIXED)
    if not all(map(_NAME.fullmatch, headers)):
        raise UnexpectedResponseError(Cause.CLIENT_ERROR, "A custom header has a name that HTTP does not allow.")
    if len(cookies) and (earned := _cookies_for(url, cookies)):
        headers["Cookie"] = _merged_cookies(headers.get("Cookie", ""), earned)
    return {name: _wire_value(value) for name, value in headers.items() if name.lower() not in _FRAMING}


def incoming(answer: HTTPResponse) -> Mapping[str, str]:
    headers = {name.lower(): value for name, value in answer.headers.itermerged()}
    headers |= {name: answer.headers.getlist(name)[0] for name in _SINGLE_VALUED.intersection(headers)}
    return {name: value.strip(" \t") for name, value in headers.items()}


def keep_cookies(answer: HTTPResponse, url: str, cookies: CookieJar) -> None:
    if "set-cookie" in answer.headers:
        cookies.extract_cookies(answer, urllib.request.Request(url))  # type: ignore[arg-type]


def _cookies_for(url: str, cookies: CookieJar) -> str | None:
    carrier = urllib.request.Request(url)
    cookies.add_cookie_header(carrier)
    return carrier.get_header("Cookie")


def _merged_cookies(custom: str, earned: str) -> str:
    """A cookie that the server has just set replaces the custom one of that name."""
    renewed = {pair.partition("=")[0] for pair in earned.split("; ")}
    pairs = filter(None, (pair.strip(" ") for pair in custom.split(";")))
    return "; ".join([*(pair for pair in pairs if pair.partition("=")[0] not in renewed), earned])


def basic_credentials(header: str, url: str) -> dict[str, str]:
    """Returns `header` with the URL's user and password as Basic credentials, or nothing if the URL has none."""
    parts = urlsplit(url)
    if not parts.username and not parts.password:
        return {}
    credentials = f"{parts.username}:{parts.password or ''}".encode(errors="replace")
    return {header: "Basic " + b64encode(unquote_to_bytes(credentials)).decode()}


def _wire_value(value: str) -> bytes:
    """Encodes as Latin-1, which restores the bytes that a server sent.

    Text outside Latin-1 can only have come from a person, and is sent as UTF-8.
    """
    line = _BREAKS.sub(" ", value).strip(" \t")
    return line.encode("latin-1" if line.isascii() or max(line) <= "\xff" else "utf-8", errors="replace")
