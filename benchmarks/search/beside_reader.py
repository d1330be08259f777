"""Our engine beside lemon24/reader's search, on the same items and queries, each for its best 50 results."""

import time
from collections.abc import Callable, Sequence, Sized
from datetime import UTC, datetime
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from reader import make_reader

from benchmarks.search.corpus import text_queries
from source_monitor.core.context import Context
from source_monitor.domain.item import Item
from source_monitor.domain.search_index import Contents
from source_monitor.search.rules.query import parse_query
from source_monitor.search.rules.searches import engine_query, title_bonus

_RESULTS = 50
_ROUNDS = 3


def compare(context: Context, contents: Contents, items: Sequence[Item]) -> dict[str, float]:
    def ours(text: str) -> Sized:
        query = parse_query(text)
        return context.search_engine.best(contents, engine_query(query), title_bonus(query), (), _RESULTS)

    with TemporaryDirectory() as folder, make_reader(f"{folder}/reader.sqlite") as reader:
        _fill(reader, items)

        def theirs(text: str) -> Sized:
            return list(reader.search_entries(text, limit=_RESULTS))

        times = [(_timed(partial(ours, our)), _timed(partial(theirs, their))) for our, their in text_queries()]
    if sum(our[1] == their[1] for our, their in times) < 0.9 * len(times):
        raise RuntimeError("The two find different numbers of items, so they are not doing the same work")
    return {
        "ours_ms": 1000 * median(our[0] for our, _ in times),
        "reader_ms": 1000 * median(their[0] for _, their in times),
    }


def _fill(reader: Any, items: Sequence[Item]) -> None:
    for source_id in {item.source_id for item in items}:
        reader.add_feed(f"https://example.com/{source_id}")
    for item in items:
        # The summary is left out: it is the content's start, which we index once and reader would index twice.
        entry = {"feed_url": f"https://example.com/{item.source_id}", "id": item.id, "title": item.body.title}
        published = datetime.fromtimestamp(item.body.published_at or 0, UTC)
        reader.add_entry(
            entry | {"published": published, "content": [{"value": item.body.content, "type": "text/html"}]}
        )
    reader.update_search()


def _timed(search: Callable[[], Sized]) -> tuple[float, int]:
    """The least CPU time of a few rounds, and the number of results."""
    rounds = []
    for _ in range(_ROUNDS):
        began = time.process_time()
        found = len(search())
        rounds.append((time.process_time() - began, found))
    return min(rounds)
