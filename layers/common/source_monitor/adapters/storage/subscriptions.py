"""Subscriptions: a receiver, and a cursor that advances under a lease."""

from contextlib import suppress

from source_monitor.adapters.storage.codec import Codec
from source_monitor.adapters.storage.control_row import ControlRow
from source_monitor.adapters.storage.rows import ConditionFailedError, conditionally
from source_monitor.domain.source import Lease
from source_monitor.domain.subscriptions import Delivery, Receiver, Subscription
from source_monitor.domain.times import Instant

_PARTITION = "subscription"
_RECEIVER = Codec(Receiver)
_DELIVERY = Codec(Delivery)


class SubscriptionStore:
    def all(self) -> list[Subscription]:
        return [_subscription_of(row) for row in ControlRow.query(_PARTITION, consistent_read=True)]

    def get(self, subscription_id: str) -> Subscription | None:
        row = ControlRow.find(_PARTITION, subscription_id)
        return _subscription_of(row) if row else None

    def ensure(self, subscription: Subscription) -> None:
        receiver, delivery = _RECEIVER.encode(subscription.receiver), _DELIVERY.encode(subscription.delivery)
        row = ControlRow(_PARTITION, subscription.id, value=receiver, state=delivery)
        with suppress(ConditionFailedError):
            conditionally(lambda: row.save(ControlRow.key.does_not_exist()))

    def delete(self, subscription_id: str) -> None:
        ControlRow(_PARTITION, subscription_id).delete()

    def claim(self, subscription_id: str, lease: Lease, now: Instant) -> Subscription | None:
        free = ControlRow.key.exists() & (ControlRow.unleased(now) | ControlRow.held_by(lease))
        with suppress(ConditionFailedError):
            row = ControlRow.change((_PARTITION, subscription_id), ControlRow.leasing(lease), free, "ALL_NEW")
            return _subscription_of(row) if row else None
        return None

    def advance(self, subscription_id: str, lease: Lease, delivery: Delivery) -> bool:
        """Saves the delivery's progress. Returns False if the subscription was deleted or rewound meanwhile."""
        with suppress(ConditionFailedError):
            actions = [ControlRow.state.set(_DELIVERY.encode(delivery))]
            ControlRow.change((_PARTITION, subscription_id), [*actions], ControlRow.held_by(lease))
            return True
        return False

    def release(self, subscription_id: str, lease: Lease) -> None:
        with suppress(ConditionFailedError):
            ControlRow.change((_PARTITION, subscription_id), ControlRow.releasing(), ControlRow.held_by(lease))

    def rewind(self, subscription_id: str, delivery: Delivery) -> None:
        """Moves the cursor back and revokes the lease, so that a running delivery cannot undo the move."""
        actions = [ControlRow.state.set(_DELIVERY.encode(delivery)), *ControlRow.releasing()]
        with suppress(ConditionFailedError):
            ControlRow.change((_PARTITION, subscription_id), actions, ControlRow.key.exists())


def _subscription_of(row: ControlRow) -> Subscription:
    return Subscription(row.key, _RECEIVER.decode(row.value), _DELIVERY.decode(row.state))
