"""Spreads one domain's fetches over time, within its budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from source_monitor.domain.scheduling import DueSource, Slots
from source_monitor.domain.settings import Settings
from source_monitor.domain.times import MINUTE, Instant, after

# Delays are rounded up to whole seconds, and SQS is not punctual, so the sends of 63 seconds can come in one minute.
_ROUNDING_MARGIN = 63 / 60
# Slots lie a little further apart than sends must, so that a line that runs late catches up.
_SLOT_MARGIN = 1.01


@dataclass(frozen=True)
class Window:
    """The stretch of time that one tick fills."""

    start: Instant
    end: Instant


@dataclass(frozen=True)
class Pacing:
    sends: list[tuple[Instant, DueSource]] = field(default_factory=list)
    moves: list[tuple[Instant, DueSource]] = field(default_factory=list)
    # Set only if the bookings reach into later ticks, which must then know of them.
    slots: Slots | None = None


def gap_seconds(domain: str, settings: Settings) -> float:
    return MINUTE / settings.domain_overrides.get(domain, settings.domain_fetches_per_minute)


def pace_domain(
    sources: Sequence[DueSource],
    slots: Slots,
    held_until: Instant,
    window: Window,
    gap: float,
    moves_allowed: int,
    chance: Callable[[], float],
) -> Pacing:
    """Gives each source of one domain a time in this window, or else a later slot."""
    sends: list[tuple[Instant, DueSource]] = []
    moves: list[tuple[Instant, DueSource]] = []
    free, next_slot = max(window.start, slots.sent_until), slots.next_free
    length, gap = window.end - window.start, gap * _ROUNDING_MARGIN
    for earliest, source in _earliest_times(sources, window, gap, chance):
        at = max(earliest, free) if source.has_slot else max(earliest, free, next_slot)
        # After a late tick a promised slot runs late too, rather than going to the back of the line.
        latest = window.end + length if source.has_slot else window.end
        if held_until <= at <= latest:
            sends.append((at, source))
            free = at + gap
        elif len(moves) < moves_allowed:
            slot = max(after(free, 0.001), next_slot, held_until, after(window.end, 0.001))
            moves.append((slot, source))
            next_slot = after(slot, gap * _SLOT_MARGIN)
    # Storing bookings costs a write. A quiet domain whose last send reaches just into the next window does without.
    busy = len(sends) * gap > length / 2
    remembered = moves or free > window.end + (0 if busy else 1)
    return Pacing(sends, moves, Slots(next_slot, round(free, 3)) if remembered else None)


def _earliest_times(
    sources: Sequence[DueSource], window: Window, gap: float, chance: Callable[[], float]
) -> list[tuple[Instant, DueSource]]:
    """The earliest time for each source, with those that hold a slot first."""
    overdue = sorted(source for source in sources if source.due_at < window.start and not source.has_slot)
    punctual = [(source.due_at, source) for source in sources if source.due_at >= window.start or source.has_slot]
    # Overdue sources are spread at random over the window, but early enough to leave room for the rest of the domain.
    slack = max(window.end - window.start - len(sources) * gap, 0)
    drawn = zip(sorted(window.start + chance() * slack for _ in overdue), overdue, strict=True)
    return sorted([*drawn, *punctual], key=lambda earliest: (not earliest[1].has_slot, earliest[0]))
