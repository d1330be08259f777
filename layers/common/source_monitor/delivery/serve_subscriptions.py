"""Serves all subscriptions side by side, so that a dead or slow receiver delays no other."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial

from source_monitor.core.context import Context
from source_monitor.core.time_left import TimeLeft
from source_monitor.delivery.deliver_events import deliver_events
from source_monitor.delivery.manage_webhooks import MAX_WEBHOOKS, first_unread, lag_seconds
from source_monitor.delivery.send_alert import send_alert
from source_monitor.domain.events import EventFilter, EventType
from source_monitor.domain.subscriptions import Channel, Delivery, Receiver, Subscription
from source_monitor.domain.times import DAY, HOUR, instant_of, sortable

_ROUND_SECONDS = 1.0
_SECONDS_FOR_A_ROUND = 75
# A new stack may log events before its bus and alerts subscriptions exist, so they start this far back.
_BUILT_IN_LOOK_BACK_SECONDS = HOUR
_ALERT_EVENTS = EventFilter(
    (EventType.SOURCE_AUTO_PAUSED, EventType.SOURCE_RECOVERED, EventType.OUTAGE_STARTED, EventType.OUTAGE_ENDED)
)


def serve_subscriptions(context: Context, time_left: TimeLeft) -> float | None:
    """Returns the largest lag in seconds, or None if there is no subscription."""
    subscriptions = _sync_built_in_subscriptions(context, context.subscriptions.all())
    if not subscriptions:
        return None
    running: dict[str, Future[None]] = {}
    with ThreadPoolExecutor(MAX_WEBHOOKS + len(Channel)) as pool:
        # While a slow receiver keeps this invocation from taking the next nudge, the others are served again.
        while True:
            for each in subscriptions:
                earlier = running.get(each.id)
                if earlier is None or (earlier.done() and not earlier.exception()):
                    running[each.id] = pool.submit(_serve, context, each, time_left)
            if not wait(running.values(), _ROUND_SECONDS).not_done or not time_left.allows(_SECONDS_FOR_A_ROUND):
                break
            subscriptions = context.subscriptions.all()
    for future in running.values():
        future.result()
    return max((_reported_lag(context, each) for each in context.subscriptions.all()), default=0)


def _serve(context: Context, subscription: Subscription, time_left: TimeLeft) -> None:
    now, delivery, lease = context.now(), subscription.delivery, context.new_lease()
    if delivery.not_before > now or not subscription.is_active:
        return
    # A lease costs two writes, so an idle subscription takes one only to move its cursor on once a day.
    if not (delivery.batch or instant_of(delivery.cursor) < now - DAY or first_unread(context, subscription)):
        return
    if claimed := context.subscriptions.claim(subscription.id, lease, now):
        try:
            if claimed.receiver.channel is Channel.ALERTS:
                send_alert(context, claimed, lease)
            elif claimed.is_active:
                deliver_events(context, claimed, lease, time_left)
        finally:
            context.subscriptions.release(claimed.id, lease)


def _sync_built_in_subscriptions(context: Context, stored: list[Subscription]) -> list[Subscription]:
    """Creates, changes or deletes the bus and alerts subscriptions to match the stack's parameters, and returns all."""
    now, resources = context.now(), context.resources
    by_id = {each.id: each for each in stored}
    for channel, target, wanted in (
        (Channel.EVENTBRIDGE, resources.event_bus_name, EventFilter(all_types=context.settings.event_bus_all_types)),
        (Channel.ALERTS, resources.alert_topic_arn, _ALERT_EVENTS),
    ):
        if target and channel not in by_id:
            delivery = Delivery(sortable(now - _BUILT_IN_LOOK_BACK_SECONDS))
            by_id[channel] = Subscription(channel.value, Receiver(channel, now, wanted), delivery)
            context.subscriptions.ensure(by_id[channel])
        elif target and (receiver := by_id[channel].receiver).filter != wanted:
            # Only the filter changes, so the cursor stays and nothing is sent twice.
            change = partial(replace, receiver=replace(receiver, filter=wanted))
            by_id[channel] = context.subscriptions.edit(channel.value, change) or by_id[channel]
        elif not target and channel in by_id:
            del by_id[channel]
            context.subscriptions.delete(channel.value)
    return list(by_id.values())


def _reported_lag(context: Context, subscription: Subscription) -> float:
    # Alerts are gathered into digests on purpose, so their wait counts as lag only after a failure.
    waits_by_design = subscription.receiver.channel is Channel.ALERTS and not subscription.delivery.failures
    return 0 if waits_by_design or not subscription.receiver.active else lag_seconds(context, subscription)
