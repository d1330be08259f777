"""Prints a table of outages."""

from collections.abc import Iterable

from source_monitor_cli.client import Outage
from source_monitor_cli.output.lines import Span
from source_monitor_cli.output.table import Column, say_table
from source_monitor_cli.output.words import clock, duration, seconds_until


def say_outages(outages: Iterable[Outage]) -> int:
    columns = [*map(Column, ("ID", "STARTED", "LASTED", "OF")), Column("SOURCES", is_number=True)]
    return say_table([*columns, Column("ERROR", may_cut=True)], map(_row, outages))


def _row(outage: Outage) -> list[Span]:
    started, ended = outage["started_at"], outage["ended_at"]
    seconds = (seconds_until(ended) if ended else 0) - seconds_until(started)
    lasted: Span = duration(seconds) if ended else (f"{duration(max(seconds, 0))}, open", "red")
    what = outage["domain"] or "our network"
    return [outage["id"], clock(started), lasted, what, f"{outage['sources']:,}", outage["error"]["message"]]
