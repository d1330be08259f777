"""`client.webhooks`."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import cast

from source_monitor_cli.client.events import WantedType, time_text
from source_monitor_cli.client.shapes.items import CreatedWebhook, Webhook
from source_monitor_cli.client.transport import Transport, path_of


class Webhooks:
    def __init__(self, transport: Transport) -> None:
        self._api = transport

    def add(
        self, url: str, *, types: Sequence[WantedType] | None = None, tags: list[str] | None = None
    ) -> CreatedWebhook:
        """Only this reply holds the secret."""
        body = {"url": url, "types": types, "tags": tags}
        return cast(CreatedWebhook, self._api.json("POST", "/v1/webhooks", body=body))

    def get(self, webhook_id: str) -> Webhook:
        return cast(Webhook, self._api.json("GET", path_of("/v1/webhooks/{}", webhook_id)))

    def remove(self, webhook_id: str) -> None:
        self._api.send("DELETE", path_of("/v1/webhooks/{}", webhook_id))

    def replay(self, webhook_id: str, since: datetime | str) -> Webhook:
        path = path_of("/v1/webhooks/{}/replay", webhook_id)
        return cast(Webhook, self._api.json("POST", path, body={"since": time_text(since)}, repeatable=True))

    def list(self, *, limit: int | None = None) -> Iterator[Webhook]:
        return self._api.rows("/v1/webhooks", {}, limit)
