"""An XML entry's title, summary and content: which element gives each, and whether it holds text or HTML."""

import base64
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from source_monitor.formats import values
from source_monitor.formats.feeds.fields import Fields
from source_monitor.formats.html.text_or_html import html_from_either, line_from_either, line_from_html
from source_monitor.formats.xml.elements import Element

# Each value comes from the first of its elements that is not blank.
TITLES = ("title", "dc:title", "itunes:title", "media:title")
CONTENTS = ("content:encoded", "content", "xhtml:body", "body", "fullitem")
SUMMARIES = ("description", "summary", "dc:description", "itunes:summary", "media:description", "itunes:subtitle")

_ATOM_TEXTS = ("atom:title", "atom:subtitle", "atom:summary", "atom:content")


class Prose(NamedTuple):
    title: str | None = None
    summary_html: str | None = None
    content_html: str | None = None


class _Written(NamedTuple):
    text: str
    # None if the feed does not say. Atom says that such a value is text, but other formats' publishers write both.
    is_html: bool | None


def prose_of(fields: Fields) -> Prose:
    content = html_of(fields, *CONTENTS)
    # Some podcasts put a teaser in the description, and the whole text in this element.
    if not content and (longer := fields.text("itunes:summary")) and len(longer) > len(fields.text(*SUMMARIES) or ""):
        content = html_of(fields, "itunes:summary")
    return Prose(title_of(fields), html_of(fields, *SUMMARIES), content)


def title_of(fields: Fields) -> str | None:
    return _first(fields, TITLES, {True: line_from_html, False: values.one_line, None: line_from_either})


def html_of(fields: Fields, *names: str) -> str | None:
    return _first(fields, names, {True: values.trimmed, False: values.text_as_html, None: html_from_either})


def _first(fields: Fields, names: tuple[str, ...], ways: dict[bool | None, Callable[[str], str | None]]) -> str | None:
    written = filter(None, map(_written_in, fields.named(*names)))
    return next(filter(None, (ways[is_html](text) for text, is_html in written)), None)


def _written_in(element: Element) -> _Written | None:
    kind = element.attributes.get("type", "").partition(";")[0].strip().lower()
    mode = element.attributes.get("mode", "").strip().lower()
    if mode == "base64" and (not kind or kind.startswith("text") or "html" in kind):
        return _Written(_from_base64(element.text()), "html" in kind)
    if element.name.endswith("body") or (kind.endswith(("xhtml", "xml")) and mode != "escaped"):
        return _Written(element.xhtml(), True)
    if "html" in kind or (not kind and element.holds_elements):
        return _Written(element.html(), True)
    if "/" in kind and not kind.startswith("text/"):
        return None
    if element.holds_tags and not kind and not element.name.endswith("title"):
        return _Written(element.html(), None)
    return _Written(element.text(), False if kind or element.name in _ATOM_TEXTS else None)


def _from_base64(text: str) -> str:
    with suppress(ValueError):
        return base64.b64decode(text).decode()
    return text
