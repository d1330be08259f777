"""Compares a document with the record of entries seen, and with stored items where the record leaves doubt."""

from dataclasses import replace

from source_monitor.adapters.aws.batches import chunks
from source_monitor.adapters.web.domains import domain_of
from source_monitor.core.context import Context
from source_monitor.core.thread_pool import map_in_threads
from source_monitor.domain.document import Document
from source_monitor.domain.seen import Seen
from source_monitor.domain.source import Source
from source_monitor.items.announce_items import ITEMS_AT_ONCE
from source_monitor.items.rules.first_marks import with_todays_marks
from source_monitor.items.rules.identity import Comparison, compare
from source_monitor.items.rules.sketches import Sketch, sketch_of_item

_LINKS_SAMPLED = 25


def compare_entries(context: Context, source: Source, document: Document, seen: Seen) -> Comparison:
    def compared_with(stored: dict[str, Sketch]) -> Comparison:
        return compare(
            document.entries, seen, cut_short=document.cut_short, identity=source.config.identity, stored=stored
        )

    comparison = compared_with({})
    as_stored = seen
    seen, corrected = with_todays_marks(seen, document, comparison, has_encoding=bool(source.config.encoding))
    if seen is not as_stored:
        comparison = compared_with({})
    sketches: dict[str, Sketch] = {}
    for item_ids in chunks(comparison.in_doubt, ITEMS_AT_ONCE):
        items = context.items.several(source.id, item_ids)
        sketches |= dict(map_in_threads(lambda item: (item.id, sketch_of_item(context.items.whole(item))), items))
    comparison = compared_with(sketches) if sketches else comparison
    return replace(comparison, updated=comparison.updated + corrected)


def links_lead_elsewhere(context: Context, source: Source, document: Document, seen: Seen) -> bool:
    """Whether the document's first entries link to no domain that those of the last document did.

    Where no entry has a link, or the items have been pruned, the feed's own link stands in.
    """
    items = context.items.several(source.id, [mark.item_id for mark in seen.current[:_LINKS_SAMPLED]])
    before = _domains([item.body.url for item in items], source.polling.website_url)
    after = _domains([entry.link for entry in document.entries[:_LINKS_SAMPLED]], document.website_url)
    return bool(before and after) and before.isdisjoint(after)


def _domains(links: list[str | None], website_url: str | None) -> set[str]:
    return {domain_of(url) for url in (links if any(links) else [website_url]) if url} - {""}
