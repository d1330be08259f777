"""Puts whole items in place of the previews in a batch of events, as far as the batch has room."""

from collections.abc import Sequence
from dataclasses import replace

from source_monitor.core.context import Context
from source_monitor.delivery.filter_events import stored_items
from source_monitor.delivery.rules.batches import BATCH_BYTES, bytes_in_batch
from source_monitor.domain.events import Event, item_fields
from source_monitor.domain.item import Item

_NO_TEXTS = {"content": None, "scraped_text": None, "scraped_html": None}


def with_whole_items(context: Context, events: Sequence[Event], *, may_leave_some: bool) -> list[Event]:
    """With `may_leave_some`, this stops before an item that would be more complete in a batch of its own."""
    items = stored_items(context, events)
    taken: list[Event] = []
    shortest = [as_preview(event) for event in events]
    # A batch that has been offered keeps all its events, so room is set aside for those that follow.
    set_aside = [0 if may_leave_some else bytes_in_batch(event) for event in shortest]
    room = BATCH_BYTES - sum(set_aside)
    for event, reserved in zip(shortest, set_aside, strict=True):
        versions = [*(_fuller_versions(context, event, items[event.id]) if event.id in items else ()), event]
        limit = BATCH_BYTES if may_leave_some else room + reserved
        fullest = next((each for each in versions if bytes_in_batch(each) <= limit), event)
        room += reserved - bytes_in_batch(fullest)
        if may_leave_some and taken and room < 0:
            break
        taken.append(fullest)
    return taken


def as_preview(event: Event) -> Event:
    """Gives an item's event the fields of a whole one, empty, so that the receiver meets only one shape."""
    if not event.type.is_about_an_item:
        return event
    return replace(event, data=event.data | {"item": event.data["item"] | _NO_TEXTS, "whole": False})


def _fuller_versions(context: Context, event: Event, item: Item) -> list[Event]:
    item = context.items.whole(item)
    article = context.items.article(item.source_id, item.id) if item.has_article else None
    whole = item_fields(item, whole=True) | _NO_TEXTS | {"content": item.body.content}
    versions = [whole]
    if article:
        with_text = whole | {"scraped_text": article.text}
        versions = [with_text | {"scraped_html": article.html}, with_text, whole]
    return [
        replace(event, data=event.data | {"item": fields, "whole": index == 0 and not item.is_preview})
        for index, fields in enumerate(versions)
    ]
