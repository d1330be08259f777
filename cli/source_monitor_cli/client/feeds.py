"""`client.feeds`: output feeds, which are saved searches."""

from collections.abc import Iterator, Sequence
from typing import Unpack, cast

from source_monitor_cli.client.shapes.search import OutputFeed, OutputFeedFields
from source_monitor_cli.client.transport import Transport, path_of


class Feeds:
    def __init__(self, transport: Transport) -> None:
        self._api = transport

    def add(
        self, name: str, *, query: str | None = None, tags: Sequence[str] | None = None, distinct: bool = False
    ) -> OutputFeed:
        """Raises ConflictError if another feed has the name."""
        body = {"name": name, "query": query, "tags": tags, "distinct": distinct}
        return cast(OutputFeed, self._api.json("POST", "/v1/feeds", body=body))

    def get(self, feed_id: str) -> OutputFeed:
        return cast(OutputFeed, self._api.json("GET", path_of("/v1/feeds/{}", feed_id)))

    def edit(self, feed_id: str, **fields: Unpack[OutputFeedFields]) -> OutputFeed:
        """Changes only the fields that are given, and keeps the URL. None puts a field back to its default."""
        return cast(OutputFeed, self._api.json("PATCH", path_of("/v1/feeds/{}", feed_id), body=fields, repeatable=True))

    def remove(self, feed_id: str) -> None:
        self._api.send("DELETE", path_of("/v1/feeds/{}", feed_id))

    def list(self, *, limit: int | None = None) -> Iterator[OutputFeed]:
        return self._api.rows("/v1/feeds", {}, limit)
