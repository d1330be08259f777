"""Use cases with the parameters and results that they had in version 0.1.0."""

import time
from dataclasses import dataclass

from source_monitor.adapters.storage.source_queries import SourceQueries
from source_monitor.core.context import Context
from source_monitor.core.time_left import TimeLeft
from source_monitor.domain.fetch_outcomes import Outcome
from source_monitor.domain.logs import LogEntry
from source_monitor.domain.source import Source
from source_monitor.fetching.classify_answer import classify_answer
from source_monitor.fetching.ingest import ingest
from source_monitor.fetching.request_source import request_source
from source_monitor.fetching.rules.log_entry import fetch_log_entry
from source_monitor.fetching.verify_move import with_verified_move
from source_monitor.lists import export


@dataclass(frozen=True)
class Poll:
    outcome: Outcome
    entry: LogEntry


def poll(context: Context, source: Source, time_left: TimeLeft) -> Poll:
    """The middle of a fetch, with no claim before it and no commit after it."""
    started = time.monotonic()
    with request_source(context, source) as answer, classify_answer(context, source, answer, time_left) as classified:
        outcome = ingest(context, source, classified, time_left)
    outcome = with_verified_move(context, source, outcome, time_left)
    return Poll(outcome, fetch_log_entry(source, outcome, context.now(), time.monotonic() - started))


def export_part(after: str | None) -> tuple[bytes, str | None]:
    return export.export_part(SourceQueries(), after)
