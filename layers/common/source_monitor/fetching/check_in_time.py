"""Checks a URL for a caller who cannot wait, as API Gateway cannot: there is a verdict before the time is up."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from source_monitor.adapters.web.client import WebClient
from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import FetchTimeoutError
from source_monitor.domain.settings import Settings
from source_monitor.domain.source import SourceConfig
from source_monitor.fetching.check_url import Verdict, check_url


def check_in_time(
    web: WebClient,
    settings: Settings,
    config: SourceConfig,
    proxy_url: str | None,
    *,
    request_seconds: int,
    total_seconds: float,
) -> Verdict:
    started = time.monotonic()
    is_shortened = (config.timeout_seconds or settings.fetch_timeout_seconds) > request_seconds
    if is_shortened:
        config = replace(config, timeout_seconds=request_seconds)
    # Reading a document cannot be interrupted, so one that takes too long is left to end in its thread.
    pool = ThreadPoolExecutor(1)
    try:
        verdict = pool.submit(check_url, web, settings, config, proxy_url).result(total_seconds)
    except TimeoutError:
        return _gave_up(f"The answer could not be fetched and read within the {total_seconds:.0f} s", started)
    finally:
        pool.shutdown(wait=False)
    if is_shortened and verdict.failure and verdict.failure.cause is Cause.DEADLINE:
        return _gave_up(f"The server did not finish its answer within the {request_seconds} s", started)
    return verdict


def _gave_up(what_happened: str, started: float) -> Verdict:
    error = FetchTimeoutError(Cause.DEADLINE, f"{what_happened} that a check allows. A source has longer.")
    return Verdict(round(1000 * (time.monotonic() - started)), error.failure)
