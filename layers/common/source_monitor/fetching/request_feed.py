"""Requests a feed, and tries again lightly if Cloudflare blocks the request."""

from collections.abc import Mapping
from dataclasses import replace

from source_monitor.adapters.web.client import WebClient
from source_monitor.domain.errors import Blocker, FetchError
from source_monitor.domain.settings import Settings
from source_monitor.domain.source import SourceConfig
from source_monitor.domain.web import Request, Response
from source_monitor.fetching.read_response import looks_like_a_feed
from source_monitor.fetching.rules.block_pages import block_of

_LIGHT_RETRIES: tuple[dict[str, str], ...] = (
    {},
    {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"},
    {
        "User-Agent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
        "Chrome/140.0.0.0 Safari/537.36"
    },
)


def request_feed(
    web: WebClient, settings: Settings, config: SourceConfig, proxy_url: str | None, validators: Mapping[str, str]
) -> Response:
    request = Request(config.feed_url, validators, config.custom_headers, proxy_url=proxy_url)
    with web.visit(source_seconds=config.timeout_seconds) as visit:
        response = visit.send(request)
        for headers in _LIGHT_RETRIES if settings.blocked_retry_enabled else ():
            if not _worth_a_light_retry(response, config.encoding):
                break
            try:
                retried = visit.send(
                    replace(request, headers={**request.headers, "Cache-Control": "no-cache", **headers})
                )
            except FetchError:
                break
            response.body.close()
            response = retried
    return response


def _worth_a_light_retry(response: Response, encoding: str | None) -> bool:
    block = None if response.status == 304 or "retry-after" in response.headers else block_of(response)
    return block is not None and block.blocked_by is Blocker.CLOUDFLARE and not looks_like_a_feed(response, encoding)
