"""Reads a response as a feed, or says why it is none. Threads take turns here, which bounds a worker's memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from source_monitor.core.time_left import TimeLeft
from source_monitor.domain.causes import Cause
from source_monitor.domain.document import Document
from source_monitor.domain.errors import FetchError
from source_monitor.domain.settings import Settings
from source_monitor.domain.web import Response
from source_monitor.fetching.rules.block_pages import block_of
from source_monitor.fetching.rules.classification import not_a_feed, refusal_of
from source_monitor.formats.feeds.reader import FEED_PROBE_BYTES, is_feed, read_feed_from
from source_monitor.formats.html.page import read_page

_PAGE_BYTES = 1024 * 1024
_LARGE_BYTES = 1024 * 1024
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
    with _holding_a_large_document if size > _LARGE_BYTES else nullcontext():
        with _parsing:
            time_left.require(_FINISHING_SECONDS + _PARSE_SECONDS_PER_MB * size / 2**20)
            document = _parse(response, settings, encoding)
        yield document if response.complete else replace(document, cut_short=True)


def advertised_feeds(response: Response) -> tuple[str, ...]:
    return read_page(response.read(_PAGE_BYTES), response.content_type, response.url).feeds


def looks_like_a_feed(response: Response, encoding: str | None = None) -> bool:
    return response.is_success and is_feed(response.read(FEED_PROBE_BYTES), response.content_type, encoding)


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
