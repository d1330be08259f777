"""Puts one RSS, RDF or Atom entry together."""

import re
from itertools import islice
from typing import NamedTuple

from source_monitor.domain.document import Entry
from source_monitor.domain.times import Instant
from source_monitor.formats import values
from source_monitor.formats.dates.parsing import read_date
from source_monitor.formats.feeds import links
from source_monitor.formats.feeds.fields import Fields
from source_monitor.formats.feeds.podcasts import read_episode
from source_monitor.formats.feeds.prose import Prose
from source_monitor.formats.feeds.repair import CONTENTS, SUMMARIES
from source_monitor.formats.xml.elements import Element
from source_monitor.formats.xml.references import References

_PUBLISHED = ("pubdate", "published", "issued", "dcterms:issued", "dcterms:created", "created")
_UPDATED = ("updated", "modified", "dcterms:modified")
_AUTHORS = ("dc:creator", "author", "dc:author", "itunes:author")
_CATEGORIES = ("category", "dc:subject", "media:category")
_NAME_BESIDE_EMAIL = re.compile(r"[^\s@]++@[^\s(]++\s*+\((.+)\)|([^<(]++)[<(][^\s@]++@[^\s>)]++[>)]")
# WordPress and others escape names and categories as HTML inside CDATA.
_unescaped = References().resolved


class Inherited(NamedTuple):
    document_url: str
    website_url: str | None
    author: str | None
    language: str | None


def entry_of(element: Element, fields: Fields, prose: Prose, inherited: Inherited) -> Entry:
    guid = values.trimmed(fields.text("guid", "id") or element.attributes.get("about"))
    link = links.page_link(fields)
    link = link if link.url else links.permalink(element, fields, guid) or link
    files = links.attached_files(fields)
    updated_at = _date(fields, *_UPDATED)
    duration = fields.text("itunes:duration") or (files[0].attributes.get("duration") if files else None)
    return Entry(
        guid=guid,
        link=link.url,
        link_as_written=link.as_written,
        enclosure_as_written=links.address(files[0]) if files else None,
        title=prose.title,
        author=authors_of(fields) or inherited.author,
        summary_html=prose.summary_html,
        content_html=prose.content_html,
        base_url=_content_base(element, fields, link.url, inherited),
        published_at=_date(fields, *_PUBLISHED) or updated_at or _date(fields, "dc:date"),
        updated_at=updated_at,
        categories=values.distinct_lines(map(_category, fields.named(*_CATEGORIES)[: values.MAX_REPEATS])),
        enclosures=values.distinct_enclosures(map(links.enclosure_of, files[: values.MAX_REPEATS])),
        image_url=links.image_url(fields, files),
        duration_seconds=values.duration_seconds(duration),
        language=language_of(element, fields) or inherited.language,
        comments_url=links.comments_url(fields),
        podcast=read_episode(fields),
    )


def feed_categories(feed: Fields) -> tuple[str, ...]:
    shelves = (each for top in feed.named("itunes:category") for each in (top, *islice(top.children(), 10)))
    of_itunes = (_unescaped(each.attributes.get("text", "")) for each in shelves)
    return values.distinct_lines([*map(_category, feed.named(*_CATEGORIES)), *of_itunes])


def feed_author(feed: Fields) -> str | None:
    others = map(_person, feed.named("managingeditor", "itunes:owner", "dc:publisher"))
    return authors_of(feed) or next(iter(values.distinct_lines(others)), None)


def authors_of(fields: Fields) -> str | None:
    by_element = (values.distinct_lines(map(_person, fields.named(name))) for name in _AUTHORS)
    return ", ".join(next(filter(None, by_element), ())) or None


def language_of(element: Element, fields: Fields) -> str | None:
    return values.language(fields.text("language", "dc:language") or element.language)


def _person(element: Element) -> str:
    parts = {child.name.removeprefix("atom:").removeprefix("itunes:"): child for child in element.children()}
    if parts.keys() & {"name", "email", "uri"}:
        written = next(filter(None, (parts[name].text() for name in ("name", "email") if name in parts)), "")
    else:
        written = element.text()
    beside = _NAME_BESIDE_EMAIL.fullmatch(written)
    return _unescaped(beside[1] or beside[2] if beside else written)


def _category(element: Element) -> str:
    return _unescaped(element.attributes.get("term") or element.text() or element.attributes.get("label", ""))


def _date(fields: Fields, *names: str) -> Instant | None:
    return next(filter(None, map(read_date, fields.texts(*names))), None)


def _content_base(element: Element, fields: Fields, link: str | None, inherited: Inherited) -> str:
    declared = next(iter(fields.named(*CONTENTS, *SUMMARIES)), element).base_url
    if declared != inherited.document_url:
        return declared
    return values.content_base(link, inherited.document_url, inherited.website_url)
