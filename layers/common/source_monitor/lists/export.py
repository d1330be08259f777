"""The sources as OPML, a part at a time."""

from source_monitor.adapters.storage.source_queries import SourceQueries
from source_monitor.domain.document import ListedFeed
from source_monitor.domain.fleet import SourceFilter
from source_monitor.domain.source import Source
from source_monitor.domain.urls import without_password
from source_monitor.formats.lists.opml_writer import write_opml
from source_monitor.lists.start_import import MAX_IMPORT_BYTES

SOURCES_PER_PART = 5000
_SOURCES_PER_READ = 1000


def export_part(queries: SourceQueries, after: str | None) -> tuple[bytes, str | None]:
    """Returns one OPML part and the key after which the next starts. Each is small enough to be imported again."""
    sources: list[Source] = []
    while True:
        page = queries.matching(SourceFilter(), after, _SOURCES_PER_READ)
        sources, after = sources + page.rows, page.next_key
        if after is None or len(sources) >= SOURCES_PER_PART:
            break
    while len(document := write_opml(map(_listed, sources))) > MAX_IMPORT_BYTES and len(sources) > 1:
        sources = sources[: len(sources) // 2]
        after = sources[-1].id
    return document, after


def _listed(source: Source) -> ListedFeed:
    config = source.config
    name, website_url = config.name or source.polling.title, config.website_url or source.polling.website_url
    return ListedFeed(
        without_password(config.feed_url), name, website_url and without_password(website_url), config.tags
    )
