"""Checks a webhook's writable fields, and says what an edit does to a delivery that is under way."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from source_monitor.domain.events import filter_for
from source_monitor.domain.refusals import InvalidInputError
from source_monitor.domain.source_rules import single_line, valid_headers, valid_tags
from source_monitor.domain.subscriptions import Channel, Receiver, Subscription, WebhookFormat
from source_monitor.domain.times import Instant
from source_monitor.domain.urls import MASK, holds_mask, masked, usable_url
from source_monitor.search.rules.query import parse_query

# The fields that were sent, as the API names them. None puts one back to its default.
Changes: TypeAlias = Mapping[str, Any]

_DEFAULTS = Receiver(Channel.WEBHOOK, 0)
_OUR_HEADERS = {"content-type", "webhook-id", "webhook-signature", "webhook-timestamp"}


def edited_webhook(webhook: Subscription, changes: Changes, now: Instant) -> Subscription:
    """The cursor and the secret always stay."""
    before, delivery = webhook.receiver, webhook.delivery
    after = changed_receiver(before, changes)
    if _contents(after) != _contents(before):
        delivery = replace(delivery, batch=None)
    if "active" in changes or after.url != before.url:
        delivery = replace(delivery, gone=False)
    # The edit may have mended what failed, so a back-off ends. The failures stand until something is accepted.
    if replace(after, name=before.name) != before or delivery.gone != webhook.delivery.gone:
        delivery = replace(delivery, not_before=min(delivery.not_before, now))
    return Subscription(webhook.id, after, delivery)


def changed_receiver(stored: Receiver, changes: Changes) -> Receiver:
    values = {name: _value_to_store(name, value, stored) for name, value in changes.items()}
    wanted = filter_for(values.pop("types") or ()) if "types" in values else stored.filter
    tags = valid_tags(values.pop("tags") or ()) if "tags" in values else stored.filter.tags
    receiver = replace(stored, filter=replace(wanted, tags=tags), **values)
    for name, only_for in (("content", WebhookFormat.EVENTS), ("routing_key", WebhookFormat.PAGERDUTY)):
        if receiver.format is not only_for:
            if values.get(name):
                raise InvalidInputError(f"{name} is only for the format {only_for}")
            receiver = replace(receiver, **{name: getattr(_DEFAULTS, name)})
    if receiver.format is WebhookFormat.PAGERDUTY and not receiver.routing_key:
        raise InvalidInputError("routing_key: the format pagerduty needs the integration key of a PagerDuty service")
    return receiver


def _contents(receiver: Receiver) -> object:
    """What decides which events make a batch."""
    return (
        receiver.wanted,
        receiver.format,
        receiver.query,
        receiver.wants_backfill,
        receiver.once_per_story,
        receiver.content,
    )


def _value_to_store(name: str, value: Any, stored: Receiver) -> Any:
    match name:
        case "types" | "tags":
            return value
        case "url":
            return _url(value or "", stored.url)
        case "headers":
            return _headers(value or {}, stored.headers)
        case _ if value is None:
            return getattr(_DEFAULTS, name)
        case "name":
            return single_line(value, name) or None
        case "query":
            parse_query(value)
            return value.strip() or None
        case "routing_key":
            return _unmasked(name, single_line(value, name), stored.routing_key) or None
    return value


def _url(text: str, stored: str) -> str:
    # A URL that is sent back as it was shown keeps its password.
    if stored and text == masked(stored):
        return stored
    url = usable_url(text, "url")
    if holds_mask(url):
        raise InvalidInputError(f"url needs the real secret in place of {MASK}")
    return url


def _headers(sent: Mapping[str, str], stored: Mapping[str, str]) -> dict[str, str]:
    if ours := [name for name in sent if name.lower() in _OUR_HEADERS]:
        raise InvalidInputError(f"headers: {ours[0]} is set by the delivery itself")
    by_name = {name.lower(): value for name, value in stored.items()}
    headers = {name: _unmasked("headers", value, by_name.get(name.lower())) for name, value in sent.items()}
    try:
        return valid_headers(headers)
    except InvalidInputError as error:
        raise InvalidInputError(str(error).removeprefix("custom_")) from None


def _unmasked(field: str, value: str, stored: str | None) -> str:
    if value != MASK:
        return value
    if stored is None:
        raise InvalidInputError(f"{field}: {MASK} keeps a stored value, and there is none")
    return stored
