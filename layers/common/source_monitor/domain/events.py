"""Events: changes to items and sources, in the shape in which other systems get them."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, TypeAlias

from source_monitor.domain.errors import Failure
from source_monitor.domain.item import Item
from source_monitor.domain.source import Source
from source_monitor.domain.text import digest
from source_monitor.domain.times import Instant, rfc3339
from source_monitor.domain.urls import masked

Json: TypeAlias = dict[str, Any]


class EventType(StrEnum):
    ITEM_CREATED = "item.created"
    ITEM_UPDATED = "item.updated"
    ITEM_SCRAPED = "item.scraped"
    SOURCE_AUTO_PAUSED = "source.auto_paused"
    SOURCE_RECOVERED = "source.recovered"
    SOURCE_MOVED = "source.moved"
    SOURCE_WARNING = "source.warning"

    @property
    def is_about_an_item(self) -> bool:
        return self.startswith("item.")


@dataclass(frozen=True)
class Event:
    id: str
    type: EventType
    at: str
    source_id: str
    data: Json

    def fields(self) -> Json:
        return {"id": self.id, "type": self.type, "at": self.at, "source_id": self.source_id, "data": self.data}


@dataclass(frozen=True)
class LoggedEvent:
    position: str
    event: Event


@dataclass(frozen=True)
class EventFilter:
    """Which events a reader wants. An empty field allows all; `tags` allows a source that has any of them."""

    types: tuple[EventType, ...] = ()
    tags: tuple[str, ...] = ()

    def passes(self, event: Event) -> bool:
        tagged = not self.tags or any(tag in self.tags for tag in event.data["tags"])
        return tagged and (not self.types or event.type in self.types)


def source_event(kind: EventType, source: Source, now: Instant, change: object, **data: object) -> Event:
    """The event's id follows from `change`, which must differ between changes and stay the same on a retry."""
    about = {
        "tags": list(source.config.tags),
        "external_id": source.config.external_id,
        "source_name": source.display_name,
        "feed_url": masked(source.config.feed_url),
        "domain": source.domain,
    }
    return Event("evt_" + digest(kind, source.id, change, size=16), kind, rfc3339(now), source.id, about | data)


def item_event(kind: EventType, source: Source, item: Item, now: Instant, change: object = None) -> Event:
    fields = item_fields(item, whole=False)
    return source_event(kind, source, now, (item.id, change), item=fields, backfill=item.backfill)


def item_fields(item: Item, *, whole: bool) -> Json:
    body = item.body if whole else item.body.preview()
    return {
        "id": item.id,
        "source_id": item.source_id,
        "guid": body.guid,
        "url": body.url,
        "title": body.title,
        "author": body.author,
        "summary": body.summary,
        "published_at": time_field(body.published_at),
        "updated_at": time_field(body.updated_at),
        "first_seen_at": rfc3339(item.first_seen_at),
        "categories": list(body.categories),
        "enclosures": [asdict(enclosure) for enclosure in body.enclosures],
        "image_url": body.image_url,
        "duration_seconds": body.duration_seconds,
        "language": body.language,
        "content_hash": item.content_hash,
        "scrape_status": item.scrape_status,
        "backfill": item.backfill,
    }


def error_fields(failure: Failure) -> Json:
    return asdict(failure) | {"category": failure.category, "advice": failure.advice}


def time_field(at: Instant | None) -> str | None:
    return None if at is None else rfc3339(at)
