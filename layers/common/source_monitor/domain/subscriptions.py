"""A receiver of events, and how far it has got."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from source_monitor.domain.events import EventFilter, EventType
from source_monitor.domain.times import Instant


class Channel(StrEnum):
    WEBHOOK = "webhook"
    EVENTBRIDGE = "eventbridge"
    ALERTS = "alerts"


class WebhookFormat(StrEnum):
    EVENTS = "events"
    SLACK = "slack"
    DISCORD = "discord"
    PAGERDUTY = "pagerduty"

    @property
    def is_chat(self) -> bool:
        return self in (WebhookFormat.SLACK, WebhookFormat.DISCORD)


_OUTAGES = (EventType.OUTAGE_STARTED, EventType.OUTAGE_ENDED)
_CHAT_TYPES = (EventType.ITEM_CREATED, EventType.SOURCE_DOWN, EventType.SOURCE_UP, *_OUTAGES)
_PAGER_TYPES = (EventType.SOURCE_DOWN, EventType.SOURCE_UP, EventType.SOURCE_DELETED, *_OUTAGES)


@dataclass(frozen=True)
class Receiver:
    channel: Channel
    created_at: Instant
    filter: EventFilter = field(default_factory=EventFilter)
    url: str = field(default="", repr=False)
    secret: str = field(default="", repr=False)
    name: str | None = None
    format: WebhookFormat = WebhookFormat.EVENTS
    query: str | None = None
    # None leaves it to the format.
    backfill: bool | None = None
    once_per_story: bool = False
    content: bool = False
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    routing_key: str | None = field(default=None, repr=False)
    active: bool = True

    @property
    def wanted(self) -> EventFilter:
        """The stored filter, with the types that its format gets when it names none."""
        if self.filter.types or self.format is WebhookFormat.EVENTS:
            return self.filter
        return replace(self.filter, types=_CHAT_TYPES if self.format.is_chat else _PAGER_TYPES)

    @property
    def wants_backfill(self) -> bool:
        return self.format is WebhookFormat.EVENTS if self.backfill is None else self.backfill


@dataclass(frozen=True)
class Batch:
    """Events that are offered together, under one id, until they are accepted."""

    id: str
    positions: tuple[str, ...]


@dataclass(frozen=True)
class Delivery:
    # Everything up to this position was delivered, or filtered out.
    cursor: str
    batch: Batch | None = None
    failures: int = 0
    not_before: Instant = 0
    last_error: str | None = None
    last_error_at: Instant | None = None
    last_delivered_at: Instant | None = None
    # The service said that the webhook no longer exists, so nothing is sent until a person turns it on again.
    gone: bool = False


@dataclass(frozen=True)
class Subscription:
    id: str
    receiver: Receiver
    delivery: Delivery

    @property
    def is_active(self) -> bool:
        return self.receiver.active and not self.delivery.gone


@dataclass(frozen=True)
class Telling:
    """The item that first brought one story key through a webhook's filters."""

    source_id: str
    position: str
    listed_at: Instant


class DeliveryError(Exception):
    """The receiver did not accept a batch."""
