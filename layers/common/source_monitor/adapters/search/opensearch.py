"""The engine for more items than one function can hold: an OpenSearch cluster."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from source_monitor.adapters.search.engine import HIT, HIT_FIELD
from source_monitor.adapters.search.opensearch_http import OpenSearchIndex
from source_monitor.adapters.search.opensearch_queries import INDEX_DEFINITION, Json, filtered, passing_any, with_bonus
from source_monitor.domain.query import Query
from source_monitor.domain.search import Filters, Hit, IndexedItem, IndexLostError, Number, SearchUnavailableError
from source_monitor.domain.search_index import Contents

_SEARCH_SECONDS, _WRITE_SECONDS = 10, 30
# Amazon's small instances take requests of 10 MB at most, and a character can take four bytes.
_CHARACTERS_PER_REQUEST = 2_000_000
_NEWEST_FIRST = [{Number.ORDER.value: "desc"}, {Number.TIE_BREAKER.value: "desc"}]


class OpenSearchEngine:
    def __init__(self, index: OpenSearchIndex) -> None:
        self._index = index

    def newest(self, contents: Contents, query: Query, filters: Filters, limit: int) -> list[Hit]:
        return self._search(filtered(query, filters), _NEWEST_FIRST, limit)

    def best(self, contents: Contents, query: Query, bonus: Query, filters: Filters, limit: int) -> list[Hit]:
        return self._search(with_bonus(filtered(query, filters), bonus), [{"_score": "desc"}, *_NEWEST_FIRST], limit)

    def write(self, contents: Contents, items: Sequence[IndexedItem], removals: Sequence[Filters]) -> Contents:
        # This raises if the index is gone. A bulk request would make a new one, with guessed types for the fields.
        self._count()
        for lines in _bulk_requests(items):
            if self._send("POST", "/_bulk?filter_path=errors", lines)["errors"]:
                raise SearchUnavailableError("OpenSearch refused some items, as it does when it is busy or full")
        # Searches, and so deletions by query, see only what has been refreshed.
        self._send("POST", "/_refresh")
        if removals:
            deleted = self._send("POST", "/_delete_by_query?refresh=true", {"query": passing_any(list(removals))})
            if deleted["timed_out"] or deleted["failures"]:
                raise SearchUnavailableError("OpenSearch did not finish deleting items")
        return Contents(items=self._count())

    def clear(self) -> Contents:
        with suppress(IndexLostError):
            self._send("DELETE", "")
        self._send("PUT", "", INDEX_DEFINITION)
        return Contents()

    def tidy(self, before: Contents | None, committed: Contents) -> None:
        """The cluster frees its own space."""

    def _search(self, query: Json, sort: list[dict[str, str]], limit: int) -> list[Hit]:
        body = {"query": query, "sort": sort, "size": limit, "track_total_hits": False}
        answer = self._index.send("POST", "/_search?allow_partial_search_results=false", body, seconds=_SEARCH_SECONDS)
        return [HIT.decode(each["_source"][HIT_FIELD]) for each in answer["hits"]["hits"]]

    def _count(self) -> int:
        return int(self._send("POST", "/_count")["count"])

    def _send(self, method: str, path: str, body: object = None) -> Json:
        answer: Json = self._index.send(method, path, body, seconds=_WRITE_SECONDS)
        return answer


def _bulk_requests(items: Sequence[IndexedItem]) -> Iterator[list[Json]]:
    lines: list[Json] = []
    room = _CHARACTERS_PER_REQUEST
    for item in items:
        length = sum(map(len, item.words.values()))
        if lines and length > room:
            yield lines
            lines, room = [], _CHARACTERS_PER_REQUEST
        lines += [{"index": {"_id": item.hit.ref.key}}, item.fields() | {HIT_FIELD: HIT.encode(item.hit)}]
        room -= length
    if lines:
        yield lines
