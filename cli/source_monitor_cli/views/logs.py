"""Prints log entries, as a table or in full."""

from collections.abc import Iterable

from source_monitor_cli.client import LogEntry
from source_monitor_cli.output.lines import Span, Style, say, say_fields
from source_monitor_cli.output.table import Column, say_table
from source_monitor_cli.output.words import clock, listed, moment
from source_monitor_cli.views.sources import error_fields

_LEVEL_STYLES: dict[str, Style] = {"warning": "yellow", "error": "red"}


def say_source_log(entries: Iterable[LogEntry]) -> int:
    columns = [Column("TIME"), Column("KIND"), Column("RESULT"), Column("MESSAGE", may_cut=True)]
    return say_table(columns, ([clock(each["at"]), each["kind"], _result(each), each["message"]] for each in entries))


def say_fleet_log(entries: Iterable[LogEntry]) -> int:
    columns = [Column("TIME"), Column("SOURCE"), Column("RESULT"), Column("MESSAGE", may_cut=True)]
    return say_table(
        columns, ([clock(each["at"]), each["source_id"], _result(each), each["message"]] for each in entries)
    )


def say_whole_entries(entries: Iterable[LogEntry]) -> int:
    count = 0
    for entry in entries:
        if count:
            say()
        say_entry(entry)
        count += 1
    return count


def say_entry(entry: LogEntry) -> None:
    status, took, outage_id = entry["http_status"], entry["duration_ms"], entry.get("outage_id")
    headers = (entry["response_headers"] or {}).items()
    say_fields(
        ("Time", moment(entry["at"])),
        ("Source", listed(entry["source_id"], entry["source_name"])),
        ("Item", entry["item_id"]),
        (
            "Result",
            listed(
                entry["kind"],
                entry["outcome"],
                f"HTTP {status}" if status else None,
                None if took is None else f"{took:,} ms",
            ),
        ),
        ("Outage", f"{outage_id}, so this failure was not counted" if outage_id else None),
        *(error_fields(entry["error"]) or [("Message", entry["message"])]),
        *(("" if number else "Headers", f"{name}: {value}") for number, (name, value) in enumerate(headers)),
        ("Body", " ".join((entry["response_body"] or "").split())),
    )


def _result(entry: LogEntry) -> Span:
    if entry.get("outage_id"):
        return "outage", "yellow"
    return entry["error_category"] or entry["outcome"] or entry["level"], _LEVEL_STYLES.get(entry["level"], "")
