"""Reads a list of feeds: OPML, a spreadsheet, or addresses as people type them."""

import re

from source_monitor.domain.document import ListedFeed
from source_monitor.domain.refusals import InvalidInputError
from source_monitor.formats.decoding import decoded
from source_monitor.formats.lists.opml_reader import read_opml
from source_monitor.formats.lists.url_list import read_url_list
from source_monitor.formats.xml.prolog import find_root

_ROOT_WITHIN = 64 * 1024
_ROOTS = frozenset({"opml", "rss", "feed", "rdf"})
_BINARY = re.compile("[\x00-\x08\x0e-\x19]")
_BINARY_SIGNATURES = (b"PK\x03\x04", b"\x1f\x8b", b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\xd0\xcf\x11\xe0")
_MARKUP = re.compile(r"\s*<(?!https?:|feed:)|.{0,2000}?<(?:html|body|a href)\b", re.IGNORECASE | re.DOTALL)
_JSON = re.compile(r'\s*(?:\{|\[\s*["{\[\]])')
# A list may have a title such as "Feeds:" and dashes for bullets, so only fields in lower case make a file YAML.
_YAML = re.compile(
    r"""^(?:sources|webhooks):[ \[\]]*+\r?$|^(?:sources|webhooks|feeds): *+\[ *+[{"']"""
    r"""|^[ -]*+\{?["']?(?:feed_url|feedUrl|xmlUrl|url)["']?: |^ *+- ++\{?(?:name|title): .*+\n ++\w++: """,
    re.MULTILINE,
)
_FOR_APPLY = "; `source-monitor apply` takes such a file, in the form that `source-monitor export --format yaml` writes"


def read_subscriptions(body: bytes, content_type: str | None) -> list[ListedFeed]:
    """Rows in file order, repeats and unusable addresses included. Raises only InvalidInputError."""
    text, encoding, undecodable = decoded(body, content_type)
    root = find_root(text, _ROOTS, _ROOT_WITHIN)
    if not text.strip():
        raise InvalidInputError("The file is empty")
    if root and root.name != "opml":
        raise _not_a_list_error("a feed; add its address as a source")
    if body.startswith(_BINARY_SIGNATURES) or (not root and _BINARY.search(text)):
        raise _not_a_list_error("binary, or UTF-16 without a byte-order mark; unpack it or save it as UTF-8 text")
    if undecodable:
        raise InvalidInputError(f"The file's bytes do not fit its encoding, {encoding}; save and declare it as UTF-8")
    if root:
        return read_opml(text, root.position)
    if _MARKUP.match(text):
        raise _not_a_list_error("a web page or another kind of XML")
    if _JSON.match(text):
        raise _not_a_list_error(f"JSON{_FOR_APPLY}")
    if _YAML.search(text):
        raise _not_a_list_error(f"YAML{_FOR_APPLY}")
    if not (feeds := read_url_list(text)):
        raise _not_a_list_error("text in which no line holds an http or https address")
    return feeds


def _not_a_list_error(kind: str) -> InvalidInputError:
    return InvalidInputError(f"The file is neither OPML nor a list of URLs: it is {kind}")
