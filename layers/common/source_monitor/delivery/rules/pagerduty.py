"""Turns an event into a call to PagerDuty's Events API v2."""

from source_monitor.delivery.rules.notices import Notice
from source_monitor.domain.events import Event, EventType, Json
from source_monitor.domain.text import clip

_SUMMARY_BYTES = 1024
_RESOLVING = (EventType.SOURCE_UP, EventType.SOURCE_DELETED, EventType.SOURCE_RECOVERED, EventType.OUTAGE_ENDED)
_SEVERITIES = {
    EventType.OUTAGE_STARTED: "critical",
    EventType.SOURCE_DOWN: "error",
    EventType.SOURCE_AUTO_PAUSED: "error",
    EventType.SOURCE_MOVED: "info",
    EventType.SOURCE_CREATED: "info",
}


def pagerduty_call(event: Event, notice: Notice, routing_key: str) -> Json:
    call: Json = {"routing_key": routing_key, "dedup_key": f"source-monitor/{_subject(event)}"}
    if event.type in _RESOLVING:
        return call | {"event_action": "resolve"}
    about = event.data.get("outage") or event.data
    payload = {
        "summary": clip(" — ".join(filter(None, (notice.title, notice.aside))), _SUMMARY_BYTES),
        "source": about["domain"] or "source-monitor",
        "severity": _SEVERITIES.get(event.type, "warning"),
        "timestamp": event.at,
        "class": event.type.value,
        "custom_details": {"details": " ".join(notice.details), "source_id": event.source_id},
    }
    links = {"links": [{"href": notice.url, "text": notice.title}]} if notice.url else {}
    return call | {"event_action": "trigger", "payload": payload, "client": "Source Monitor"} | links


def _subject(event: Event) -> str:
    """What the alert is about. A trigger and the event that resolves it must agree on this."""
    if event.source_id is None:
        return f"outage/{event.data['outage']['id']}"
    if event.type.is_about_an_item:
        return f"item/{event.source_id}/{event.data['item']['id']}"
    if event.type in (EventType.SOURCE_MOVED, EventType.SOURCE_WARNING, EventType.SOURCE_CREATED):
        return f"event/{event.id}"
    # A source that is down and then paused is one alert.
    return f"source/{event.source_id}"
