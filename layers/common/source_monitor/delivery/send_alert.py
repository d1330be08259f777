"""Tells people, in one digest, of outages, and of sources that were auto-paused or have recovered."""

import logging
from dataclasses import replace
from itertools import islice

from source_monitor.adapters.aws.announcers import publish_alert
from source_monitor.core.context import Context
from source_monitor.delivery.rules import alert_digest
from source_monitor.delivery.rules.batches import delivery_after_acceptance, delivery_after_refusal
from source_monitor.domain.source import Lease
from source_monitor.domain.subscriptions import Delivery, DeliveryError, Subscription
from source_monitor.domain.times import MINUTE, after

# An outage larger than this takes more than one digest.
_EVENTS_PER_DIGEST = 50_000
_PAGE = 1000

_log = logging.getLogger(__name__)


def send_alert(context: Context, subscription: Subscription, lease: Lease) -> None:
    def save(delivery: Delivery) -> bool:
        return context.subscriptions.advance(subscription.id, lease, delivery)

    now, delivery, wanted = context.now(), subscription.delivery, subscription.receiver.wanted
    if delivery.not_before > now:
        return
    settled = context.events.settled_position()
    unread = list(islice(context.events.between(delivery.cursor, settled, wanted, _PAGE), _EVENTS_PER_DIGEST))
    cursor = unread[-1].position if len(unread) == _EVENTS_PER_DIGEST else max(settled, delivery.cursor)
    news = [each for each in unread if wanted.passes(each.event) and alert_digest.is_news(each.event)]
    if not news:
        save(replace(delivery, cursor=cursor))
        return
    if (send_at := alert_digest.send_at(news)) > now:
        save(replace(delivery, not_before=send_at))
        return
    # The wait before the next digest is stored first, so that even a crash cannot send two close together.
    delivery = replace(delivery, not_before=after(now, context.settings.alert_interval_minutes * MINUTE))
    if not save(delivery):
        return
    subject, message = alert_digest.compose([each.event for each in news], context.resources.stack_name)
    try:
        publish_alert(context.clients, context.resources.alert_topic_arn or "", subject, message)
    except DeliveryError as error:
        _log.warning("SNS did not take the digest: %s", error)
        save(replace(delivery_after_refusal(delivery, str(error), now), not_before=delivery.not_before))
    else:
        save(delivery_after_acceptance(delivery, cursor, now))
