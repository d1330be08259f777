"""A fading count for each hour of the week, in one byte each. Each step of a byte is the same ratio, about 4%."""

import math
from bisect import bisect_right
from collections.abc import Mapping

from source_monitor.domain.times import DAY, Instant

HALF_LIFE_SECONDS = 21 * DAY
_STEPS_PER_HALVING = 16
_SECONDS_PER_STEP = HALF_LIFE_SECONDS / _STEPS_PER_HALVING
# From 1/64 of an entry to about a thousand.
_COUNTS = (0.0, *(2 ** (level / _STEPS_PER_HALVING) / 64 for level in range(1, 256)))
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def counts_in(hours: bytes) -> list[float]:
    return [_COUNTS[level] for level in hours]


def share_left_after(seconds: float) -> float:
    return math.exp2(-max(seconds, 0) / HALF_LIFE_SECONDS)


def faded(hours: bytes, since: Instant, now: Instant, most_steps: int) -> bytes:
    """All counts drop by whole steps together, so that rounding never changes their proportions."""
    steps = min(int(now // _SECONDS_PER_STEP - since // _SECONDS_PER_STEP), most_steps)
    return bytes(max(level - steps, 0) for level in hours) if steps > 0 else hours


def with_added(hours: bytes, additions: Mapping[int, float], now: Instant) -> bytes:
    levels = bytearray(hours)
    for hour, addition in additions.items():
        count = _COUNTS[levels[hour]] + addition
        below = min(bisect_right(_COUNTS, count) - 1, len(_COUNTS) - 2)
        part = (count - _COUNTS[below]) / (_COUNTS[below + 1] - _COUNTS[below])
        # Rounding to the nearest step would drop every small addition to a large count. So the threshold varies
        # evenly with the time and the hour, which is right on average.
        levels[hour] = below + (part > (now + hour) * _GOLDEN_RATIO % 1)
    return bytes(levels)
