"""Offers one webhook, or the EventBridge bus, its events in order. The cursor moves only past what was accepted."""

import logging
import secrets
from collections.abc import Sequence
from dataclasses import replace

from source_monitor.adapters.aws.announcers import put_events
from source_monitor.core.context import Context
from source_monitor.core.time_left import TimeLeft
from source_monitor.delivery.read_events import events_after
from source_monitor.delivery.rules import batches as rules
from source_monitor.domain.errors import FetchError
from source_monitor.domain.events import Event
from source_monitor.domain.source import Lease
from source_monitor.domain.subscriptions import Batch, Channel, Delivery, DeliveryError, Receiver, Subscription
from source_monitor.domain.urls import without_queries
from source_monitor.domain.web import Request

# Besides the request itself, an attempt needs this long for a quick retry's wait and for its writes.
_SPARE_SECONDS = 40

_log = logging.getLogger(__name__)


def deliver_events(context: Context, subscription: Subscription, lease: Lease, time_left: TimeLeft) -> None:
    receiver, delivery = subscription.receiver, subscription.delivery
    caught_up_at = context.events.settled_position()
    while time_left.allows(context.settings.webhook_timeout_seconds + _SPARE_SECONDS):
        # The first retries are due before the next tick, so they are awaited here. Longer waits are not.
        if (wait := delivery.not_before - context.now()) > max(rules.QUICK_RETRY_SECONDS):
            return
        context.sleep(max(wait, 0))
        if delivery.batch:
            logged, cursor = context.events.at(delivery.batch.positions), delivery.batch.positions[-1]
        else:
            caught_up_at = context.events.settled_position()
            logged, cursor = events_after(
                context, delivery.cursor, receiver.filter, rules.BATCH_EVENTS, rules.BATCH_BYTES
            )
        if logged:
            batch = delivery.batch or Batch(f"msg_{secrets.token_hex(12)}", tuple(each.position for each in logged))
            delivery = replace(delivery, batch=batch)
            # The batch is stored before it is sent, so that a retry has the same id and events. The write fails if the
            # webhook was deleted or rewound meanwhile.
            if not context.subscriptions.advance(subscription.id, lease, delivery):
                return
            delivery = _offer_batch(context, receiver, delivery, batch.id, [each.event for each in logged], cursor)
        else:
            delivery = replace(delivery, cursor=cursor, batch=None)
        caught_up = not logged and cursor >= caught_up_at
        if not context.subscriptions.advance(subscription.id, lease, delivery) or caught_up:
            return


def _offer_batch(
    context: Context, receiver: Receiver, delivery: Delivery, batch_id: str, events: Sequence[Event], cursor: str
) -> Delivery:
    try:
        if receiver.channel is Channel.EVENTBRIDGE:
            put_events(context.clients, context.resources.event_bus_name or "", events)
        else:
            _post_to_webhook(context, receiver, batch_id, events)
    except (DeliveryError, FetchError) as error:
        # The API shows a webhook's last error but not the bus's, so for the bus this log line is the only trace.
        _log.warning("The %s receiver did not take %s: %s", receiver.channel, batch_id, without_queries(str(error)))
        return rules.delivery_after_refusal(delivery, str(error), context.now())
    return rules.delivery_after_acceptance(delivery, cursor, context.now())


def _post_to_webhook(context: Context, receiver: Receiver, batch_id: str, events: Sequence[Event]) -> None:
    body = rules.webhook_body(events)
    request = Request(receiver.url, rules.signed_headers(receiver.secret, batch_id, body, context.now()), body=body)
    with context.web.send(request, "webhook_timeout_seconds") as response:
        if not response.is_success:
            raise DeliveryError(f"The receiver answered with HTTP {response.status}.")
