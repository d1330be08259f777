"""Adds, finds and rewinds webhooks, and says how far behind each is."""

import base64
import secrets

from source_monitor.core.context import Context
from source_monitor.delivery.read_events import oldest_kept
from source_monitor.delivery.rules.batches import SECRET_PREFIX
from source_monitor.domain.events import EventFilter
from source_monitor.domain.refusals import ConflictError, CursorExpiredError, InvalidInputError, NotFoundError
from source_monitor.domain.subscriptions import Channel, Delivery, Receiver, Subscription
from source_monitor.domain.times import Instant, instant_of, sortable

# Each webhook takes a thread in the notify function, so their number is limited.
MAX_WEBHOOKS = 50


def add_webhook(context: Context, url: str, wanted: EventFilter) -> Subscription:
    if len(webhooks(context)) >= MAX_WEBHOOKS:
        raise ConflictError(f"A stack can have {MAX_WEBHOOKS} webhooks at most; delete one, or use EventBridge")
    now, secret = context.now(), SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    receiver = Receiver(Channel.WEBHOOK, now, wanted, url, secret)
    webhook = Subscription(secrets.token_hex(8), receiver, Delivery(sortable(now)))
    context.subscriptions.ensure(webhook)
    return webhook


def webhooks(context: Context) -> list[Subscription]:
    return [each for each in context.subscriptions.all() if each.receiver.channel is Channel.WEBHOOK]


def existing_webhook(context: Context, webhook_id: str) -> Subscription:
    webhook = context.subscriptions.get(webhook_id)
    if webhook is None or webhook.receiver.channel is not Channel.WEBHOOK:
        raise NotFoundError("There is no webhook with this id")
    return webhook


def replay_webhook(context: Context, webhook: Subscription, since: Instant) -> Subscription:
    if since > context.now():
        raise InvalidInputError("since lies in the future")
    if since < oldest_kept(context):
        days = context.settings.event_retention_days
        raise CursorExpiredError(f"since is older than the {days:g} days for which events are kept")
    # The cursor never moves forward here, since that would skip events which the receiver has not had.
    cursor = min(sortable(since), webhook.delivery.cursor)
    delivery = Delivery(cursor, last_delivered_at=webhook.delivery.last_delivered_at)
    context.subscriptions.rewind(webhook.id, delivery)
    context.queues.nudge_subscriptions(0)
    return Subscription(webhook.id, webhook.receiver, delivery)


def lag_seconds(context: Context, subscription: Subscription) -> float:
    """The age of the oldest settled event that the receiver has yet to be offered, or to accept."""
    delivery = subscription.delivery
    oldest = delivery.batch.positions[0] if delivery.batch else first_unread(context, subscription)
    return round(context.now() - instant_of(oldest), 1) if oldest else 0


def first_unread(context: Context, subscription: Subscription) -> str | None:
    settled = context.events.settled_position()
    unread = context.events.between(subscription.delivery.cursor, settled, subscription.receiver.filter, 1)
    return next((each.position for each in unread), None)
