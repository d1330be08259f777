"""Gathers one commit's changes to the index. Whatever it is told of, it reads as it now is in the tables."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from source_monitor.adapters.storage.listed_items import listed_items, next_items
from source_monitor.core.context import Context
from source_monitor.core.thread_pool import map_in_threads
from source_monitor.domain.query import FieldWords
from source_monitor.domain.search import (
    Between,
    Filters,
    Hit,
    IndexedItem,
    ItemRef,
    Label,
    ListedItem,
    Number,
    OneOf,
    of_items,
)
from source_monitor.domain.search_index import Walk
from source_monitor.search.item_stories import stored_story_keys
from source_monitor.search.item_text import item_text
from source_monitor.search.rules.matching import field_words
from source_monitor.search.rules.stories import indexed_story_keys

ITEMS_AT_ONCE = 50
_MOST_ITEMS = 1000
_MOST_CHARACTERS = 20_000_000
# Each thread holds one whole item, which can be as large as its feed.
_READERS = 4


class IndexBatch:
    def __init__(self, context: Context, stamp: int, horizon: int) -> None:
        self._context, self._horizon = context, horizon
        self.stamp = stamp
        self.items: dict[ItemRef, IndexedItem] = {}
        self._missing: set[ItemRef] = set()
        self._deleted_sources: set[str] = set()
        self._leftovers: list[Filters] = []
        self._rows_read = self._characters = 0

    @property
    def is_full(self) -> bool:
        return self._rows_read >= _MOST_ITEMS or self._characters >= _MOST_CHARACTERS

    @property
    def removals(self) -> list[Filters]:
        labelled = (of_items(self._missing), OneOf(Label.SOURCE, tuple(self._deleted_sources)))
        return [*((each,) for each in labelled if each.values), *self._leftovers]

    def refresh(self, refs: Collection[ItemRef]) -> None:
        self._rows_read += len(refs)
        self._add(list(listed_items(refs).values()))
        self._missing |= {ref for ref in refs if ref not in self.items}

    def delete_source(self, source_id: str) -> None:
        self._deleted_sources.add(source_id)

    def walk(self, source_id: str | None, walk: Walk) -> Walk | None:
        """Goes on through one source's items, or through all, until the batch is full. Returns None at the end."""
        while not self.is_full:
            found, after = next_items(source_id, walk.after, ITEMS_AT_ONCE)
            self._rows_read += ITEMS_AT_ONCE if after else len(found)
            self._add(found)
            if after is None:
                of_source = (OneOf(Label.SOURCE, (source_id,)),) if source_id else ()
                self._leftovers.append((*of_source, Between(Number.STAMP, highest=walk.first_stamp - 1)))
                return None
            walk = replace(walk, after=after)
        return walk

    def _add(self, found: Sequence[ListedItem]) -> None:
        context = self._context
        found = [each for each in found if each.order >= self._horizon]
        sources = context.source_queries.by_id([each.item.source_id for each in found])
        found = [each for each in found if each.item.source_id in sources]
        own_keys = stored_story_keys(context, [each.item for each in found])
        for each, keys, words in zip(found, own_keys, map_in_threads(self._words_of, found, _READERS), strict=True):
            source = sources[each.item.source_id]
            hit = Hit(each.ref, each.order, each.item.first_seen_at, indexed_story_keys(each.item.body, keys))
            self.items[each.ref] = IndexedItem(hit, words, source.config.tags, source.domain, self.stamp)
            self._missing.discard(each.ref)
            self._characters += sum(map(len, words.values()))

    def _words_of(self, listed: ListedItem) -> FieldWords:
        return field_words(item_text(self._context, self._context.items.whole(listed.item)))
