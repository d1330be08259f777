"""Spreads waits, so that sources added together drift apart. `chance` is a draw from [0, 1)."""

from source_monitor.domain.settings import Settings


def jitter_either_way(seconds: float, settings: Settings, chance: float) -> float:
    return seconds * (1 + settings.jitter_percent * (2 * chance - 1))


def jitter_only_longer(seconds: float, settings: Settings, chance: float) -> float:
    return seconds * (1 + settings.jitter_percent * chance)
