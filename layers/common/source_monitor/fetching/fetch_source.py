"""Fetches one source: claim, request, classify, ingest, log, decide, commit."""

import time
from dataclasses import dataclass, replace

from source_monitor.core.context import Context
from source_monitor.core.time_left import TimeLeft
from source_monitor.domain.decisions import Decision, Happening
from source_monitor.domain.fetch_outcomes import Outcome, Succeeded, Superseded
from source_monitor.domain.logs import LogEntry, unchanged_poll_of
from source_monitor.domain.source import Source
from source_monitor.domain.times import Instant
from source_monitor.fetching.classify_answer import classify_answer
from source_monitor.fetching.follow_up import follow_up
from source_monitor.fetching.ingest import ingest
from source_monitor.fetching.place_failure import ask_for_probes_if_down, with_its_outage
from source_monitor.fetching.request_source import request_source
from source_monitor.fetching.rules.log_entry import fetch_log_entry, with_fetch_noted
from source_monitor.fetching.source_lease import claim_source, give_back_on_error
from source_monitor.fetching.verify_move import with_verified_move
from source_monitor.sources.commit_transition import commit_decision
from source_monitor.sources.rules.decider import decide
from source_monitor.sources.rules.moves import confirmed_new_url


@dataclass(frozen=True)
class Fetched:
    source: Source
    entry: LogEntry


def fetch_source(context: Context, source_id: str, time_left: TimeLeft) -> Fetched | None:
    """Returns None if nothing was fetched: the source is gone, not due or another worker's, or time ran out."""
    lease = context.new_lease()
    source = claim_source(context, source_id, lease)
    if source is None:
        return None

    with give_back_on_error(context, source, lease):
        started = time.monotonic()
        with (
            request_source(context, source) as answer,
            classify_answer(context, source, answer, time_left) as classified,
        ):
            outcome = ingest(context, source, classified, time_left)
        # Another thread may be opening a large document by now, and memory should not hold both.
        del classified
        outcome = with_verified_move(context, source, outcome, time_left)
        outcome = with_its_outage(context, source, outcome)

        entry = fetch_log_entry(source, outcome, context.now(), time.monotonic() - started)
        if not unchanged_poll_of(entry):
            context.logs.add(entry)
        follow_up(context, source, outcome)

        def decide_from(current: Source, now: Instant) -> Decision:
            happening = _outcome_unless_edited(context, source, current, outcome)
            decision = decide(current, happening, now, context.settings, context.chance())
            return with_fetch_noted(decision, entry, answer.seconds)

        stored = commit_decision(context, source, decide_from, release=lease)
        ask_for_probes_if_down(context, stored, outcome)
        return Fetched(stored or source, entry)
    return None


def _outcome_unless_edited(context: Context, claimed: Source, current: Source, outcome: Outcome) -> Happening:
    # Editing the URL or the headers raises the epoch: what the old request found says nothing of the new one.
    if current.polling.epoch != claimed.polling.epoch:
        return Superseded()
    # The decider cannot look anything up, so it is told here whether the URL to move to is another source's.
    if isinstance(outcome, Succeeded) and (url := confirmed_new_url(current, outcome)):
        return replace(outcome, move_taken=context.sources.owner_of(url) is not None)
    return outcome
