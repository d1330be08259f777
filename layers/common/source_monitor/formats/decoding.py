"""Decodes bytes by the source's own encoding, else the byte-order mark, Content-Type or XML declaration, else UTF-8."""

import codecs
import re
from typing import NamedTuple

from w3lib.encoding import (
    html_body_declared_encoding,
    http_content_type_encoding,
    read_bom,
    resolve_encoding,
    to_unicode,
)

_DECLARATION_OR_ROOT = re.compile(rb"(<\?xml\s[^<>]{0,200}>)|<(?:rss|feed|rdf|opml)\b", re.IGNORECASE)
_DECLARATION_WITHIN_BYTES = 64 * 1024
_REPLACEMENT = "\ufffd"


class Decoded(NamedTuple):
    text: str
    encoding: str
    undecodable: bool


def decoded(body: bytes, content_type: str | None, source_encoding: str | None = None) -> Decoded:
    # w3lib's html_to_unicode would also guess, and obey a <meta> tag inside an entry.
    encoding = (
        (source_encoding and _codec_for(source_encoding, body))
        or _encoding_from_bom(body)
        or http_content_type_encoding(content_type)
        or _encoding_from_declaration(body)
        or "utf-8"
    )
    # The mark is cut from the bytes, since cutting it from the text would copy up to four times as much.
    text = to_unicode(body.removeprefix(codecs.BOM_UTF8), encoding).lstrip("\ufeff")
    return Decoded(text, encoding, not _decodes_cleanly(body, text, encoding))


def _codec_for(label: str, body: bytes) -> str | None:
    codec, marked = resolve_encoding(label), _encoding_from_bom(body)
    # The name "utf-16" does not say in which order the bytes are. The mark does.
    return marked if label == "utf-16" and marked == "utf-16-be" else codec


def _encoding_from_bom(body: bytes) -> str | None:
    # w3lib follows browsers, which have no UTF-32.
    return "utf-32" if body.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)) else read_bom(body)[0]


def _encoding_from_declaration(body: bytes) -> str | None:
    found = _DECLARATION_OR_ROOT.search(body, 0, _DECLARATION_WITHIN_BYTES)
    return html_body_declared_encoding(found[1]) if found and found[1] else None


def _decodes_cleanly(body: bytes, text: str, encoding: str) -> bool:
    if encoding.startswith("utf"):
        # The publisher's own replacement characters do not count, nor does a last character that was cut in two.
        written = body.count(_REPLACEMENT.encode(encoding).removeprefix(codecs.BOM_UTF32))
        return text.count(_REPLACEMENT, 0, -1) <= written
    # Any bytes decode in a one-byte encoding, so UTF-8 under such a label would be garbled unnoticed.
    mislabelled = len(text) == len(body) and not body.isascii() and _REPLACEMENT not in body.decode(errors="replace")
    return not mislabelled and _REPLACEMENT not in text[:-1]
