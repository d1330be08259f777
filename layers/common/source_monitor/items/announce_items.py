"""Follows up on items that were just written: their events, and their scrapes and image copies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from source_monitor.core.context import Context
from source_monitor.core.item_tasks import add_tasks
from source_monitor.domain.events import Event, EventType, item_event
from source_monitor.domain.item import Item, ScrapeStatus
from source_monitor.domain.jobs import JobKind
from source_monitor.domain.source import Source
from source_monitor.domain.times import Instant
from source_monitor.items.rules.edits import is_backfill_edit

ITEMS_AT_ONCE = 100


@dataclass(frozen=True)
class StoredItem:
    item: Item
    is_new: bool

    @property
    def is_announced(self) -> bool:
        return self.is_new or not self.item.edited_quietly


def announce_items(context: Context, source: Source, stored: Sequence[StoredItem], generation: int) -> None:
    now = context.now()
    context.events.append([_event_of(source, each, now, generation) for each in stored if each.is_announced])
    to_scrape = [each.item.id for each in stored if each.is_new and each.item.scrape_status is ScrapeStatus.PENDING]
    add_tasks(context, JobKind.SCRAPE, source.id, to_scrape, bulk=True)
    if source.config.download_images:
        add_tasks(context, JobKind.IMAGES, source.id, [each.item.id for each in stored], bulk=True)


def tally_of(stored: Sequence[StoredItem]) -> Counter[str]:
    new = [each.item for each in stored if each.is_new]
    updated = sum(each.is_announced for each in stored) - len(new)
    return Counter(created=len(new), news=sum(not item.backfill for item in new), updated=updated)


def _event_of(source: Source, stored: StoredItem, now: Instant, generation: int) -> Event:
    if stored.is_new:
        return item_event(EventType.ITEM_CREATED, source, stored.item, now)
    event = item_event(EventType.ITEM_UPDATED, source, stored.item, now, generation)
    return replace(event, data=event.data | {"backfill": is_backfill_edit(stored.item, now)})
