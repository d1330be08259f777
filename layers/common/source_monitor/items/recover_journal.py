"""Announces the items that a worker wrote before it died. The journal, which it wrote first, lists them."""

from collections import Counter
from collections.abc import Sequence

from source_monitor.adapters.aws.batches import chunks
from source_monitor.core.context import Context
from source_monitor.domain.document import Entry
from source_monitor.domain.seen import Journal, Seen
from source_monitor.domain.source import Source
from source_monitor.items.announce_items import ITEMS_AT_ONCE, StoredItem, announce_items, tally_of
from source_monitor.items.rules.identity import mark_of, seen_including


def announce_unfinished_items(context: Context, source: Source) -> None:
    """For when no document is at hand: the fetch after the unfinished one failed, or has yet to be made."""
    seen, journal = context.seen.load(source.id)
    if journal:
        recover_journal(context, source, seen, journal, ())


def recover_journal(
    context: Context, source: Source, seen: Seen, journal: Journal, entries: Sequence[Entry]
) -> tuple[Seen, Counter[str]]:
    """Returns the record with the journal's items in it, and counts of them for the fetch's log.

    Only items that are still among `entries` are counted. Otherwise an unchanged document would seem to bring news,
    and the feed would be warned of bad validators.
    """
    in_the_feed = {mark_of(entry).identity for entry in entries}
    marks = {mark.item_id: mark for mark in journal.created + journal.updated}
    new_ids, written = {mark.item_id for mark in journal.created}, []
    tally: Counter[str] = Counter()
    for item_ids in chunks(list(marks), ITEMS_AT_ONCE):
        found = context.items.several(source.id, item_ids)
        items = [item for item in reversed(found) if item.content_hash == marks[item.id].content_hash]
        stored = [StoredItem(item, item.id in new_ids) for item in items]
        announce_items(context, source, stored, seen.generation)
        tally += tally_of([each for each in stored if marks[each.item.id].identity in in_the_feed])
        written += [marks[item.id] for item in items]
    seen = seen_including(seen, written)
    context.seen.save(source.id, seen)
    return seen, tally
