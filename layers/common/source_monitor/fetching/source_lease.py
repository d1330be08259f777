"""Takes a source's lease for one fetch, cleans up after a worker that lost it, and gives it back on an error."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from source_monitor.adapters.aws.throttling import is_throttling
from source_monitor.core.context import Context
from source_monitor.core.time_left import OutOfTimeError
from source_monitor.domain.fetch_outcomes import Interrupted, Stalled
from source_monitor.domain.source import Lease, Source
from source_monitor.items.recover_journal import announce_unfinished_items
from source_monitor.sources.commit_transition import commit_transition

_log = logging.getLogger(__name__)


def claim_source(context: Context, source_id: str, lease: Lease) -> Source | None:
    """Returns None if the source is gone, not due, or another worker's."""
    # The claim returns the row as it was before, so a lease on it is an earlier one that was never released.
    source = _take_lease(context, source_id, lease)
    if source is None or source.lease is None:
        return source
    # That can be our own, if the SDK repeated the write. Its first try may have replaced a dead worker's lease.
    announce_unfinished_items(context, source)
    if source.lease == lease:
        return source
    commit_transition(context, source, lambda _: Stalled(), release=lease)
    # Recording the stall holds the source. Claim again, in case someone forced a fetch meanwhile.
    return claim_source(context, source_id, lease)


@contextmanager
def give_back_on_error(context: Context, source: Source, lease: Lease) -> Iterator[None]:
    """An error of ours is raised again, so that SQS repeats the message. Running out of time only ends the block."""
    try:
        yield
    except OutOfTimeError:
        _give_back(context, source, lease)
    except Exception as error:
        _give_back(context, source, lease, throttled=is_throttling(error))
        raise


def _take_lease(context: Context, source_id: str, lease: Lease) -> Source | None:
    try:
        return context.sources.claim(source_id, lease, context.now())
    except Exception:
        # The write may have landed and only its reply been lost. If looking fails too, the lease runs out by itself.
        with suppress(Exception):
            if (source := context.sources.get(source_id)) and source.lease == lease:
                _give_back(context, source, lease)
        raise


def _give_back(context: Context, source: Source, lease: Lease, *, throttled: bool = False) -> None:
    try:
        commit_transition(context, source, lambda _: Interrupted(throttled), release=lease)
    except Exception:
        # The first error is the one to raise, and the lease runs out by itself.
        _log.warning("Could not give source %s back", source.id)
