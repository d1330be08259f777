"""Reads a response as a feed, or says why it is none. Threads take turns here, which bounds a worker's memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from source_monitor.core.time_left import TimeLeft
from source_monitor.domain.causes import Cause
from source_monitor.domain.document import Document
from source_monitor.domain.errors import FetchError
from source_monitor.domain.footprints import footprint_of_entry
from source_monitor.domain.settings import Settings
from source_monitor.domain.web import Response
from source_monitor.fetching.rules.block_pages import block_of
from source_monitor.fetching.rules.classification import not_a_feed, refusal_of
from source_monitor.formats.feeds.reader import FEED_PROBE_BYTES, is_feed, read_feed_from
from source_monitor.formats.html.page import read_page

_PAGE_BYTES = 1024 * 1024
_LARGE_BYTES = 1024 * 1024
_LARGE_FOOTPRINT = 3 * 1024 * 1024
# Sanitising one entry's HTML can take tens of bytes for each of its characters.
_LARGE_HTML_CHARACTERS = 100_000
_PARSE_SECONDS_PER_MB = 1.5
_FINISHING_SECONDS = 10
_parsing = threading.Lock()
_holding_a_large_document = threading.Lock()


@contextmanager
def open_document(
    response: Response, settings: Settings, time_left: TimeLeft, encoding: str | None = None
) -> Iterator[Document]:
    """Raises the FetchError that fits anything but a feed. Memory holds one large document at a time."""
    if not looks_like_a_feed(response, encoding):
        raise refusal_of(response) or _why_no_feed(response)
    size = response.body.seek(0, 2)

    def read(*, even_if_large: bool) -> Document | None:
        with _parsing:
            time_left.require(_FINISHING_SECONDS + _PARSE_SECONDS_PER_MB * size / 2**20)
            document = _parse(response, settings, encoding)
            if not even_if_large and _is_large(document):
                return None
        return document if response.complete else replace(document, cut_short=True)

    if size <= _LARGE_BYTES and (small := read(even_if_large=False)):
        yield small
        return
    # A small body that turned out large is read again, so that it takes no memory while it waits.
    with _holding_a_large_document:
        large = read(even_if_large=True)
        assert large
        yield large


def advertised_feeds(response: Response) -> tuple[str, ...]:
    return read_page(response.read(_PAGE_BYTES), response.content_type, response.url).feeds


def looks_like_a_feed(response: Response, encoding: str | None = None) -> bool:
    return response.is_success and is_feed(response.read(FEED_PROBE_BYTES), response.content_type, encoding)


def _is_large(document: Document) -> bool:
    texts = (html or "" for entry in document.entries for html in (entry.content_html, entry.summary_html))
    has_long_html = any(len(html) > _LARGE_HTML_CHARACTERS for html in texts)
    return has_long_html or sum(map(footprint_of_entry, document.entries)) > _LARGE_FOOTPRINT


def _why_no_feed(response: Response) -> FetchError:
    page = read_page(response.read(_PAGE_BYTES), response.content_type, response.url)
    return not_a_feed(response, page.feeds, page.refresh_url)


def _parse(response: Response, settings: Settings, encoding: str | None) -> Document:
    try:
        return read_feed_from(response.read, response.content_type, response.url, settings.max_entries, encoding)
    except FetchError as error:
        error.http_status = response.status
        # Only reading it tells a JSON Feed from other JSON, which may be a block page.
        raise (error.cause is Cause.NOT_A_FEED and block_of(response)) or error from None
