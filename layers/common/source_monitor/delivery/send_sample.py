"""Tests a webhook with one made-up event. Its cursor and its record of failures are left alone."""

import secrets

from source_monitor.adapters.web.client import WebClient
from source_monitor.core.context import Context
from source_monitor.delivery.compose_body import compose_body
from source_monitor.delivery.post_to_webhook import post_to_webhook
from source_monitor.delivery.rules.answers import Answer
from source_monitor.delivery.rules.samples import sample_event
from source_monitor.domain.events import EventType
from source_monitor.domain.subscriptions import Receiver, WebhookFormat

# API Gateway waits 30 seconds at most.
_LONGEST_REQUEST_SECONDS = 20


def send_sample(context: Context, receiver: Receiver) -> Answer:
    web, settings, now = context.web, context.settings, context.now()
    if settings.webhook_timeout_seconds > _LONGEST_REQUEST_SECONDS:
        web = WebClient(settings.model_copy(update={"webhook_timeout_seconds": _LONGEST_REQUEST_SECONDS}))
    body, _ = compose_body(context, receiver, [sample_event(_sample_type(receiver), now)])
    return post_to_webhook(web, receiver, f"msg_{secrets.token_hex(12)}", body, now)


def _sample_type(receiver: Receiver) -> EventType:
    # PagerDuty drops a resolve that matches no alert, so nobody is woken.
    if receiver.format is WebhookFormat.PAGERDUTY:
        return EventType.SOURCE_UP
    # A program gets a type that it has asked for. In a chat, a made-up outage would alarm people.
    return EventType.ITEM_CREATED if receiver.format.is_chat else receiver.wanted.wanted_types[0]
