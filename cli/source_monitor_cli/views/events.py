"""Prints events, one line each, as they arrive."""

from source_monitor_cli.client import Event
from source_monitor_cli.output.lines import Style
from source_monitor_cli.output.table import Column, Layout
from source_monitor_cli.output.words import clock, listed
from source_monitor_cli.views.items import title_of

_STYLES: dict[str, Style] = {
    "source.auto_paused": "red",
    "source.down": "red",
    "outage.started": "red",
    "source.recovered": "green",
    "source.up": "green",
    "outage.ended": "green",
    "source.warning": "yellow",
}
_COLUMNS = (
    Column("TIME", min_width=11),
    Column("TYPE", min_width=18),
    Column("SOURCE", min_width=16),
    Column("ABOUT", may_cut=True),
)


class EventLines:
    def __init__(self) -> None:
        self._layout = Layout(_COLUMNS)
        self._has_titles = False

    def say(self, event: Event) -> None:
        if not self._has_titles:
            self._layout.say_titles()
            self._has_titles = True
        kind = event["type"]
        self._layout.say_row(
            [clock(event["at"], "%m-%d %H:%M"), (kind, _STYLES.get(kind, "")), event["source_id"] or "-", _about(event)]
        )


def _about(event: Event) -> str:
    data = event["data"]
    if "item" in data:
        return title_of(data["item"])
    if outage := data.get("outage"):
        return listed(outage["domain"] or "Our own network", (outage["error"] or {}).get("message"), separator=": ")
    moved_to = data.get("feed_url") if event["type"] == "source.moved" else None
    detail = data.get("reason") or (data.get("error") or {}).get("message") or data.get("warning") or moved_to
    return listed(data.get("source_name"), detail, separator=": ")
