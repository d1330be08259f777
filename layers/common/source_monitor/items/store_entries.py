"""Stores a document's new and edited entries, in an order that survives a crash at any point:
the journal, the items, their events and jobs, and last the record of entries seen."""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import replace

from source_monitor.adapters.aws.batches import chunks
from source_monitor.core.context import Context
from source_monitor.core.time_left import TimeLeft
from source_monitor.domain.document import Document
from source_monitor.domain.feed_description import description_of
from source_monitor.domain.fetch_outcomes import Reading
from source_monitor.domain.footprints import footprint_of_body
from source_monitor.domain.item import ItemBody
from source_monitor.domain.seen import Journal
from source_monitor.domain.source import Source
from source_monitor.items.announce_items import ITEMS_AT_ONCE, announce_items, tally_of
from source_monitor.items.compare_entries import compare_entries, links_lead_elsewhere
from source_monitor.items.item_body import body_of
from source_monitor.items.recover_journal import recover_journal
from source_monitor.items.rules.identity import Comparison, is_backfill
from source_monitor.items.write_items import Chunk, PlannedWrite, write_extras, write_first_items, write_items
from source_monitor.sources.rules.polling import kept_title

_BACKFILL_SCRAPED = 25
_SECONDS_FOR_A_CHUNK = 20
_BYTES_IN_A_CHUNK = 1_000_000


def store_entries(context: Context, source: Source, document: Document, time_left: TimeLeft) -> Reading:
    seen, journal, described = context.seen.load_with_description(source.id)
    # The source's row gets the feed's title only at the commit, and the events need it now.
    retitled = replace(source, polling=replace(source.polling, title=kept_title(document.title)))
    seen, tally = recover_journal(context, retitled, seen, journal, document.entries) if journal else (seen, Counter())
    comparison = compare_entries(context, source, document, seen)
    is_another_feed = (
        comparison.disjoint
        and retitled.polling.title != source.polling.title
        and links_lead_elsewhere(context, source, document, seen)
    )
    tally += _store_changes(context, retitled, comparison, seen.generation, time_left)
    if comparison.seen != replace(seen, generation=comparison.seen.generation):
        context.seen.save(source.id, comparison.seen)
    if (description := description_of(document)) != described:
        context.seen.save_description(source.id, description)
    return replace(_reading(source, document, comparison, tally), is_another_feed=is_another_feed)


def _store_changes(
    context: Context, source: Source, comparison: Comparison, generation: int, time_left: TimeLeft
) -> Counter[str]:
    ranks = {mark.item_id: rank for rank, mark in enumerate(comparison.seen.current)}
    if writes := _plan_writes(source, comparison, ranks):
        created, updated = (tuple(change.mark for change in each) for each in (comparison.created, comparison.updated))
        context.seen.begin(source.id, Journal(generation, created, updated))
    # On a source's first write no item exists yet, so a batch put is safe and cheaper.
    now, write = context.now(), write_first_items if generation == 0 else write_items
    tally: Counter[str] = Counter()
    waiting = deque(writes)
    while waiting:
        time_left.require(_SECONDS_FOR_A_CHUNK)
        stored = write(context, source, _take_chunk(waiting), now)
        announce_items(context, source, stored, generation)
        tally += tally_of(stored)
        del stored  # Or two chunks' texts would be in memory at once.
    for changes in chunks(comparison.with_new_extras, ITEMS_AT_ONCE):
        time_left.require(_SECONDS_FOR_A_CHUNK)
        write_extras(context, source, [PlannedWrite(each, False, ranks[each.mark.item_id]) for each in changes])
    return tally


def _take_chunk(waiting: deque[PlannedWrite]) -> Chunk:
    """A chunk's texts are all in memory at once, several times over, so long ones travel in small company.

    Only sanitising tells how long they are.
    """
    chunk: list[tuple[PlannedWrite, ItemBody]] = []
    footprint = 0
    while waiting and len(chunk) < ITEMS_AT_ONCE and footprint < _BYTES_IN_A_CHUNK:
        write = waiting.popleft()
        body = body_of(write.change.entry)
        chunk.append((write, body))
        footprint += footprint_of_body(body)
    return chunk


def _plan_writes(source: Source, comparison: Comparison, ranks: Mapping[str, int]) -> list[PlannedWrite]:
    """Oldest first, which is the order in which their events are read."""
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
        writes.append(PlannedWrite(change, is_new, ranks[change.mark.item_id], scrape))
    return writes[::-1]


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
