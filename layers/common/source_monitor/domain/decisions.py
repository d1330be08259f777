"""What the decider is told about a source (a happening), and what it answers."""

from dataclasses import dataclass
from typing import TypeAlias

from source_monitor.domain.events import Event
from source_monitor.domain.fetch_outcomes import Interrupted, Outcome, Stalled, Superseded
from source_monitor.domain.logs import LogEntry
from source_monitor.domain.source import Source, SourceConfig
from source_monitor.domain.times import Instant


@dataclass(frozen=True)
class CheckPassed:
    """A health check found the feed working."""


@dataclass(frozen=True)
class Requested:
    """Someone wants a fetch at `at`. A forced one ignores its domain's budget."""

    at: Instant
    forced: bool


@dataclass(frozen=True)
class Reset:
    """Someone cleared the source's health. If `forced`, its fetch ignores its domain's budget."""

    forced: bool


@dataclass(frozen=True)
class Edited:
    config: SourceConfig


@dataclass(frozen=True)
class Hinted:
    """Someone says that the feed has changed: its hub if `pushed`, else a ping."""

    pushed: bool


@dataclass(frozen=True)
class SubscriptionChanged:
    """The WebSub job has taken on the subscription with this key, and the hub has verified it until then."""

    key: str | None
    until: Instant | None


Happening: TypeAlias = (
    Outcome
    | Stalled
    | Interrupted
    | Superseded
    | CheckPassed
    | Requested
    | Reset
    | Edited
    | Hinted
    | SubscriptionChanged
)


@dataclass(frozen=True)
class Decision:
    """The next state, and what must be stored atomically with it."""

    source: Source
    logs: tuple[LogEntry, ...] = ()
    events: tuple[Event, ...] = ()
