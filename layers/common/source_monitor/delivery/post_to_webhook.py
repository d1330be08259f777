"""Makes one request to a webhook."""

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from source_monitor import __version__
from source_monitor.delivery.rules.answers import Answer, answer_in
from source_monitor.delivery.rules.batches import signed_headers
from source_monitor.domain.errors import FetchError
from source_monitor.domain.subscriptions import Receiver, WebhookFormat
from source_monitor.domain.times import Instant
from source_monitor.domain.web import Request

if TYPE_CHECKING:
    from source_monitor.adapters.web.client import WebClient


def post_to_webhook(web: "WebClient", receiver: Receiver, batch_id: str, body: bytes, now: Instant) -> Answer:
    url, headers = receiver.url, {"Content-Type": "application/json", "Accept": "*/*"}
    if receiver.format is WebhookFormat.EVENTS:
        headers = signed_headers(receiver.secret, batch_id, body, now)
    elif receiver.format is WebhookFormat.DISCORD:
        # Discord asks every program for a User-Agent of this form.
        url, headers["User-Agent"] = _with_wait(url), f"DiscordBot (source-monitor, {__version__})"
    try:
        with web.send(Request(url, headers, receiver.headers, body), "webhook_timeout_seconds") as response:
            return answer_in(response, receiver, now)
    except FetchError as error:
        return Answer(str(error))


def _with_wait(url: str) -> str:
    """Without `wait=true`, Discord answers 204 even for a message that it fails to save."""
    parts = urlsplit(url)
    others = [pair for pair in parts.query.split("&") if pair.partition("=")[0] not in ("", "wait")]
    return parts._replace(query="&".join([*others, "wait=true"])).geturl()
