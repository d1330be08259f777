"""Fills a stack's tables and index with the corpus."""

from collections.abc import Sequence
from dataclasses import replace

from benchmarks.search import corpus
from source_monitor.adapters.storage.source_row import SourceRow, row_of
from source_monitor.core.context import Context
from source_monitor.core.time_left import UNLIMITED
from source_monitor.domain.events import EventType, item_event
from source_monitor.domain.item import Item
from source_monitor.domain.search import Hit, IndexedItem, ItemRef, first_order_at
from source_monitor.domain.source import Source, SourceConfig
from source_monitor.domain.times import DAY
from source_monitor.search.index_state import current_state
from source_monitor.search.item_text import item_text
from source_monitor.search.rules.matching import field_words
from source_monitor.search.rules.story_keys import story_keys
from source_monitor.search.update_index import update_index

_AT_ONCE = 1000
# The six digits of the order that the table gives a feed's first entry.
_FIRST_IN_ITS_FEED = 999_999


class Filler:
    def __init__(self, context: Context) -> None:
        self._context, self._start = context, context.now() - 365 * DAY
        self._sources = {source.id: source for source in map(self._source, range(corpus.SOURCES))}
        self.count = 0
        SourceRow.put_all(list(map(row_of, self._sources.values())))
        update_index(context, UNLIMITED)

    def _source(self, number: int) -> Source:
        domain = f"site-{number}.example"
        config = SourceConfig(f"https://{domain}/feed", f"Site {number}", tags=(corpus.tag_of(number),), active=False)
        return Source(corpus.source_id(number), self._start, config, domain)

    def announce(self, count: int) -> None:
        """Stores more items with their events, as fetches do, and leaves them to the indexer."""
        now = self._context.now()
        items = self._store(count)
        events = [item_event(EventType.ITEM_CREATED, self._sources[item.source_id], item, now) for item in items]
        self._context.events.append(events)

    def fill_to(self, count: int) -> None:
        """Hands items straight to the engine, which spares reading them back from the table."""
        context, lease = self._context, self._context.new_lease()
        state = current_state(context)
        assert state
        while self.count < count:
            items = [self._indexed(item, state.stamp) for item in self._store(min(_AT_ONCE, count - self.count))]
            before, state = (
                state.contents,
                replace(state, contents=context.search_engine.write(state.contents, items, [])),
            )
            context.search_engine.tidy(before, state.contents)
        if not (context.search_index.claim(lease) and context.search_index.commit(lease, state)):
            raise RuntimeError("The index has another writer")
        context.search_index.release(lease)

    def items(self, numbers: range) -> list[Item]:
        return [corpus.item_numbered(number, self._start) for number in numbers]

    def _store(self, count: int) -> Sequence[Item]:
        items = self.items(range(self.count, self.count + count))
        self._context.items.put_first([(item, 0) for item in items])
        self.count += count
        return items

    def _indexed(self, item: Item, stamp: int) -> IndexedItem:
        source, order = self._sources[item.source_id], first_order_at(item.body.published_at or 0) + _FIRST_IN_ITS_FEED
        hit = Hit(ItemRef(item.source_id, item.id), order, item.first_seen_at, story_keys(item.body))
        return IndexedItem(hit, field_words(item_text(self._context, item)), source.config.tags, source.domain, stamp)
