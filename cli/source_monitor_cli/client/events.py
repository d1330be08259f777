"""`client.events`."""

import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal, cast

from source_monitor_cli.client.shapes.items import Event, EventPage
from source_monitor_cli.client.transport import PAGE_SIZE, Transport
from source_monitor_cli.client.vocabulary import EventType

WantedType = EventType | Literal["*"]


def time_text(at: datetime | str) -> str:
    """The API takes a time with no zone as UTC."""
    return at if isinstance(at, str) else at.isoformat()


class Events:
    """Oldest first. With no cursor and no `since`, reading starts at the oldest event that is kept."""

    def __init__(self, transport: Transport) -> None:
        self._api = transport

    def page(
        self,
        cursor: str | None = None,
        *,
        since: datetime | str | None = None,
        types: Sequence[WantedType] = (),
        limit: int = PAGE_SIZE,
    ) -> EventPage:
        listed = types if isinstance(types, str) else ",".join(types)
        query = {"cursor": cursor, "since": since and time_text(since), "types": listed or None, "limit": limit}
        return cast(EventPage, self._api.json("GET", "/v1/events", query))

    def follow(
        self,
        cursor: str | None = None,
        *,
        since: datetime | str | None = None,
        types: Sequence[WantedType] = (),
        poll_seconds: float = 2,
    ) -> Iterator[EventPage]:
        """Pages without end. Handle a page's `data`, then store its `next_cursor`, and no event is lost.

        Empty pages come too, since storing their cursors keeps a quiet consumer's from expiring.
        """
        while True:
            page = self.page(cursor, since=since, types=types)
            cursor, caught_up = page["next_cursor"], page["caught_up"]
            yield page
            if caught_up:
                time.sleep(poll_seconds)

    def list(
        self, cursor: str | None = None, *, since: datetime | str | None = None, types: Sequence[WantedType] = ()
    ) -> Iterator[Event]:
        """The events that can be read now."""
        for page in self.follow(cursor, since=since, types=types):
            yield from page["data"]
            if page["caught_up"]:
                return
