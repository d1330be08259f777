"""Prints the diagnosis of a URL."""

from source_monitor.domain.urls import masked
from source_monitor_cli.client import Check
from source_monitor_cli.output.lines import say, say_fields
from source_monitor_cli.output.table import Column, say_table
from source_monitor_cli.output.words import counted, day, listed
from source_monitor_cli.views.sources import error_fields


def say_check(url: str, check: Check) -> None:
    if check["ok"]:
        say(("A working feed", "green"), f" with {counted(check['item_count'], 'entry', 'entries')}")
    elif check["feeds"]:
        say(("Not a feed", "red"), f", but a page that advertises {counted(len(check['feeds']), 'feed')}")
    else:
        say(("Not a working feed", "red"))
    status, final_url = check["http_status"], check["final_url"]
    say_fields(
        ("URL", masked(url)),
        ("Leads to", masked(final_url) if final_url and _comparable_url(final_url) != _comparable_url(url) else None),
        ("Answer", f"HTTP {status} in {check['duration_ms']:,} ms" if status else None),
        ("Title", check["title"]),
        ("Format", check["format"]),
        ("Website", check["website_url"]),
        *error_fields(check["error"]),
        *(("" if number else "Feeds", (feed, "cyan")) for number, feed in enumerate(check["feeds"])),
    )
    if check["entries"]:
        say()
        rows = ([day(each["published_at"]) or "-", listed(each["title"] or each["url"])] for each in check["entries"])
        say_table([Column("PUBLISHED"), Column("FIRST ENTRIES", may_cut=True)], rows)


def _comparable_url(url: str) -> str:
    scheme, _, rest = url.partition("://")
    host, _, path = rest.partition("#")[0].partition("/")
    return f"{scheme}://{host.rpartition('@')[2].lower()}/{path}"
