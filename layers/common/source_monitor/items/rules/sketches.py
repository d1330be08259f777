"""An entry or a stored item, reduced to what tells whether the two are the same article."""

import re
from dataclasses import astuple, dataclass
from html import unescape

from source_monitor.domain.document import Entry
from source_monitor.domain.item import Item, ItemBody
from source_monitor.domain.seen import NO_TRAIT, Traits
from source_monitor.domain.text import digest
from source_monitor.domain.times import Instant

# A document's sketches are all held at once, and the start of a text is enough to recognise it.
_TEXT_LENGTH = 5000
# Taking the tags out needs many times the memory of the markup.
_HTML_LENGTH = 200_000
_SCHEME = re.compile(r"^https?:", re.IGNORECASE)
_PATH = re.compile(r"(?:[^/?#]*+//[^/?#]*+)?([^?#]*)")
_TAG = re.compile(r"<[a-zA-Z/!][^<>]*+>")
# `unescape` raises for a reference of thousands of digits.
_OVERLONG_REFERENCE = re.compile(r"&#[0-9]{20,}+")
_WHITE_SPACE = " \t\r\n\xa0"


@dataclass(frozen=True)
class Sketch:
    traits: Traits
    # The digest of the link, as in a mark.
    link: str
    enclosure_paths: tuple[str, ...]
    published_at: Instant | None
    title: str
    text: str
    content_hash: str


def sketch_of_entry(entry: Entry, content_hash: str) -> Sketch:
    return _sketch(entry, entry.link, entry.content_html or entry.summary_html, content_hash)


def sketch_of_item(item: Item) -> Sketch:
    return _sketch(item.body, item.body.url, item.body.content, item.content_hash)


def extras_of(fields: Entry | ItemBody) -> str:
    if fields.comments_url is None and fields.podcast is None:
        return NO_TRAIT
    return digest(fields.comments_url, fields.podcast and astuple(fields.podcast))


def schemeless(url: str | None) -> str | None:
    return url and _SCHEME.sub("", url)


def _sketch(fields: Entry | ItemBody, link: str | None, html: str | None, content_hash: str) -> Sketch:
    # Markup is left out, since it holds the addresses that change, and a stored item's has been sanitised.
    text = unescape(_OVERLONG_REFERENCE.sub("", _TAG.sub(" ", (html or "")[:_HTML_LENGTH]))).strip()
    title, date = fields.title or "", fields.published_at
    paths = tuple(found[1] for each in fields.enclosures if (found := _PATH.match(each.url)))
    has_wording = title and text and date is not None
    traits = Traits(
        title=digest(title) if title else NO_TRAIT,
        wording=digest(title, int(date or 0), _without_spaces(text), paths) if has_wording else NO_TRAIT,
        extras=extras_of(fields),
    )
    link_trait = digest(schemeless(link)) if link else NO_TRAIT
    return Sketch(traits, link_trait, paths, date, title[:_TEXT_LENGTH], text[:_TEXT_LENGTH], content_hash)


def _without_spaces(text: str) -> str:
    # Once a text holds one character beyond ASCII, `translate` takes ten times as long as this.
    for space in _WHITE_SPACE:
        text = text.replace(space, "")
    return text
