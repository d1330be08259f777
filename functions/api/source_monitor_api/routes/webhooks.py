"""Webhooks: add, list, replay and delete."""

from typing import Literal

from aws_lambda_powertools.event_handler import Response
from pydantic import BaseModel, Field

from source_monitor.core.thread_pool import map_in_threads
from source_monitor.delivery import manage_webhooks
from source_monitor.delivery.manage_webhooks import existing_webhook, lag_seconds
from source_monitor.domain.events import EventType, filter_for, time_field
from source_monitor.domain.source_rules import valid_tags
from source_monitor.domain.subscriptions import Subscription
from source_monitor.domain.times import rfc3339
from source_monitor.domain.urls import masked, usable_url
from source_monitor.runtime.wiring import current_context
from source_monitor_api.app import answer, app
from source_monitor_api.openapi import replies
from source_monitor_api.paging import DEFAULT_LIMIT, Cursor, Cursors, Limit
from source_monitor_api.shapes.common import Input, Time, instant_in

_CURSORS = Cursors("webhooks", "[0-9a-f]{16}")


class NewWebhook(Input):
    url: str = Field(examples=["https://example.com/hook"])
    types: list[EventType | Literal["*"]] | None = Field(default=None, description="* means all.")
    tags: list[str] | None = Field(default=None, description="Only sources with one of these. None means all.")


class Replay(Input):
    since: Time


class WebhookView(BaseModel):
    id: str
    url: str
    types: list[EventType | Literal["*"]]
    tags: list[str]
    created_at: Time
    lag_seconds: float = Field(description="The age of the oldest event that it has yet to accept.")
    consecutive_failures: int
    last_error: str | None
    last_error_at: Time | None
    last_delivered_at: Time | None
    next_attempt_at: Time | None


class CreatedWebhook(WebhookView):
    secret: str = Field(description="Shown this once.")


class WebhookList(BaseModel):
    data: list[WebhookView]
    next_cursor: str | None


@app.post("/v1/webhooks", summary="Add a webhook", responses=replies(201, CreatedWebhook, 409))
def create_webhook(webhook: NewWebhook) -> Response[CreatedWebhook]:
    wanted = filter_for(webhook.types or (), valid_tags(webhook.tags or ()))
    created = manage_webhooks.add_webhook(current_context(), usable_url(webhook.url, "url"), wanted)
    return answer(201, CreatedWebhook(**_view(created).model_dump(), secret=created.receiver.secret))


@app.get("/v1/webhooks", summary="List webhooks with their lag")
def list_webhooks(cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT) -> WebhookList:
    after = _CURSORS.key(cursor) or ""
    rest = [webhook for webhook in manage_webhooks.webhooks(current_context()) if webhook.id > after]
    next_cursor = _CURSORS.of(rest[limit - 1].id) if len(rest) > limit else None
    return WebhookList(data=map_in_threads(_view, rest[:limit]), next_cursor=next_cursor)


@app.get("/v1/webhooks/<webhook_id>", summary="Show a webhook")
def get_webhook(webhook_id: str) -> WebhookView:
    return _view(existing_webhook(current_context(), webhook_id))


@app.delete("/v1/webhooks/<webhook_id>", summary="Delete a webhook", responses=replies(204, None))
def delete_webhook(webhook_id: str) -> Response[None]:
    context = current_context()
    context.subscriptions.delete(existing_webhook(context, webhook_id).id)
    return Response(204)


@app.post("/v1/webhooks/<webhook_id>/replay", summary="Send events again", responses=replies(202, WebhookView, 410))
def replay_webhook(webhook_id: str, replay: Replay) -> Response[WebhookView]:
    context = current_context()
    webhook = existing_webhook(context, webhook_id)
    return answer(202, _view(manage_webhooks.replay_webhook(context, webhook, instant_in(replay.since, "since"))))


def _view(webhook: Subscription) -> WebhookView:
    receiver, delivery = webhook.receiver, webhook.delivery
    return WebhookView(
        id=webhook.id,
        url=masked(receiver.url),
        types=["*"] if receiver.filter.all_types else list(receiver.filter.types),
        tags=list(receiver.filter.tags),
        created_at=rfc3339(receiver.created_at),
        lag_seconds=lag_seconds(current_context(), webhook),
        consecutive_failures=delivery.failures,
        last_error=delivery.last_error,
        last_error_at=time_field(delivery.last_error_at),
        last_delivered_at=time_field(delivery.last_delivered_at),
        next_attempt_at=time_field(delivery.not_before if delivery.failures else None),
    )
