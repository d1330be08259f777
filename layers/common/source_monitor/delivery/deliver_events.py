"""Offers one webhook, or the EventBridge bus, its events in order. The cursor moves only past what was accepted."""

import logging
import secrets
from collections.abc import Sequence
from dataclasses import replace

from source_monitor.adapters.aws.announcers import put_events
from source_monitor.core.context import Context
from source_monitor.core.time_left import TimeLeft
from source_monitor.delivery.compose_body import compose_body, stand_in_body
from source_monitor.delivery.filter_events import filter_events
from source_monitor.delivery.post_to_webhook import post_to_webhook
from source_monitor.delivery.read_events import events_after
from source_monitor.delivery.rules.answers import Answer, delivery_after_answer
from source_monitor.delivery.rules.batches import PACES, QUICK_RETRY_SECONDS
from source_monitor.domain.events import Event, LoggedEvent
from source_monitor.domain.source import Lease
from source_monitor.domain.subscriptions import Batch, Channel, Delivery, DeliveryError, Receiver, Subscription
from source_monitor.domain.urls import without_queries

# Besides its requests, an attempt needs this long for a quick retry's wait and for its writes.
_SPARE_SECONDS = 40

_log = logging.getLogger(__name__)


def deliver_events(context: Context, subscription: Subscription, lease: Lease, time_left: TimeLeft) -> None:
    receiver, delivery = subscription.receiver, subscription.delivery
    requests, caught_up_at = 1 + receiver.format.is_chat, context.events.settled_position()
    while not delivery.gone and time_left.allows(requests * context.settings.webhook_timeout_seconds + _SPARE_SECONDS):
        ready_at = max(delivery.not_before, (delivery.last_delivered_at or 0) + PACES[receiver.format].seconds_between)
        # The first retries are due before the next tick, so they are awaited here. Longer waits are not.
        if (wait := ready_at - context.now()) > max(QUICK_RETRY_SECONDS):
            return
        context.sleep(max(wait, 0))
        if delivery.batch:
            logged, cursor = context.events.at(delivery.batch.positions), delivery.batch.positions[-1]
        else:
            caught_up_at = context.events.settled_position()
            logged, cursor = _next_events(context, subscription, delivery.cursor, time_left)
        if logged:
            events = [each.event for each in logged]
            body, count = compose_body(context, receiver, events, may_leave_some=not delivery.batch)
            cursor = cursor if count == len(logged) else logged[count - 1].position
            batch = delivery.batch or Batch(f"msg_{secrets.token_hex(12)}", tuple(e.position for e in logged[:count]))
            delivery = replace(delivery, batch=batch)
            # The batch is stored before it is sent, so that a retry has the same id and events. The write fails if the
            # webhook was deleted, edited or rewound meanwhile.
            if not context.subscriptions.advance(subscription.id, lease, delivery):
                return
            delivery = _offer_batch(context, receiver, delivery, batch.id, events[:count], body, cursor)
        else:
            delivery = replace(delivery, cursor=cursor, batch=None)
        caught_up = not logged and cursor >= caught_up_at
        if not context.subscriptions.advance(subscription.id, lease, delivery) or caught_up:
            return


def _next_events(
    context: Context, subscription: Subscription, cursor: str, time_left: TimeLeft
) -> tuple[list[LoggedEvent], str]:
    pace = PACES[subscription.receiver.format]
    logged, cursor = events_after(context, cursor, subscription.receiver.wanted, pace.events_read, pace.bytes_read)
    return filter_events(context, subscription, logged, cursor, time_left)


def _offer_batch(
    context: Context,
    receiver: Receiver,
    delivery: Delivery,
    batch_id: str,
    events: Sequence[Event],
    body: bytes,
    cursor: str,
) -> Delivery:
    if receiver.channel is Channel.EVENTBRIDGE:
        answer = _put_on_the_bus(context, events)
    else:
        answer = post_to_webhook(context.web, receiver, batch_id, body, context.now())
    if answer.error:
        _log.warning("The %s receiver did not take %s: %s", receiver.channel, batch_id, without_queries(answer.error))
    if not (receiver.format.is_chat and answer.is_malformed):
        return delivery_after_answer(delivery, answer, cursor, context.now())
    # A wrong key gets 400 too. Only if a plain notice is accepted was the message at fault, and may it be skipped.
    if (wait := max(answer.wait_seconds, PACES[receiver.format].seconds_between)) <= max(QUICK_RETRY_SECONDS):
        context.sleep(wait)
        refusal = answer.error
        answer = post_to_webhook(context.web, receiver, batch_id, stand_in_body(receiver, events), context.now())
        if answer.error is None:
            skipped = delivery_after_answer(delivery, answer, cursor, context.now())
            return replace(skipped, last_error=f"A message was left out. {refusal}", last_error_at=context.now())
    return delivery_after_answer(delivery, answer, cursor, context.now())


def _put_on_the_bus(context: Context, events: Sequence[Event]) -> Answer:
    try:
        put_events(context.clients, context.resources.event_bus_name or "", events)
    except DeliveryError as error:
        return Answer(str(error))
    return Answer()
