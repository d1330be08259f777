"""Says which sources a bulk action is about to reach: how many, by which filter, and a few of their names."""

from source_monitor_cli.client import SourceCount, SourceFilter
from source_monitor_cli.output.lines import hint, note
from source_monitor_cli.output.words import counted, listed


def amount(found: SourceCount) -> str:
    return ("at least " if found["next_cursor"] else "") + counted(found["count"], "source")


def note_choice(found: SourceCount, filters: SourceFilter) -> None:
    conditions = (
        f"{name}={str(value).lower() if isinstance(value, bool) else value}" for name, value in filters.items()
    )
    note(listed(f"Chosen: {amount(found)}", listed(*conditions), separator=" with "))
    for name in found["names"]:
        hint(f"  {name}")
    if (others := found["count"] - len(found["names"])) > 0:
        hint(f"  and {others:,} more")
