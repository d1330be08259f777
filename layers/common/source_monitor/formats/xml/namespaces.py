"""Names elements and attributes by their namespace's usual prefix, whichever prefix the document has bound to it."""

import re
from collections.abc import Mapping
from functools import lru_cache

FOREIGN = "?"

# Publishers misspell these addresses in many small ways, so only the telling part of each is compared.
_ADDRESSES = {
    "atom": r"w3\.org/2005/atom/?#?$|purl\.org/atom/ns",
    "": r"purl\.org/(?:net/)?rss/?1\.[01]/?#?$|netscape\.com/r|userland\.com/rss|harvard\.edu/tech/rss"
    r"|rssboard\.org/rss-spec",
    "rdf": r"w3\.org/1999/02/22-rdf-syntax-ns",
    "xhtml": r"w3\.org/1999/xhtml",
    "content": r"(?:purl|web\.resource)\.org/rss/[\d.]+/modules/content",
    "dcterms": r"purl\.org/dc/terms",
    "dc": r"purl\.org/dc\b|dublincore\.org|purl\.org/(?:metadata/dublin_core|rss/1\.0/modules/dc\b)",
    "itunes": r"itunes\.com/|apple\.com/",
    "media": r"yahoo\.com/.*mrss|rssboard\.org/media-rss",
    "podcast": r"podcastindex\.org/namespace|podcastindex-org/podcast-namespace",
    "prism": r"prismstandard\.org/namespaces/|purl\.org/rss/1\.0/modules/prism",
}
_LONGEST_KNOWN_ADDRESS = 200
_NAMES_REMEMBERED = 200


class Namespaces:
    """The declarations in force at one element. A prefix that none declares is taken at its word."""

    def __init__(self, declared: Mapping[str, str], own: Mapping[str, str], outer: "Namespaces | None" = None) -> None:
        # The usual prefix for each declared prefix, and for each address that the document has claimed as its own.
        self._declared, self._own, self._outer = declared, own, outer
        self._names: dict[str, str] = {}

    def inside(self, attributes: Mapping[str, str]) -> "Namespaces":
        declared = {
            name[len("xmlns:") :]: self._usual_prefix(name[len("xmlns:") :], address)
            for name, address in attributes.items()
            if name.partition(":")[0].lower() == "xmlns"
        }
        return Namespaces(declared, self._own, self) if declared else self

    def claimed_by(self, name: str, attributes: Mapping[str, str]) -> "Namespaces":
        """Whatever namespace a feed's root or channel is in, the feed's own elements are in it too."""
        prefix, _, local_name = name.rpartition(":")
        prefix, usual = "" if local_name.lower() == "rdf" else prefix, "atom" if local_name.lower() == "feed" else ""
        address = attributes.get(f"xmlns:{prefix}" if prefix else "xmlns")
        if local_name.lower() == "rdf" and self._resolve(prefix) != FOREIGN:
            return self
        return Namespaces({prefix: usual}, {**self._own, address: usual} if address else self._own, self)

    def name_of(self, written: str) -> str:
        """Returns an element's name in lower case, such as "dc:creator"."""
        if (name := self._names.get(written)) is None:
            prefix, _, name = written.rpartition(":")
            name = (f"{usual}:{name}" if (usual := self._resolve(prefix)) else name).lower()
            if len(self._names) < _NAMES_REMEMBERED:
                self._names[written] = name
        return name

    def attributes_of(self, written: Mapping[str, str]) -> dict[str, str]:
        """Keys them by local name in lower case. A plain name outranks the same with a prefix or in capitals."""
        attributes: dict[str, str] = {}
        for name, value in written.items():
            prefix, _, local_name = name.lower().rpartition(":")
            if name == local_name:
                attributes[name] = value
            elif not prefix or (prefix not in ("xml", "xmlns") and self._resolve(name.rpartition(":")[0]) != FOREIGN):
                attributes.setdefault(local_name, value)
        return attributes

    def _resolve(self, prefix: str) -> str:
        if prefix in self._declared:
            return self._declared[prefix]
        return self._outer._resolve(prefix) if self._outer else prefix

    def _usual_prefix(self, prefix: str, address: str) -> str:
        # Some templates leave the address out, or repeat the prefix in its place.
        if address.strip() in ("", prefix):
            return prefix
        known = _known_prefix(address[:_LONGEST_KNOWN_ADDRESS])
        return self._own.get(address, FOREIGN) if known is None else known


@lru_cache(maxsize=256)
def _known_prefix(address: str) -> str | None:
    return next((prefix for prefix, pattern in _ADDRESSES.items() if re.search(pattern, address.strip().lower())), None)
