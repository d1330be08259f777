"""Puts one RSS, RDF or Atom entry together."""

import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from source_monitor.domain.document import Entry
from source_monitor.domain.times import Instant
from source_monitor.formats import values
from source_monitor.formats.dates.parsing import read_date
from source_monitor.formats.feeds import links
from source_monitor.formats.feeds.fields import Fields
from source_monitor.formats.feeds.podcasts import read_episode
from source_monitor.formats.feeds.prose import CONTENTS, SUMMARIES, Prose
from source_monitor.formats.html.text_or_html import line_from_either
from source_monitor.formats.xml.elements import Element
from source_monitor.formats.xml.references import References

_PUBLISHED = ("pubdate", "published", "issued", "dcterms:issued", "dcterms:created", "created")
_UPDATED = ("updated", "modified", "dcterms:modified")
# Journals date an issue by its cover, which is often months ahead, so that date comes last.
_OTHER_DATES = ("dc:date", "prism:publicationdate", "prism:coverdate", "prism:coverdisplaydate")
_AUTHORS = ("dc:creator", "author", "dc:author", "itunes:author")
_CATEGORIES = ("category", "dc:subject", "media:category")
_NAME_BESIDE_EMAIL = re.compile(r"[^\s@]++@[^\s(]++\s*+\((.+)\)|([^<(]++)[<(][^\s@]++@[^\s>)]++[>)]")
# WordPress and others escape categories as HTML inside CDATA.
_unescaped = References().resolved


class Inherited(NamedTuple):
    document_url: str
    website_url: str | None
    author: str | None
    language: str | None


def entry_of(element: Element, fields: Fields, prose: Prose, inherited: Inherited) -> Entry:
    guid = values.trimmed(fields.text("guid", "id") or element.attributes.get("about"))
    link = links.entry_link(element, fields, guid)
    link = link if link.url else links.content_link(fields) or link
    language = language_of(element, fields) or inherited.language
    files = links.attached_files(fields)
    pictures = links.gallery(fields, prose.content_html or prose.summary_html or "")
    enclosed = [*(files or links.players(fields)), *pictures][: values.MAX_REPEATS]
    updated_at = _date(fields, language, *_UPDATED)
    timed = files or fields.named("media:content")
    duration = fields.text("itunes:duration") or (timed[0].attributes.get("duration") if timed else None)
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
        published_at=_date(fields, language, *_PUBLISHED) or updated_at or _date(fields, language, *_OTHER_DATES),
        updated_at=updated_at,
        categories=values.distinct_lines(map(_category, fields.named(*_CATEGORIES)[: values.MAX_REPEATS])),
        enclosures=values.distinct_enclosures(map(links.enclosure_of, enclosed)),
        image_url=links.image_url(fields, files),
        duration_seconds=values.duration_seconds(duration),
        language=language,
        comments_url=links.comments_url(fields),
        podcast=read_episode(fields),
    )


def feed_categories(feed: Fields) -> tuple[str, ...]:
    shelves = (each for top in feed.named("itunes:category") for each in (top, *islice(top.children(), 10)))
    of_itunes = (_unescaped(each.attributes.get("text", "")) for each in shelves)
    return values.distinct_lines([*map(_category, feed.named(*_CATEGORIES)), *of_itunes])


def feed_author(feed: Fields) -> str | None:
    others = map(line_from_either, map(_person, feed.named("managingeditor", "itunes:owner", "dc:publisher")))
    return authors_of(feed) or next(iter(values.distinct_lines(others)), None)


def authors_of(fields: Fields, as_line: Callable[[str], str | None] = line_from_either) -> str | None:
    by_element = (values.distinct_lines(map(as_line, map(_person, fields.named(name)))) for name in _AUTHORS)
    return ", ".join(next(filter(None, by_element), ())) or None


def language_of(element: Element, fields: Fields) -> str | None:
    return values.language(fields.text("language", "dc:language") or element.language)


def _person(element: Element) -> str:
    parts = {
        child.name.removeprefix("atom:").removeprefix("itunes:"): child
        for child in islice(element.children(), values.MAX_REPEATS)
    }
    if parts.keys() & {"name", "email", "uri"}:
        written = next(filter(None, (parts[name].text() for name in ("name", "email") if name in parts)), "")
    else:
        written = element.text()
    written = written[: values.MAX_LINE_CHARACTERS]
    beside = _NAME_BESIDE_EMAIL.fullmatch(written)
    return beside[1] or beside[2] if beside else written


def _category(element: Element) -> str:
    written = element.attributes.get("term") or element.text() or element.attributes.get("label", "")
    return _unescaped(written[: values.MAX_CATEGORY_CHARACTERS])


def _date(fields: Fields, language: str | None, *names: str) -> Instant | None:
    return next(filter(None, (read_date(text, language) for text in fields.texts(*names))), None)


def _content_base(element: Element, fields: Fields, link: str | None, inherited: Inherited) -> str:
    declared = next(iter(fields.named(*CONTENTS, *SUMMARIES)), element).base_url
    if declared != inherited.document_url:
        return declared
    return values.content_base(link, inherited.document_url, inherited.website_url)
