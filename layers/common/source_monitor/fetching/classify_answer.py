"""Says what a source's answer means: a failure, no change, or a document whose entries need storing."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from source_monitor.core.context import Context
from source_monitor.core.time_left import TimeLeft
from source_monitor.domain.document import Document
from source_monitor.domain.errors import FetchError
from source_monitor.domain.fetch_outcomes import Failed, Outcome, Succeeded
from source_monitor.domain.source import Source
from source_monitor.domain.text import digest
from source_monitor.domain.times import Instant
from source_monitor.domain.web import Response
from source_monitor.fetching.read_response import open_document
from source_monitor.fetching.request_source import Answer
from source_monitor.fetching.rules.evidence import evidence_of, without_credentials
from source_monitor.fetching.rules.hub_links import hub_in_headers, hub_links_of
from source_monitor.fetching.rules.response_hints import cache_seconds, retry_after_seconds
from source_monitor.fetching.rules.validators import must_read_again
from source_monitor.sources.rules.moves import permanent_target


@dataclass(frozen=True)
class Classified:
    outcome: Outcome
    # Set only for a success whose body differs from the last one.
    document: Document | None = None


@contextmanager
def classify_answer(context: Context, source: Source, answer: Answer, time_left: TimeLeft) -> Iterator[Classified]:
    """While a large document is open no other thread can open one, so store its entries and then leave the block."""
    if isinstance(answer.response, Failed):
        yield Classified(answer.response)
        return
    response, succeeded = answer.response, _success_of(answer.response, answer.conditional, context.now())
    with ExitStack() as opened:
        classified = _success_with(succeeded, response, None)
        if _needs_reading(source, response, succeeded):
            try:
                document = opened.enter_context(
                    open_document(response, context.settings, time_left, source.config.encoding)
                )
                classified = _success_with(succeeded, response, document)
            except FetchError as error:
                classified = Classified(_failure_of(source, response, error, context.now()))
        yield classified


def _needs_reading(source: Source, response: Response, succeeded: Succeeded) -> bool:
    is_same_body = response.is_success and succeeded.body_hash == source.polling.body_hash
    # A source that an earlier release stored has no rhythm yet, and learns it from the same body too.
    return not succeeded.not_modified and (not is_same_body or must_read_again(source) or source.rhythm is None)


def _success_with(succeeded: Succeeded, response: Response, document: Document | None) -> Classified:
    return Classified(replace(succeeded, hub_links=hub_links_of(response, document)), document)


def _success_of(response: Response, conditional: bool, now: Instant) -> Succeeded:
    return Succeeded(
        http_status=response.status,
        etag=response.headers.get("etag"),
        last_modified=response.headers.get("last-modified"),
        # The same bytes under a corrected charset are another text, and under other Link headers have another hub.
        body_hash=digest(response.body_hash, response.content_type, *hub_in_headers(response)),
        conditional=conditional,
        cache_seconds=cache_seconds(response.headers, now),
        redirect_url=permanent_target(response.redirects),
    )


def _failure_of(source: Source, response: Response, error: FetchError, now: Instant) -> Failed:
    failure = without_credentials(error.failure, source.config)
    return Failed(failure, retry_after_seconds(response.headers, now), evidence_of(response, source.config))
