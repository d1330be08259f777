"""Stores the entries that a fetch brought."""

from dataclasses import replace

from source_monitor.core.context import Context
from source_monitor.core.time_left import TimeLeft
from source_monitor.domain.fetch_outcomes import Outcome, Succeeded
from source_monitor.domain.source import Source
from source_monitor.fetching.classify_answer import Classified
from source_monitor.fetching.rules.validators import must_read_again
from source_monitor.items.recover_journal import announce_unfinished_items
from source_monitor.items.store_entries import store_entries


def ingest(context: Context, source: Source, classified: Classified, time_left: TimeLeft) -> Outcome:
    """Returns the outcome, with what storing did if there was a document."""
    outcome, document = classified.outcome, classified.document
    if isinstance(outcome, Succeeded) and document:
        return replace(outcome, reading=store_entries(context, source, document, time_left))
    # The fetch before may have stopped between writing items and announcing them, which storing would have mended.
    if must_read_again(source):
        announce_unfinished_items(context, source)
    return outcome
