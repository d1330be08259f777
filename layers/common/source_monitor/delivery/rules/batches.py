"""How events are batched for a receiver, signed, and offered again."""

import base64
import hmac
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from source_monitor.core.rules.backoff import doubled_wait
from source_monitor.domain.events import Event, EventFilter, LoggedEvent
from source_monitor.domain.fleet import ROWS_PER_REQUEST
from source_monitor.domain.subscriptions import Delivery, WebhookFormat
from source_monitor.domain.text import clip
from source_monitor.domain.times import HOUR, MINUTE, Instant, after

BATCH_EVENTS = 100
# This leaves room below 256 KB for a webhook's envelope, and for what EventBridge adds to each entry.
BATCH_BYTES = 250_000
SECRET_PREFIX = "whsec_"
QUICK_RETRY_SECONDS = (5.0, 15.0)


@dataclass(frozen=True)
class Pace:
    """How much of the log is read for one request, and the pause between two requests."""

    events_read: int
    bytes_read: int
    seconds_between: float


# Slack allows a message a second. A chat reads far ahead, so that a flood becomes few digests.
_CHAT_PACE = Pace(1000, 3_000_000, 1.0)
PACES = {
    WebhookFormat.EVENTS: Pace(BATCH_EVENTS, BATCH_BYTES, 0),
    WebhookFormat.SLACK: _CHAT_PACE,
    WebhookFormat.DISCORD: _CHAT_PACE,
    # PagerDuty takes one event a call, and about 120 calls a minute.
    WebhookFormat.PAGERDUTY: Pace(20, BATCH_BYTES, 0.5),
}


def take_wanted_events(
    logged: Iterable[LoggedEvent], wanted: EventFilter, start: str, end: str, limit: int, max_bytes: int
) -> tuple[list[LoggedEvent], str]:
    """The first wanted events between `start` and `end`, and the position to go on from."""
    found: list[LoggedEvent] = []
    position, size = start, 0
    for looked_at, each in enumerate(logged):
        passes = wanted.passes(each.event)
        size += bytes_in_batch(each.event) if passes else 0
        if len(found) == limit or looked_at == ROWS_PER_REQUEST or (found and size > max_bytes):
            return found, position
        position = each.position
        if passes:
            found.append(each)
    return found, max(start, end)


def bytes_in_batch(event: Event) -> int:
    return len(_encoded(event)) + 1


def webhook_body(events: Sequence[Event]) -> bytes:
    return b'{"events":[' + b",".join(map(_encoded, events)) + b"]}"


def signed_headers(secret: str, batch_id: str, body: bytes, now: Instant) -> dict[str, str]:
    """Returns the headers that sign `body`, as the Standard Webhooks specification defines them."""
    key, timestamp = base64.b64decode(secret.removeprefix(SECRET_PREFIX)), str(int(now))
    signature = hmac.digest(key, f"{batch_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "webhook-id": batch_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": "v1," + base64.b64encode(signature).decode(),
    }


def delivery_after_acceptance(delivery: Delivery, cursor: str, now: Instant) -> Delivery:
    return Delivery(cursor, not_before=delivery.not_before, last_delivered_at=now)


def delivery_after_refusal(delivery: Delivery, error: str, now: Instant) -> Delivery:
    quick = len(QUICK_RETRY_SECONDS)
    failures = delivery.failures
    wait = QUICK_RETRY_SECONDS[failures] if failures < quick else doubled_wait(MINUTE, failures - quick, HOUR)
    return replace(
        delivery, failures=failures + 1, not_before=after(now, wait), last_error=clip(error, 500), last_error_at=now
    )


def _encoded(event: Event) -> bytes:
    return json.dumps(event.fields(), ensure_ascii=False, separators=(",", ":")).encode()
