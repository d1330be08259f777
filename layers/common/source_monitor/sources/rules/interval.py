"""How long a source that answers is left alone."""

from source_monitor.domain.settings import Settings
from source_monitor.domain.source import Polling, Reason, SourceConfig
from source_monitor.domain.times import DAY, MINUTE
from source_monitor.sources.rules.jitter import jitter_either_way, jitter_only_longer


def adapted_interval(config: SourceConfig, polling: Polling, brought_news: bool, settings: Settings) -> float | None:
    """The adaptive interval after one more success. A fixed source keeps what it had."""
    if not config.adaptive_fetching_enabled:
        return polling.interval_seconds
    if polling.interval_seconds is None:
        return _bounded(settings.adaptive_initial_minutes * MINUTE, config, settings)
    factor = settings.adaptive_decrease_factor if brought_news else settings.adaptive_increase_factor
    return _bounded(polling.interval_seconds * factor, config, settings)


def current_interval(config: SourceConfig, polling: Polling, settings: Settings) -> float:
    if not config.adaptive_fetching_enabled:
        return config.fetch_interval_minutes * MINUTE
    return _bounded(polling.interval_seconds or settings.adaptive_initial_minutes * MINUTE, config, settings)


def next_wait(
    config: SourceConfig, polling: Polling, cache_seconds: float | None, settings: Settings, chance: float
) -> tuple[float, Reason]:
    interval = current_interval(config, polling, settings)
    if not config.adaptive_fetching_enabled:
        return jitter_either_way(interval, settings, chance), Reason.INTERVAL
    cap = _cap(config)
    hint = min(max(cache_seconds or 0, (polling.ttl_minutes or 0) * MINUTE), DAY, cap)
    if hint > interval:
        # Coming back before the cache expires would only fetch the same copy.
        return min(jitter_only_longer(hint, settings, chance), cap), Reason.CACHE_HINT
    return min(jitter_either_way(interval, settings, chance), cap), Reason.INTERVAL


def _bounded(seconds: float, config: SourceConfig, settings: Settings) -> float:
    floor, ceiling = settings.adaptive_min_minutes * MINUTE, settings.adaptive_max_minutes * MINUTE
    return round(min(max(seconds, floor), ceiling, _cap(config)), 3)


def _cap(config: SourceConfig) -> float:
    return config.max_interval_minutes * MINUTE if config.max_interval_minutes else float("inf")
