"""Subscriptions: a receiver, and a cursor that advances under a lease."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from source_monitor.adapters.storage.codec import Codec
from source_monitor.adapters.storage.control_row import ONLY, ControlRow
from source_monitor.adapters.storage.rows import ConditionFailedError, conditionally
from source_monitor.domain.refusals import ConflictError
from source_monitor.domain.source import Lease
from source_monitor.domain.subscriptions import Delivery, Receiver, Subscription, Telling
from source_monitor.domain.times import Instant

_PARTITION = "subscription"
_RECEIVER = Codec(Receiver)
_DELIVERY = Codec(Delivery)
_TELLING = Codec(Telling)
_EDIT_TRIES = 10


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

    def edit(self, subscription_id: str, change: Callable[[Subscription], Subscription]) -> Subscription | None:
        """Stores what `change` makes of the current row, and returns it. None means that it was deleted.

        The lease is revoked, so that a running delivery stops before it sends anything more under the old settings.
        """
        for _ in range(_EDIT_TRIES):
            if (row := ControlRow.find(_PARTITION, subscription_id)) is None:
                return None
            before = _subscription_of(row)
            if (after := change(before)) == before:
                return after
            value, state = _RECEIVER.encode(after.receiver), _DELIVERY.encode(after.delivery)
            actions = [ControlRow.value.set(value), ControlRow.state.set(state), *ControlRow.releasing()]
            unchanged = (ControlRow.value == row.value) & (ControlRow.state == row.state)
            with suppress(ConditionFailedError):
                ControlRow.change((_PARTITION, subscription_id), actions, unchanged)
                return after
        raise ConflictError("The webhook kept changing while it was edited; try again")

    def delete(self, subscription_id: str) -> None:
        ControlRow(_PARTITION, subscription_id).delete()

    def claim(self, subscription_id: str, lease: Lease, now: Instant) -> Subscription | None:
        free = ControlRow.key.exists() & (ControlRow.unleased(now) | ControlRow.held_by(lease))
        with suppress(ConditionFailedError):
            row = ControlRow.change((_PARTITION, subscription_id), ControlRow.leasing(lease), free, "ALL_NEW")
            return _subscription_of(row) if row else None
        return None

    def advance(self, subscription_id: str, lease: Lease, delivery: Delivery) -> bool:
        """Saves the delivery's progress. Returns False if the subscription was deleted, edited or rewound meanwhile."""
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

    def tellings(self, subscription_id: str, story_keys: Iterable[str], now: Instant) -> dict[str, Telling]:
        rows = ControlRow.find_all((f"story#{subscription_id}#{key}", ONLY) for key in story_keys)
        # DynamoDB can take days to delete a row that has expired.
        return {row.partition.rpartition("#")[2]: _TELLING.decode(row.value) for row in rows if row.expires_at > now}

    def save_tellings(self, subscription_id: str, tellings: Mapping[str, Telling], until: Instant) -> None:
        ControlRow.put_all(
            [
                ControlRow(
                    f"story#{subscription_id}#{key}", ONLY, value=_TELLING.encode(each), expires_at=math.ceil(until)
                )
                for key, each in tellings.items()
            ]
        )


def _subscription_of(row: ControlRow) -> Subscription:
    return Subscription(row.key, _RECEIVER.decode(row.value), _DELIVERY.decode(row.state))
