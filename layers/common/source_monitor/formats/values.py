"""The rules for single values, which are the same in every format."""

import html
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urljoin, urlsplit

from source_monitor.domain.document import Enclosure, Entry
from source_monitor.domain.urls import MAX_URL_LENGTH, with_userinfo_of
from source_monitor.formats.long_text import PIECE_CHARACTERS, joined, pieces_of

# An entry keeps at most this many categories, enclosures or links.
MAX_REPEATS = 100
# A longer title or author is cut, and a longer address is unusable.
MAX_LINE_CHARACTERS = 1_000_000
MAX_CATEGORY_CHARACTERS = 10_000
_MAX_MEDIA_TYPE_LENGTH = 200
_MAX_DURATION_LENGTH = 200

WEB_SCHEMES = frozenset({"http", "https"})
LINK_SCHEMES = WEB_SCHEMES | {"ftp", "ftps", "gemini", "gopher", "ipfs", "magnet", "mailto", "rtmp", "rtsp", "tel"}

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# HTML defines the controls from 0x80 on as windows-1252's punctuation, and feeds write an apostrophe as &#146;.
_MEANT = {"\r": "\n", "\x0b": " ", "\x0c": " "} | {
    chr(code): bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)
}
_PLAIN_WEB_URL = re.compile(r"https?://[A-Za-z0-9.-]++(?::[0-9]++)?(?:[/?#][!-~]*+)?")
_COUNT = re.compile(r"([0-9]{1,15})(?:\.0*)?")
_CLOCK = re.compile(r"(?:(?:([0-9]{1,4}):)?([0-9]{1,5}):)?([0-9]{1,8})(?:\.[0-9]*)?")
_UNITS = re.compile(r"(?:pt)?(?:([0-9]{1,4})h[a-z]*)?(?:([0-9]{1,5})m[a-z]*)?(?:([0-9]{1,8})s[a-z]*)?")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{1,8}){0,4}", re.IGNORECASE | re.ASCII)


def printable(text: str) -> str:
    """With no control character but tab and line feed, and no lone surrogate."""
    if text.isprintable():
        return text
    if len(text) > PIECE_CHARACTERS:
        return joined(map(printable, pieces_of(text))) if _CONTROL.search(text) else text
    return _CONTROL.sub(lambda found: _MEANT.get(found[0], ""), text.replace("\r\n", "\n"))


def trimmed(text: str | None) -> str | None:
    return printable(text or "").strip() or None


def one_line(text: str | None) -> str | None:
    lines = printable((text or "")[:MAX_LINE_CHARACTERS]).replace("\t", "\n").splitlines()
    return " ".join(filter(None, map(str.strip, lines))) or None


def distinct_lines(texts: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(one_line, texts))))


def text_as_html(text: str | None) -> str | None:
    text = trimmed(text)
    return text and joined(html.escape(piece, quote=False).replace("\n", "<br>\n") for piece in pieces_of(text))


def escaped(text: str, quote: bool = False) -> str:
    if len(text) <= PIECE_CHARACTERS:
        return html.escape(text, quote)
    return joined(html.escape(piece, quote) for piece in pieces_of(text))


def absolute(reference: str | None, base_url: str, schemes: frozenset[str] = LINK_SCHEMES) -> str | None:
    """Resolves a reference, or returns None if its scheme is not in `schemes`. An absolute one stays as written."""
    if not reference or len(reference) > MAX_LINE_CHARACTERS:
        return None
    # Nearly every reference is a plain web URL and an entry may hold hundreds, so those skip the parsing.
    if schemes >= WEB_SCHEMES and _PLAIN_WEB_URL.fullmatch(reference):
        return reference
    url = "".join(map(str.strip, printable(reference).replace("\t", "").splitlines()))
    if not url:
        return None
    try:
        parts = urlsplit(url)
        if not parts.scheme:
            parts = urlsplit(url := urljoin(base_url, url))
    except ValueError:
        return None
    return url if parts.scheme in schemes and (parts.netloc or parts.scheme not in WEB_SCHEMES) else None


def bounded_url(reference: str | None, base_url: str) -> str | None:
    """Resolves a reference to a web address, or returns None if it is none or is too long to keep."""
    url = absolute(reference, base_url, WEB_SCHEMES)
    return url if url and len(url) <= MAX_URL_LENGTH else None


def rebased(base_url: str, reference: str | None) -> str:
    """The base after an `xml:base` or a `<base>`; an unusable one changes nothing."""
    return bounded_url(reference, base_url) or base_url


def public_base(url: str) -> str:
    """A document's address without its credentials and query, which relative links would carry into items."""
    try:
        return with_userinfo_of(url, "").partition("#")[0].partition("?")[0]
    except ValueError:
        return ""


def content_base(link: str | None, document_url: str, website_url: str | None) -> str:
    """Without `xml:base`, content is written for the entry's own page, unless the link leads to another site."""
    is_own = link and urlsplit(link).hostname in _hosts(document_url, website_url)
    return rebased(document_url, link) if is_own else document_url


@lru_cache(maxsize=1)
def _hosts(*urls: str | None) -> frozenset[str | None]:
    return frozenset(urlsplit(url).hostname for url in urls if url)


def count(text: str | None) -> int | None:
    """A positive whole number. Publishers write 0 for unknown."""
    found = _COUNT.fullmatch((text or "").strip())
    return (int(found[1]) or None) if found else None


def duration_seconds(text: str | None) -> int | None:
    compact = "".join((text or "")[:_MAX_DURATION_LENGTH].lower().split())
    found = _CLOCK.fullmatch(compact) or _UNITS.fullmatch(compact)
    if not found:
        return None
    hours, minutes, seconds = (int(part or 0) for part in found.groups())
    return hours * 3600 + minutes * 60 + seconds or None


def language(text: str | None) -> str | None:
    tag = (text or "").strip().replace("_", "-")
    return tag if _LANGUAGE.fullmatch(tag) else None


def media_type(text: str | None) -> str | None:
    return one_line((text or "")[:_MAX_MEDIA_TYPE_LENGTH].lower())


def enclosure(reference: str | None, media_type: str | None, length: str | None, base_url: str) -> Enclosure | None:
    url = absolute(reference, base_url)
    return Enclosure(url, one_line((media_type or "").lower()), count(length)) if url else None


def distinct_enclosures(enclosures: Iterable[Enclosure | None]) -> tuple[Enclosure, ...]:
    by_url: dict[str, Enclosure] = {}
    for each in filter(None, enclosures):
        by_url.setdefault(each.url, each)
    return tuple(by_url.values())


def is_recognisable(entry: Entry) -> bool:
    marks = entry.guid, entry.link_as_written, entry.enclosure_as_written, entry.title
    return any((*marks, entry.summary_html, entry.content_html))
