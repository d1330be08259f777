"""Requests a stored source's feed, with its validators, headers and proxy."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from source_monitor.core.context import Context
from source_monitor.core.proxies import proxy_url
from source_monitor.domain.errors import FetchError
from source_monitor.domain.fetch_outcomes import Failed
from source_monitor.domain.source import Source
from source_monitor.domain.web import Response
from source_monitor.fetching.request_feed import request_feed
from source_monitor.fetching.rules.validators import conditional_headers


@dataclass(frozen=True)
class Answer:
    # Failed if no HTTP response came.
    response: Response | Failed
    # How long the site kept us waiting.
    seconds: float
    # The request carried validators.
    conditional: bool = False


@contextmanager
def request_source(context: Context, source: Source) -> Iterator[Answer]:
    """The response's body can be read until the block ends."""
    config, validators = source.config, conditional_headers(source, context.now(), context.settings)
    started = time.monotonic()
    try:
        response = request_feed(context.web, context.settings, config, proxy_url(context, config.proxy), validators)
    except FetchError as error:
        yield Answer(Failed(error.failure), time.monotonic() - started)
    else:
        with response:
            yield Answer(response, time.monotonic() - started, conditional=bool(validators))
