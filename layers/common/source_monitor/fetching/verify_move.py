"""A podcast can say that it has moved. The source follows only if the new address proves to be a feed."""

from dataclasses import replace

from source_monitor.core.context import Context
from source_monitor.core.proxies import proxy_url
from source_monitor.core.time_left import TimeLeft
from source_monitor.domain.fetch_outcomes import Outcome, Succeeded
from source_monitor.domain.source import Source
from source_monitor.fetching.check_url import check_url
from source_monitor.sources.rules.moves import allowed_new_url

_FINISHING_SECONDS = 30


def with_verified_move(context: Context, source: Source, outcome: Outcome, time_left: TimeLeft) -> Outcome:
    """Call it with no document open, since it may have to read another."""
    if not isinstance(outcome, Succeeded) or outcome.not_modified:
        return outcome
    announced = outcome.reading.announced_url if outcome.reading else source.polling.announced_url
    return replace(outcome, verified_url=_announced_url_if_a_feed(context, source, announced, time_left))


def _announced_url_if_a_feed(
    context: Context, source: Source, announced: str | None, time_left: TimeLeft
) -> str | None:
    url = allowed_new_url(source.config, announced)
    timeout = source.config.timeout_seconds or context.settings.fetch_timeout_seconds
    if url is None or not time_left.allows(timeout + _FINISHING_SECONDS):
        return None
    moved = replace(source.config, feed_url=url)
    verdict = check_url(context.web, context.settings, moved, proxy_url(context, moved.proxy))
    if verdict.document is None:
        return None
    # A target that leads or points back here would move the source to and fro for ever.
    onward = filter(None, (verdict.final_url, verdict.document.new_feed_url))
    return announced if all(allowed_new_url(source.config, each) for each in onward) else None
