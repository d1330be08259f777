"""How long a source that answers is left alone: by its fixed interval, its learned rhythm, or its recent luck."""

from source_monitor.domain.rhythm import Rhythm
from source_monitor.domain.settings import Settings
from source_monitor.domain.source import Polling, Reason, Source, SourceConfig
from source_monitor.domain.times import DAY, MINUTE, Instant
from source_monitor.sources.rules.hints import backstop_wait, hinted_wait
from source_monitor.sources.rules.jitter import jitter_either_way, jitter_only_longer
from source_monitor.sources.rules.rhythm.forecast import is_learned
from source_monitor.sources.rules.rhythm.timing import learned_wait, longest_with_jitter, wait_before_turnover


def wait_after_success(
    source: Source, cache_seconds: float | None, fetched_at: Instant, settings: Settings, chance: float
) -> tuple[float, Reason]:
    config, polling, rhythm = source.config, source.polling, source.rhythm
    learned = _learned_interval(config, rhythm, fetched_at, fetched_at, settings)
    wait, reason = next_wait(config, polling, cache_seconds, settings, chance, learned)
    if reason is Reason.LEARNED and rhythm and learned and wait > learned:
        wait = max(learned, longest_with_jitter(rhythm, fetched_at, wait))
    if hinted := hinted_wait(source.pushes, settings, chance):
        return (hinted, Reason.REQUESTED) if hinted < wait else (wait, reason)
    if (
        config.adaptive_fetching_enabled
        and rhythm
        and (backstop := backstop_wait(source, fetched_at, settings, chance))
    ):
        longest = min(backstop, settings.adaptive_max_minutes * MINUTE, _cap(config))
        if (relaxed := wait_before_turnover(rhythm, fetched_at, fetched_at, longest)) > wait:
            return relaxed, Reason.PUSH_BACKSTOP
    return wait, reason


def next_wait(
    config: SourceConfig,
    polling: Polling,
    cache_seconds: float | None,
    settings: Settings,
    chance: float,
    learned_seconds: float | None = None,
) -> tuple[float, Reason]:
    """The interval with its jitter, or the feed's cache hint if that is longer."""
    interval = learned_seconds or current_interval(config, polling, settings)
    if not config.adaptive_fetching_enabled:
        return jitter_either_way(interval, settings, chance), Reason.INTERVAL
    if (cached := _cached_seconds(config, polling, cache_seconds)) > interval:
        # Coming back before the cache expires would only fetch the same copy.
        return min(jitter_only_longer(cached, settings, chance), _cap(config)), Reason.CACHE_HINT
    reason = Reason.LEARNED if learned_seconds else Reason.INTERVAL
    return min(jitter_either_way(interval, settings, chance), _cap(config)), reason


def scheduled_wait(
    config: SourceConfig, polling: Polling, rhythm: Rhythm | None, start: Instant, as_of: Instant, settings: Settings
) -> float:
    """The wait after a poll at `start`, by what is known at `as_of`, with no jitter and no push."""
    interval = _learned_interval(config, rhythm, start, as_of, settings) or current_interval(config, polling, settings)
    return max(interval, _cached_seconds(config, polling, None)) if config.adaptive_fetching_enabled else interval


def interval_in_force(source: Source, now: Instant, settings: Settings) -> float:
    """What the source's last success chose, before jitter, cache hints and pushes."""
    since = source.polling.last_success_at or now
    learned = _learned_interval(source.config, source.rhythm, since, since, settings)
    return learned or current_interval(source.config, source.polling, settings)


def adapted_interval(config: SourceConfig, polling: Polling, brought_news: bool, settings: Settings) -> float | None:
    """The multiplicative interval after one more success. A fixed source keeps what it had."""
    if not config.adaptive_fetching_enabled:
        return polling.interval_seconds
    if polling.interval_seconds is None:
        return _bounded(settings.adaptive_initial_minutes * MINUTE, config, settings)
    factor = settings.adaptive_decrease_factor if brought_news else settings.adaptive_increase_factor
    return _bounded(polling.interval_seconds * factor, config, settings)


def current_interval(config: SourceConfig, polling: Polling, settings: Settings) -> float:
    """The fixed or the multiplicative interval."""
    if not config.adaptive_fetching_enabled:
        return config.fetch_interval_minutes * MINUTE
    return _bounded(polling.interval_seconds or settings.adaptive_initial_minutes * MINUTE, config, settings)


def _learned_interval(
    config: SourceConfig, rhythm: Rhythm | None, start: Instant, as_of: Instant, settings: Settings
) -> float | None:
    if not (settings.learned_schedule_enabled and config.adaptive_fetching_enabled and rhythm and is_learned(rhythm)):
        return None
    effort, longest = config.poll_effort or settings.poll_effort, settings.adaptive_max_minutes * MINUTE
    wait = wait_before_turnover(rhythm, start, as_of, learned_wait(rhythm, effort, start, as_of, longest))
    return _bounded(wait, config, settings)


def _cached_seconds(config: SourceConfig, polling: Polling, cache_seconds: float | None) -> float:
    return min(max(cache_seconds or 0, (polling.ttl_minutes or 0) * MINUTE), DAY, _cap(config))


def _bounded(seconds: float, config: SourceConfig, settings: Settings) -> float:
    floor, ceiling = settings.adaptive_min_minutes * MINUTE, settings.adaptive_max_minutes * MINUTE
    return round(min(max(seconds, floor), ceiling, _cap(config)), 3)


def _cap(config: SourceConfig) -> float:
    return config.max_interval_minutes * MINUTE if config.max_interval_minutes else float("inf")
