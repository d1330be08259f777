"""Frees a row from a lease whose worker is known to have stopped, so that nothing need wait for it to run out."""

import time

from source_monitor_cli.local.disk.row_json import Row
from source_monitor_cli.local.disk.stored_table import LEASE_TOKEN, LEASE_UNTIL


def without_lease(table: str, row: Row) -> Row:
    if LEASE_TOKEN not in row and LEASE_UNTIL not in row:
        return row
    freed = {name: value for name, value in row.items() if name not in (LEASE_TOKEN, LEASE_UNTIL)}
    if table == "SourcesTable":
        # A full fetch announces what the worker had stored, even if the feed now seems unchanged.
        return freed | {"fu": {"BOOL": True}}
    # A job's claim has moved its due time to the end of the lease.
    return freed | {"n": {"N": str(int(time.time()))}} if table == "JobsTable" else freed
