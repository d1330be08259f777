"""Reads and writes that version 0.1.0 had as plain functions. They use the tables that the last Context bound."""

from source_monitor.adapters.storage.source_queries import SourceQueries
from source_monitor.adapters.storage.stack_rows import StackRows

_queries, _rows = SourceQueries(), StackRows()

due_by, matching, by_id = _queries.due_by, _queries.matching, _queries.by_id
load_sweep, save_sweep = _rows.load_sweep, _rows.save_sweep
load_totals, save_totals = _rows.load_totals, _rows.save_totals
