"""The few kinds of stored row that a backup must tell apart. docs/storage.md describes them all."""

from source_monitor_cli.local.disk.row_json import Row

# Partitions of the control table, and the starts of such.
CURSORS = "subscription"
OUTPUT_FEEDS = "feed"
RESTORE_MARK = "restore"
URL_CLAIM = "url#"
HUB = "hub#"
# These describe the stack that they are in, and it makes them again. Without its row, the search index is rebuilt.
OF_ONE_STACK = ("sweep", "totals", "search", RESTORE_MARK)

# The names of a source's two records in the items table.
SEEN, JOURNAL = "seen", "journal"


def text_of(row: Row, attribute: str) -> str:
    return str(row[attribute]["S"])


def holds_cursor(control_row: Row) -> bool:
    return text_of(control_row, "pk") == CURSORS
