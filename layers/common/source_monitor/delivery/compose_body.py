"""Writes events as the body of one request, in a webhook's format."""

import json
from collections.abc import Sequence

from source_monitor.core.context import Context
from source_monitor.delivery.rules.batches import webhook_body
from source_monitor.delivery.rules.chat_markup import markup_for
from source_monitor.delivery.rules.chat_messages import chat_text, notices_for_one_message, stand_in_text
from source_monitor.delivery.rules.notices import Notice, notice_of
from source_monitor.delivery.rules.pagerduty import pagerduty_call
from source_monitor.delivery.whole_items import with_whole_items
from source_monitor.domain.events import Event, Json
from source_monitor.domain.masking import SourceSecrets
from source_monitor.domain.subscriptions import Receiver, WebhookFormat


def compose_body(
    context: Context, receiver: Receiver, events: Sequence[Event], *, may_leave_some: bool = False
) -> tuple[bytes, int]:
    """Returns the body, and how many of the first events it stands for."""
    if receiver.format is WebhookFormat.EVENTS:
        if receiver.content:
            events = with_whole_items(context, events, may_leave_some=may_leave_some)
        return webhook_body(events), len(events)
    if receiver.format is WebhookFormat.PAGERDUTY:
        (notice,) = _notices(context, events[:1])
        return _encoded(pagerduty_call(events[0], notice, receiver.routing_key or "")), 1
    markup, notices = markup_for(receiver.format, receiver.url), _notices(context, events)
    count = notices_for_one_message(notices, markup) if may_leave_some else len(notices)
    return _encoded(markup.payload(chat_text(notices[:count], markup))), count


def stand_in_body(receiver: Receiver, events: Sequence[Event]) -> bytes:
    text = stand_in_text([event.type for event in events])
    return _encoded(markup_for(receiver.format, receiver.url).payload(text))


def _notices(context: Context, events: Sequence[Event]) -> list[Notice]:
    sources = context.source_queries.by_id([event.source_id for event in events if event.source_id])
    notices = []
    for event in events:
        # The event's own URL counts too, since the source may have been edited or deleted since.
        secrets = SourceSecrets.of(event.data.get("feed_url", ""), {})
        if source := sources.get(event.source_id or ""):
            secrets = secrets.joined(SourceSecrets.of(source.config.feed_url, source.config.custom_headers))
        notices.append(notice_of(event, secrets))
    return notices


def _encoded(payload: Json) -> bytes:
    return json.dumps(payload, ensure_ascii=False).encode()
