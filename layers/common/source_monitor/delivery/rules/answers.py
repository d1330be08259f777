"""Reads a receiver's answer: whether it took the delivery, why not, and how long it asks us to wait."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from http import HTTPStatus
from urllib.parse import unquote

from source_monitor.delivery.rules.batches import delivery_after_acceptance, delivery_after_refusal
from source_monitor.domain.subscriptions import Delivery, Receiver, WebhookFormat
from source_monitor.domain.times import DAY, Instant, after
from source_monitor.domain.urls import MASK
from source_monitor.domain.web import SNIFFED_BYTES, Response
from source_monitor.fetching.rules.response_hints import retry_after_seconds

_MALFORMED = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
# A reason is kept only if it is a few plain words, so that no page, URL or echoed request is ever stored.
_PLAIN_WORDS = re.compile(r"[A-Za-z][A-Za-z_ .,'():-]{0,150}")
_SECRET_PART = re.compile(r"[\w-]{8,}")


@dataclass(frozen=True)
class Answer:
    # None if the delivery was accepted.
    error: str | None = None
    http_status: int | None = None
    wait_seconds: float = 0
    gone: bool = False

    @property
    def is_malformed(self) -> bool:
        return self.http_status in _MALFORMED


def answer_in(response: Response, receiver: Receiver, now: Instant) -> Answer:
    status, wait = response.status, _wait_asked_for(response, receiver.format, now)
    if response.is_success:
        return Answer(None, status, wait)
    if receiver.format is WebhookFormat.EVENTS:
        return Answer(f"The receiver answered with HTTP {status}.", status, wait)
    reason = _reason(response, receiver)
    gone = status == HTTPStatus.GONE or (status == HTTPStatus.NOT_FOUND and receiver.format is WebhookFormat.DISCORD)
    error = f"The receiver answered with HTTP {status}{f' ({reason})' if reason else ''}."
    return Answer(error + " That means that the webhook is gone." * gone, status, wait, gone)


def delivery_after_answer(delivery: Delivery, answer: Answer, cursor: str, now: Instant) -> Delivery:
    if answer.error is None:
        delivery = delivery_after_acceptance(delivery, cursor, now)
    else:
        delivery = replace(delivery_after_refusal(delivery, answer.error, now), gone=answer.gone)
    asked = after(now, answer.wait_seconds) if answer.wait_seconds else 0
    return replace(delivery, not_before=max(delivery.not_before, asked))


def _wait_asked_for(response: Response, format: WebhookFormat, now: Instant) -> float:
    headers = response.headers
    waits = [] if response.is_success else [retry_after_seconds(headers, now)]
    # Discord says in advance when the next request would be one too many.
    if format is WebhookFormat.DISCORD and headers.get("x-ratelimit-remaining") == "0":
        waits.append(retry_after_seconds({"retry-after": headers.get("x-ratelimit-reset-after", "")}, now))
    return min(max(filter(None, waits), default=0), DAY)


def _reason(response: Response, receiver: Receiver) -> str | None:
    """Slack answers with a word such as `no_service`. Discord, Mattermost and PagerDuty put a `message` in JSON."""
    text = response.read(SNIFFED_BYTES).decode(errors="replace").strip()
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        text = str(json.loads(text)["message"])
    if not _PLAIN_WORDS.fullmatch(text):
        return None
    # The read-only token sees the last error, and a receiver may echo what it was sent.
    sent = " ".join([unquote(receiver.url), receiver.routing_key or "", *receiver.headers.values()])
    for part in _SECRET_PART.findall(sent):
        text = text.replace(part, MASK)
    return text.rstrip(".")
