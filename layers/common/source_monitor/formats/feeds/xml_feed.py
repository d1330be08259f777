"""Reads RSS, RDF and Atom."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from source_monitor.domain.document import Document, Entry
from source_monitor.formats import values
from source_monitor.formats.feeds.fields import Fields
from source_monitor.formats.feeds.links import feed_image_url, page_link, related_urls
from source_monitor.formats.feeds.outline import outline_of
from source_monitor.formats.feeds.prose import read_prose, read_title
from source_monitor.formats.feeds.repair import Repaired, well_formed
from source_monitor.formats.feeds.xml_entry import (
    Inherited,
    authors_of,
    entry_of,
    feed_author,
    feed_categories,
    language_of,
)
from source_monitor.formats.html.markup import plain_text
from source_monitor.formats.xml.elements import Element
from source_monitor.formats.xml.prolog import Root

_FORMATS = {"rss": "rss", "feed": "atom", "rdf": "rdf"}
_DESCRIPTIONS = ("description", "subtitle", "tagline", "dc:description", "itunes:summary", "itunes:subtitle")
# feedparser holds several copies of its input, so a large feed goes through it in parts.
_BATCH_CHARACTERS = 256 * 1024
_BATCH_ENTRIES = 100


class _Prepared(NamedTuple):
    element: Element
    fields: Fields
    repaired: Repaired


def read_xml_feed(text: str, root: Root, base_url: str, max_entries: int) -> Document:
    outline = outline_of(text, root, base_url, max_entries)
    feed, is_atom = Fields(outline.fields), root.name == "feed"
    website_url = values.absolute(page_link(feed).url, base_url, values.WEB_SCHEMES)
    # Only in Atom is the feed's author that of its entries.
    author = authors_of(feed) if is_atom else None
    inherited = Inherited(base_url, website_url, author, language_of(outline.channel, feed))
    entries = tuple(filter(values.is_recognisable, _entries(outline.entries, is_atom, inherited)))
    return Document(
        format=_FORMATS[root.name],
        entries=entries,
        title=read_title(well_formed(feed), is_atom),
        website_url=website_url,
        ttl_minutes=values.count(feed.text("ttl")),
        new_feed_url=values.absolute(feed.text("itunes:new-feed-url"), "", values.WEB_SCHEMES),
        entries_failed=len(outline.entries) - len(entries),
        cut_short=outline.cut_short,
        description=next(filter(None, (plain_text(each.html()) for each in feed.named(*_DESCRIPTIONS))), None),
        language=inherited.language,
        author=feed_author(feed),
        image_url=feed_image_url(feed),
        categories=feed_categories(feed),
        podcast_guid=values.one_line(feed.text("podcast:guid")),
        complete=(feed.text("itunes:complete") or "").lower() in ("yes", "true"),
        hub_urls=related_urls(feed, "hub"),
        self_url=next(iter(related_urls(feed, "self")), None),
    )


def _entries(elements: Iterable[Element], is_atom: bool, inherited: Inherited) -> Iterator[Entry]:
    for batch in _batches(elements):
        read = read_prose([each.repaired for each in batch], is_atom)
        for (element, fields, _), prose in zip(batch, read, strict=True):
            if prose is not None:
                yield entry_of(element, fields, prose, inherited)


def _batches(elements: Iterable[Element]) -> Iterator[list[_Prepared]]:
    batch, size = [], 0
    for element in elements:
        fields = Fields(element.children(until=element.name.rpartition(":")[2]))
        batch.append(_Prepared(element, fields, well_formed(fields)))
        size += len(batch[-1].repaired.xml)
        if size > _BATCH_CHARACTERS or len(batch) == _BATCH_ENTRIES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
