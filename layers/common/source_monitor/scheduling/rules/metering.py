"""Keeps a domain within its budget when its fetches have waited in the queue, which undoes the tick's spacing.

A hint that is late must pass its domain's meter, which workers share. That costs a write, so no other hint does,
except while late ones are using up the budget of a busy domain.
"""

from typing import NamedTuple

from source_monitor.domain.scheduling import FetchHint
from source_monitor.domain.settings import Settings
from source_monitor.domain.times import MINUTE, Instant, after
from source_monitor.scheduling.rules.politeness import gap_seconds

# Any message may be this late, and the tick's spacing allows for it.
_GRACE_SECONDS = 3
# Hints that skip the meter may use this share of a domain's budget.
_UNMETERED_SHARE = 0.25
# Workers are not evenly spaced, so the meter lets this share of a minute's budget through at once.
_BURST_SHARE = 0.05


class MeterRule(NamedTuple):
    gap: float
    # A fetch passes if its turn comes by then.
    latest: Instant
    # Until then, a busy domain's punctual hints must pass it too. None leaves that as it is.
    on_until: Instant | None


def hint_for(source_id: str, domain: str, send_at: Instant, sends_this_tick: int, settings: Settings) -> FetchHint:
    """A hint is late once the queue, at this tick's rate, could hold more of its domain than may go unmetered."""
    ticks = _UNMETERED_SHARE * MINUTE / (sends_this_tick * gap_seconds(domain, settings))
    late_at = after(send_at, max(ticks * settings.tick_seconds, _GRACE_SECONDS) if ticks > 1 else _GRACE_SECONDS)
    return FetchHint(source_id, domain, late_at, is_busy=ticks <= 1)


def is_late(hint: FetchHint, now: Instant) -> bool:
    return hint.late_at is not None and now > hint.late_at


def meter_rule(hint: FetchHint, now: Instant, settings: Settings) -> MeterRule:
    gap = gap_seconds(hint.domain or "", settings) / (1 - _BURST_SHARE)
    on_until = after(now, max(gap, MINUTE)) if is_late(hint, now) else None
    return MeterRule(gap, after(now, _BURST_SHARE * MINUTE), on_until)
