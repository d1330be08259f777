"""Requests a source's articles, icons and images. A failure here never affects the source's health."""

from collections.abc import Iterator
from contextlib import contextmanager

from source_monitor.adapters.web.domains import domain_of
from source_monitor.core.context import Context
from source_monitor.core.proxies import proxy_url
from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import FetchConnectionError, UnexpectedResponseError
from source_monitor.domain.fetch_outcomes import Failed
from source_monitor.domain.source import Source
from source_monitor.domain.urls import is_usable, origin_of, with_userinfo_of
from source_monitor.domain.web import Request, Response
from source_monitor.enrichment.rules.image_formats import raster_type
from source_monitor.fetching.rules.classification import refusal_of
from source_monitor.fetching.rules.response_hints import retry_after_seconds
from source_monitor.scheduling.domain_holds import hold_domain_if_asked, wait_for_turn


@contextmanager
def request_page(context: Context, source: Source, url: str) -> Iterator[Response]:
    with _request_politely(
        context, source, url, "text/html, application/xhtml+xml, */*;q=0.5", "max_page_bytes"
    ) as response:
        yield response


def request_image(context: Context, source: Source, url: str) -> tuple[bytes, str]:
    """Returns the image's bytes, and the media type that those bytes show."""
    with _request_politely(context, source, url, "image/*, */*;q=0.5", "max_image_bytes") as response:
        data = response.read()
    if (media_type := raster_type(data)) is None:
        raise UnexpectedResponseError(Cause.NOT_AN_IMAGE, "The answer is not a raster image.")
    return data, media_type


@contextmanager
def _request_politely(context: Context, source: Source, url: str, accept: str, size_limit: str) -> Iterator[Response]:
    """Raises a FetchError for anything but a whole, plain 2xx, and DomainBusyError if the request must wait."""
    if not is_usable(url):
        raise UnexpectedResponseError(Cause.BAD_URL, "The address is not a usable http or https URL.")
    config, domain = source.config, domain_of(url)
    own = origin_of(url) == origin_of(config.feed_url)
    request = Request(
        with_userinfo_of(url, config.feed_url) if own else url,
        {"Accept": accept},
        config.custom_headers if own else {},
        proxy_url=proxy_url(context, config.proxy),
        size_limit=size_limit,
    )
    wait_for_turn(context, domain)
    with context.web.send(request) as response:
        if refusal := refusal_of(response):
            hold_domain_if_asked(
                context, domain, Failed(refusal.failure, retry_after_seconds(response.headers, context.now()))
            )
            raise refusal
        if not response.complete:
            raise FetchConnectionError(Cause.RESET, "The server hung up before the end of its answer.")
        yield response
