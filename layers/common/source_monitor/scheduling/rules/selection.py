"""Which of the due sources a tick takes: all that are not already on their way, as far as there is room."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace

from source_monitor.domain.jobs import QueueDepth
from source_monitor.domain.scheduling import SOURCES_PER_MESSAGE, DueSource, Sweep
from source_monitor.domain.settings import Settings
from source_monitor.domain.times import HOUR, Instant, after
from source_monitor.scheduling.rules.politeness import gap_seconds

# These two keep a tick inside its function's time and memory.
MOST_SENT_PER_TICK = 40_000
MOST_READ_PER_TICK = 80_000
# Ticks are not punctual, so each looks a little past the next.
LOOK_AHEAD_TICKS = 1.1
# A message may be delayed by two look-aheads, and then needs time to be worked on.
_FETCH_ALLOWANCE_SECONDS = 30
# How many ticks' worth of one domain may be on its way at once.
_TICKS_ON_THE_WAY = 2 * LOOK_AHEAD_TICKS
# A slot that is unused for this long was booked before the scheduler stopped, so its source queues again.
_SLOT_LAPSES_SECONDS = HOUR


@dataclass(frozen=True)
class Selection:
    sources: list[DueSource]
    sweep: Sweep


def horizon_of(now: Instant, settings: Settings) -> Instant:
    return after(now, LOOK_AHEAD_TICKS * settings.tick_seconds)


def select_due_sources(
    due: Iterable[DueSource],
    sweep: Sweep,
    depth: QueueDepth,
    booked_up: Container[str],
    now: Instant,
    settings: Settings,
) -> Selection:
    """`due` is the index up to the horizon, oldest first; it is read no further than needed.

    A domain that is `booked_up` has no turn left in this tick, so its sources without a slot can only be moved.
    """
    if depth == QueueDepth():
        # Nothing is on its way, so whatever is still due needs sending.
        sweep = Sweep(housekeeping_at=sweep.housekeeping_at)
    rescuing = _checkpoint_is_worked_through(sweep, depth, now, settings)
    capacity = min(settings.fetch_concurrency * SOURCES_PER_MESSAGE * settings.tick_seconds, MOST_SENT_PER_TICK)
    room = capacity - depth.waiting * SOURCES_PER_MESSAGE
    taken: list[DueSource] = []
    per_domain: Counter[str] = Counter()
    passed_over: Counter[str] = Counter()
    sendable, last, oldest, frontier = 0, 0.0, now, horizon_of(now, settings)
    for read, source in enumerate(due):
        oldest = min(oldest, source.due_at)
        # Earlier ticks have read the index up to the frontier, and sent what they found there.
        ahead = source.due_at > sweep.frontier
        # A long queue keeps the frontier from advancing, but must not hide a source that became due behind it.
        full = read >= MOST_READ_PER_TICK or sendable >= (room if ahead else capacity)
        # Sources that are due at one instant are taken together, since the frontier cannot lie between them.
        if full and source.due_at > last:
            frontier = max(last, sweep.frontier)
            break
        last = source.due_at
        wanted = ahead or source.planned_at >= sweep.read_at or (rescuing and _was_lost(source, sweep))
        if source.domain in booked_up and not _has_a_turn(source, now):
            # The domain's oldest sources may be in the queue already. An earlier tick had no time to move the rest.
            passed_over[source.domain] += not wanted
            if wanted or _ticks_for(passed_over, source.domain, settings) > _TICKS_ON_THE_WAY:
                taken.append(source._replace(has_slot=False))
        elif wanted:
            taken.append(source)
            # What a domain has beyond its budget is moved, not sent, and takes no room from the others.
            sendable += _ticks_for(per_domain, source.domain, settings) < 1
            per_domain[source.domain] += 1
    return Selection(taken, replace(sweep, frontier=frontier, read_at=now, lag_seconds=round(now - oldest, 3)))


def sweep_after_sending(
    selection: Selection, before: Sweep, depth: QueueDepth, messages: int, settings: Settings
) -> Sweep:
    sweep = selection.sweep
    if depth == QueueDepth() or _checkpoint_is_worked_through(before, depth, sweep.read_at, settings):
        return replace(
            sweep, checkpoint_frontier=sweep.frontier, checkpoint_at=sweep.read_at, messages_since_checkpoint=0
        )
    return replace(sweep, messages_since_checkpoint=sweep.messages_since_checkpoint + messages)


def _has_a_turn(source: DueSource, now: Instant) -> bool:
    return source.forced or (source.has_slot and now - source.due_at < _SLOT_LAPSES_SECONDS)


def _ticks_for(counts: Counter[str], domain: str, settings: Settings) -> float:
    return counts[domain] * gap_seconds(domain, settings) / settings.tick_seconds


def _checkpoint_is_worked_through(sweep: Sweep, depth: QueueDepth, now: Instant, settings: Settings) -> bool:
    is_old_enough = now - sweep.checkpoint_at >= 2 * LOOK_AHEAD_TICKS * settings.tick_seconds + _FETCH_ALLOWANCE_SECONDS
    # SQS delivers roughly in order. If later ticks sent enough to explain all that waits, the older messages are gone.
    return is_old_enough and depth.waiting + depth.delayed <= sweep.messages_since_checkpoint


def _was_lost(source: DueSource, sweep: Sweep) -> bool:
    return source.due_at <= sweep.checkpoint_frontier and source.planned_at < sweep.checkpoint_at
