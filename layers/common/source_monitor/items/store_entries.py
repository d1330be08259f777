"""Stores a document's new and edited entries, in an order that survives a crash at any point:
the journal, the items, their events and jobs, and last the record of entries seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from source_monitor.adapters.aws.batches import chunks
from source_monitor.core.context import Context
from source_monitor.core.thread_pool import map_in_threads
from source_monitor.core.time_left import TimeLeft
from source_monitor.domain.document import Document
from source_monitor.domain.fetch_outcomes import Reading
from source_monitor.domain.item import Item, ScrapeStatus
from source_monitor.domain.seen import Journal
from source_monitor.domain.source import Source
from source_monitor.domain.times import Instant
from source_monitor.items.announce_items import ITEMS_AT_ONCE, StoredItem, announce_items, tally_of
from source_monitor.items.item_body import body_of
from source_monitor.items.recover_journal import recover_journal
from source_monitor.items.rules.identity import Change, Comparison, compare, is_backfill

_BACKFILL_SCRAPED = 25
_SECONDS_FOR_A_CHUNK = 20


@dataclass(frozen=True)
class _PlannedWrite:
    change: Change
    is_new: bool
    rank: int
    scrape: bool


def store_entries(context: Context, source: Source, document: Document, time_left: TimeLeft) -> Reading:
    seen, journal = context.seen.load(source.id)
    seen, tally = recover_journal(context, source, seen, journal, document.entries) if journal else (seen, Counter())
    comparison = compare(document.entries, seen, cut_short=document.cut_short)
    if writes := _plan_writes(source, comparison):
        created, updated = (tuple(change.mark for change in each) for each in (comparison.created, comparison.updated))
        context.seen.begin(source.id, Journal(seen.generation, created, updated))
    # On a source's first write no item exists yet, so a batch put is safe and cheaper.
    now, is_first_write = context.now(), seen.generation == 0
    for chunk in chunks(writes, ITEMS_AT_ONCE):
        time_left.require(_SECONDS_FOR_A_CHUNK)
        stored = (_write_first_items if is_first_write else _write_items)(context, source, chunk, now)
        announce_items(context, source, stored, seen.generation)
        tally += tally_of(stored)
    if (comparison.seen.current, comparison.seen.departed) != (seen.current, seen.departed):
        context.seen.save(source.id, comparison.seen)
    return _reading(source, document, comparison, tally)


def _plan_writes(source: Source, comparison: Comparison) -> list[_PlannedWrite]:
    """Oldest first, which is the order in which their events are read."""
    ranks = {mark.item_id: rank for rank, mark in enumerate(comparison.seen.current)}
    new_ids = {change.mark.item_id for change in comparison.created}
    newest_first = sorted(
        comparison.created + comparison.updated,
        key=lambda change: (-(change.entry.published_at or float("inf")), ranks[change.mark.item_id]),
    )
    writes, backfill_scraped = [], 0
    for change in newest_first:
        is_new = change.mark.item_id in new_ids
        scrape = is_new and source.config.auto_scrape and change.entry.link is not None
        if scrape and is_backfill(change.entry, source.polling.last_success_at):
            backfill_scraped += 1
            scrape = backfill_scraped <= _BACKFILL_SCRAPED
        writes.append(_PlannedWrite(change, is_new, ranks[change.mark.item_id], scrape))
    return writes[::-1]


def _write_first_items(
    context: Context, source: Source, writes: Sequence[_PlannedWrite], now: Instant
) -> list[StoredItem]:
    ranked = [(_item_of(source, write, now), write.rank) for write in writes]
    context.items.put_first(ranked)
    return [StoredItem(item, is_new=True) for item, _ in ranked]


def _write_items(context: Context, source: Source, writes: Sequence[_PlannedWrite], now: Instant) -> list[StoredItem]:
    return list(filter(None, map_in_threads(lambda write: _write_item(context, source, write, now), writes)))


def _item_of(source: Source, write: _PlannedWrite, now: Instant) -> Item:
    entry, mark = write.change.entry, write.change.mark
    backfill = is_backfill(entry, source.polling.last_success_at)
    status = ScrapeStatus.PENDING if write.scrape else None
    return Item(source.id, mark.item_id, now, mark.content_hash, body_of(entry), backfill, status)


def _write_item(context: Context, source: Source, write: _PlannedWrite, now: Instant) -> StoredItem | None:
    outcome = context.items.put(_item_of(source, write, now), write.rank, only_if_present=not write.is_new)
    if outcome is None:
        return None
    stored, old = outcome
    # An entry that left the feed long ago looks new, but finds its old row. A row that was first seen at this very
    # instant is not such a one: the SDK has repeated our own write.
    returned = write.is_new and old is not None and old.first_seen_at != now
    if returned and old and old.content_hash == stored.content_hash:
        return None
    return StoredItem(stored, write.is_new and not returned)


def _reading(source: Source, document: Document, comparison: Comparison, tally: Counter[str]) -> Reading:
    news = [each.entry for each in comparison.created if not is_backfill(each.entry, source.polling.last_success_at)]
    return Reading(
        title=document.title,
        website_url=document.website_url,
        ttl_minutes=document.ttl_minutes,
        announced_url=document.new_feed_url,
        entry_count=len(document.entries),
        entry_dates=tuple(entry.published_at for entry in document.entries if entry.published_at is not None),
        undecodable=document.undecodable,
        cut_short=document.cut_short,
        disjoint=comparison.disjoint,
        created=tally["created"],
        news=tally["news"],
        updated=tally["updated"],
        failed=document.entries_failed,
        news_dates=tuple(entry.published_at for entry in news),
    )
