"""Presents scanned tags as a tree of elements, with namespaces, `xml:base` and `xml:lang` applied."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from source_monitor.formats import values
from source_monitor.formats.xml.references import References
from source_monitor.formats.xml.tags import TAG, Tag, attributes_in

# The usual prefix of each namespace, by its address without the scheme. An undeclared prefix is taken at its word.
_PREFIXES = {
    "www.w3.org/2005/atom": "atom",
    "purl.org/atom/ns": "atom",
    "purl.org/rss/1.0": "",
    "my.netscape.com/rdf/simple/0.9": "",
    "backend.userland.com/rss2": "",
    "www.w3.org/1999/02/22-rdf-syntax-ns": "rdf",
    "www.w3.org/1999/xhtml": "xhtml",
    "purl.org/rss/1.0/modules/content": "content",
    "purl.org/dc/elements/1.1": "dc",
    "purl.org/dc/terms": "dcterms",
    "www.itunes.com/dtds/podcast-1.0.dtd": "itunes",
    "search.yahoo.com/mrss": "media",
    "podcastindex.org/namespace/1.0": "podcast",
    "github.com/podcastindex-org/podcast-namespace/blob/main/docs/1.0.md": "podcast",
}
_SECTION = re.compile(r"<!\[CDATA\[((?:[^\]]++|\](?!\]>))*+)(?:\]\]>)?|<!--(?:(?!<!--).)*?-->", re.DOTALL)
_TAG = re.compile(TAG)
_ESCAPED_MARKUP_FIRST = re.compile(r"\s*&lt;[a-zA-Z]")
_VOID = frozenset({"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"})


@dataclass(frozen=True)
class Scanned:
    text: str
    tags: list[Tag]
    references: References


class Element:
    def __init__(self, scanned: Scanned, index: int, prefixes: Mapping[str, str], base_url: str, language: str) -> None:
        self._scanned, self._index, self._tag = scanned, index, scanned.tags[index]
        self.closed = self._tag.closed
        self.attributes: Mapping[str, str] = {}
        self._prefixes, self.base_url, self.language = prefixes, base_url, language
        if "=" in self._tag.rest:
            self._read_attributes()
        prefix, _, name = self._tag.name.rpartition(":")
        if index == 0 and name != "rdf":
            # Whatever namespace the root claims, its own elements are in it.
            self._prefixes = {**self._prefixes, prefix: "atom" if name == "feed" else ""}
        prefix = self._prefixes.get(prefix, prefix)
        self.name = f"{prefix}:{name}" if prefix else name

    def children(self, until: str | None = None) -> Iterator["Element"]:
        """Yields the child elements.

        An element with no end tag has none, unless `until` is given: then it runs on to its parent's end, or to the
        next tag of that name.
        """
        tags = self._scanned.tags
        index = self._index + 1
        end = len(tags) if until is not None and not self.closed else index + self._tag.descendants
        while index < end and (self.closed or tags[index].name.rpartition(":")[2] != until):
            if not self.closed and tags[index].depth <= self._tag.depth:
                return
            yield Element(self._scanned, index, self._prefixes, self.base_url, self.language)
            index += 1 + tags[index].descendants

    @property
    def holds_tags(self) -> bool:
        return self._tag.descendants > 0

    def text(self) -> str:
        """Returns the content as text. Tags inside the element count as text that should have been escaped."""
        resolved = self._scanned.references.resolved
        if "<" not in (content := self._content()):
            return resolved(content).strip()
        return "".join(part if literal else resolved(part) for part, literal in self._parts()).strip()

    def html(self) -> str:
        """HTML that was escaped, put in CDATA, or written straight into the element."""
        if not self._tag.descendants or _ESCAPED_MARKUP_FIRST.match(self._scanned.text, self._tag.start):
            return self.text()
        return "".join(part for part, _ in self._parts()).strip()

    def xhtml(self) -> str:
        """Inline XML as HTML, in one spelling, without the `div` that Atom wraps it in."""
        first = self._scanned.tags[self._index + 1] if self._tag.descendants else None
        if not first:
            return self.text()
        wrapped = first.name.rpartition(":")[2] == "div" and first.descendants == self._tag.descendants - 1
        markup = "".join(
            html.escape(part, False) if literal else self._as_html(part) for part, literal in self._parts()
        )
        markup = markup.strip()
        if wrapped and markup.startswith("<div") and markup.endswith("</div>"):
            return markup[markup.index(">") + 1 : -len("</div>")].strip()
        return markup

    def _read_attributes(self) -> None:
        written = {name: self._scanned.references.resolved(value) for name, value in attributes_in(self._tag.rest)}
        self.attributes = {name.rpartition(":")[2]: value for name, value in written.items() if name[:3] != "xml"}
        if len(self.attributes) < len(written):
            self._prefixes = _with_declarations(self._prefixes, written)
            self.base_url = values.rebased(self.base_url, written.get("xml:base"))
            self.language = written.get("xml:lang", self.language)

    def _parts(self) -> Iterator[tuple[str, bool]]:
        """The content without comments, each part with whether it was CDATA."""
        for number, part in enumerate(_SECTION.split(self._content())):
            if part:
                yield part, number % 2 == 1

    def _content(self) -> str:
        return self._scanned.text[self._tag.start : self._tag.end]

    def _as_html(self, xml: str) -> str:
        def respelled(text: str, quote: bool) -> str:
            return html.escape(self._scanned.references.resolved(text), quote)

        pieces, position = [], 0
        for tag in _TAG.finditer(xml):
            name = tag["name"].lower().rpartition(":")[2]
            pieces.append(respelled(xml[position : tag.start()], quote=False))
            if not tag["closing"]:
                kept = sorted(pair for pair in attributes_in(tag["rest"]) if not pair[0].startswith("xmlns"))
                written = "".join(f' {key}="{respelled(value, quote=True)}"' for key, value in kept)
                pieces.append(f"<{name}{written}>")
            if name not in _VOID and (tag["closing"] or tag["rest"].endswith("/>")):
                pieces.append(f"</{name}>")
            position = tag.end()
        return "".join(pieces) + respelled(xml[position:], quote=False)


def _with_declarations(prefixes: Mapping[str, str], attributes: Mapping[str, str]) -> Mapping[str, str]:
    declared = {}
    for name, address in attributes.items():
        if name.startswith("xmlns"):
            prefix = name[len("xmlns:") :]
            declared[prefix] = _PREFIXES.get(address.lower().partition("//")[2].strip("/# "), prefix)
    return {**prefixes, **declared} if declared else prefixes
